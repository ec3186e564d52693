"""Which live topic an article belongs to, if any. Choosing changes nothing."""

from collections.abc import Sequence

from msgspec import Struct

from tdtstream.detection.engine import Match, Reading
from tdtstream.detection.language import Language
from tdtstream.detection.model import Member, Topic
from tdtstream.detection.policy import Policy
from tdtstream.records.analysed import Analysed
from tdtstream.records.events import TopicShare

#: A part of an article that is this close to a topic retells it, however long ago that was.
RETOLD = 0.5


class Choice(Struct, gc=False):
    topic: Topic | None
    score: float = 1.0
    #: The closest topics, best first. Empty if the article was placed without scoring.
    matches: Sequence[Match] = ()
    #: A person decided, by naming a known topic or following keywords.
    by_hand: bool = False
    #: The article that this one reprints.
    original: Member | None = None
    #: For a roundup, its stories.
    shares: list[TopicShare] | None = None


def choose(
    language: Language, article: Analysed, reading: Reading, time: float, policy: Policy
) -> Choice:
    engine, topics = language.engine, language.topics
    if article.known_topic is not None:
        known = language.known.get(article.known_topic)
        return Choice(known, score=float(known is not None), by_hand=True)
    if reading.original >= 0:
        topic = topics[engine.slot_of(reading.original)]
        return Choice(topic, original=language.reports[reading.original])
    if language.followed:
        terms = set(memoryview(article.text.terms).cast("I"))
        for topic in language.followed.values():
            if topic.required_terms and terms.issuperset(topic.required_terms):
                return Choice(topic, by_hand=True)

    matches = engine.search(reading.vector, time, policy.scoring)
    if stories := _stories(language, article, reading, matches, time, policy):
        total = sum(weight for _, weight in stories)
        shares = [
            TopicShare(topics[match.slot].id, round(weight / total, 3)) for match, weight in stories
        ]
        first = stories[0][0]
        return Choice(topics[first.slot], first.score, matches, shares=shares)
    if not matches:
        return Choice(None, score=0.0)
    best = matches[0]
    return Choice(topics[best.slot] if best.score > policy.threshold else None, best.score, matches)


def _stories(
    language: Language,
    article: Analysed,
    reading: Reading,
    matches: Sequence[Match],
    time: float,
    policy: Policy,
) -> list[tuple[Match, float]]:
    """A roundup's stories with their weights, heaviest first. Any other article has none.

    A roundup has parts that would join different topics if each were sent alone.
    """
    if policy.as_in_paper or len(memoryview(article.text.sentence_ends).cast("H")) < 2:
        return []
    parts = language.engine.parts(article.text, reading, matches)
    if len(parts) < 2:
        return []
    stories: dict[int, tuple[Match, float]] = {}
    for part in parts:
        for match in language.engine.search(part.vector, time, policy.scoring)[:1]:
            if match.score > policy.threshold or match.cosine > RETOLD:
                stories.setdefault(match.slot, (match, part.weight))
    return list(stories.values()) if len(stories) > 1 else []
