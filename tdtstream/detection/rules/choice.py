"""Which live topic an article belongs to, if any. Choosing changes nothing."""

from typing import Literal

import numpy as np
from msgspec import Struct

from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.rules.measures.ranking import Ranking, rank
from tdtstream.detection.rules.policy import Policy
from tdtstream.detection.signals.words.changes import Titled
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.signals.words.engine.questions import Reading
from tdtstream.detection.signals.words.engine.words import PackedWords
from tdtstream.detection.signals.words.signal import Language, packed
from tdtstream.records.analysed import Analysed
from tdtstream.records.events import TopicShare

#: A part of a roundup that has this cosine with a topic retells it, however long ago that was.
RETOLD = 0.5

_UNRANKED = Ranking(b"", 0.0, [])


class Choice(Struct, gc=False):
    reading: Reading
    time: float
    #: ``None`` if the article is a first story.
    topic: Topic | None = None
    score: float = 1.0
    #: A rule is a person's, such as a known topic.
    decided_by: Literal["score", "reprint", "rule"] = "score"
    ranking: Ranking = _UNRANKED
    #: The id of the article that this one reprints.
    original: str | None = None
    #: For a roundup, the topics that it covers.
    shares: list[TopicShare] | None = None
    #: What its title shows about outlets.
    titled: Titled | None = None


def choose(
    ledger: Ledger,
    language: Language,
    policy: Policy,
    record: Analysed,
    time: float,
    replaces: int = -1,
) -> Choice:
    """`replaces` is the ordinal of an earlier version of the article."""
    text, titled = record.text, None
    if text.affixes:
        engine = language.engine
        text, titled = language.outlets.trim(record, engine.next_ordinal(), engine.uses)
    choice = _choose(ledger, language, policy, record, packed(text), time, replaces)
    choice.titled = titled
    return choice


def _choose(
    ledger: Ledger,
    language: Language,
    policy: Policy,
    record: Analysed,
    words: PackedWords,
    time: float,
    replaces: int,
) -> Choice:
    engine = language.engine
    reading = engine.read(words, policy.max_terms, replaces, time)
    if record.known_topic is not None:
        known = ledger.known.get((record.text.lang, record.known_topic))
        return Choice(reading, time, known, float(known is not None), "rule")
    if reading.original >= 0 and reading.original != replaces:
        original = language.articles[reading.original]
        topic = ledger.topics[original.topic_id]
        return Choice(reading, time, topic, decided_by="reprint", original=original.id)

    ranking = engine.lend(rank)(reading.vector, time, -1, policy.scoring)
    best = language.topics[ranking.fits[0]] if ranking.fits else None
    choice = Choice(reading, time, best, ranking.score, "score", ranking)
    may_have_parts = len(record.text.sentence_ends) > 2 and not policy.as_in_paper
    if may_have_parts and (
        parts := engine.parts(words, reading, ranking.candidates, policy.max_terms)
    ):
        _share_out(choice, language, policy, parts)
    return choice


def _share_out(
    choice: Choice, language: Language, policy: Policy, parts: list[tuple[bytes, float]]
) -> None:
    """An article is a roundup if its parts, sent alone, would join different topics."""
    joined: dict[int, tuple[float, float]] = {}
    for vector, weight in parts:
        ranking = language.engine.lend(rank)(vector, choice.time, -1, policy.scoring)
        for best in np.frombuffer(ranking.candidates, CANDIDATE)[:1]:
            if ranking.fits or best["cosine"] > RETOLD:
                joined.setdefault(int(best["slot"]), (ranking.score, weight))
    if len(joined) > 1:
        total = sum(weight for _, weight in joined.values())
        choice.shares = [
            TopicShare(language.topics[slot].id, round(weight / total, 3))
            for slot, (_, weight) in joined.items()
        ]
        slot, (choice.score, _) = next(iter(joined.items()))
        choice.topic = language.topics[slot]
