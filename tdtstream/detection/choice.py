"""Which live topic an article belongs to, if any. Choosing changes nothing."""

from collections.abc import Sequence

from msgspec import Struct

from tdtstream.detection.engine import Match, Reading
from tdtstream.detection.language import Language
from tdtstream.detection.model import Member, Topic
from tdtstream.detection.policy import Policy
from tdtstream.records.analysed import Analysed
from tdtstream.records.events import TopicShare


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
    if not matches:
        return Choice(None, score=0.0)
    if not policy.as_in_paper and (stories := engine.stories(article.text, matches)):
        shares = [TopicShare(topics[match.slot].id, round(share, 3)) for match, share in stories]
        first = stories[0][0]
        return Choice(topics[first.slot], first.score, matches, shares=shares)
    best = matches[0]
    return Choice(topics[best.slot] if best.score > policy.threshold else None, best.score, matches)
