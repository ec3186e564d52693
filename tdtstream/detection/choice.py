"""Which live topic an article belongs to, if any. Choosing changes nothing."""

from msgspec import Struct

from tdtstream.detection.engine import Reading, Scoring
from tdtstream.detection.state.language import Language
from tdtstream.detection.state.model import Topic
from tdtstream.records.analysed import Analysed
from tdtstream.records.events import TopicShare


class Choice(Struct, gc=False):
    topic: Topic | None
    score: float = 1.0
    #: A person decided, by naming a known topic or following keywords.
    by_hand: bool = False
    #: The id of the article that this one reprints.
    original: str | None = None
    #: For a roundup, its stories.
    shares: list[TopicShare] | None = None


def choose(language: Language, article: Analysed, reading: Reading, scoring: Scoring) -> Choice:
    engine, topics = language.engine, language.topics
    if article.known_topic is not None:
        known = language.known.get(article.known_topic)
        return Choice(known, score=float(known is not None), by_hand=True)
    if reading.original >= 0:
        topic = topics[engine.slot_of(reading.original)]
        return Choice(topic, original=language.reports[reading.original].id)
    if language.followed:
        terms = set(memoryview(article.text.terms).cast("I"))
        for topic in language.followed.values():
            if topic.required_terms and terms.issuperset(topic.required_terms):
                return Choice(topic, by_hand=True)

    if reading.may_be_roundup:
        stories = engine.stories(article.text, reading.time, scoring)
        if len(stories) > 1:
            total = sum(story.weight for story in stories)
            shares = [
                TopicShare(topics[story.slot].id, round(story.weight / total, 3))
                for story in stories
            ]
            return Choice(topics[stories[0].slot], stories[0].score, shares=shares)
    return Choice(topics[reading.fits[0]] if reading.fits else None, reading.score)
