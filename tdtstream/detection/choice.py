"""Which live topic an article belongs to, if any. Choosing changes nothing."""

from typing import NamedTuple

from tdtstream.detection.engine import Match, Reading
from tdtstream.detection.language import Language
from tdtstream.detection.model import Member, Topic
from tdtstream.records.analysed import Analysed
from tdtstream.settings.detector import DetectorSettings

THRESHOLDS = {"default": 0.5, "ts": 3.0, "ir": 8.0, "rf": 8.0, "wp": 8.0}


class Choice(NamedTuple):
    topic: Topic | None
    score: float
    #: The closest topics, best first. Empty if the article was placed without scoring.
    matches: list[Match]
    #: The article that this one reprints.
    original: Member | None = None


def threshold(settings: DetectorSettings) -> float:
    return THRESHOLDS[settings.measure] if settings.threshold is None else settings.threshold


def choose(
    language: Language, article: Analysed, reading: Reading, time: float, settings: DetectorSettings
) -> Choice:
    if article.known_topic is not None:
        return Choice(language.known.get(article.known_topic), 1.0, [])
    if reading.original >= 0:
        original = language.reports[reading.original]
        return Choice(language.topics[language.engine.slot_of(reading.original)], 1.0, [], original)
    if language.followed:
        terms = set(memoryview(article.text.terms).cast("I"))
        for topic in language.followed.values():
            if topic.required_terms and terms.issuperset(topic.required_terms):
                return Choice(topic, 1.0, [])
    matches = language.engine.search(reading.vector, time, settings.measure)
    if not matches:
        return Choice(None, 0.0, matches)
    best = matches[0]
    joins = best.score > threshold(settings)
    return Choice(language.topics[best.slot] if joins else None, best.score, matches)
