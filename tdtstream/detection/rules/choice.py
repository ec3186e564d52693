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
from tdtstream.detection.signals.words.signal import Language, packed
from tdtstream.records.analysed import Analysed
from tdtstream.records.events import TopicShare

#: A part of a roundup that has this cosine with a topic retells it, however long ago that was.
RETOLD = 0.5

_UNRANKED = Ranking(b"", 0.0, [])


class Choice(Struct, gc=False):
    reading: Reading
    time: float
    #: What its title shows about outlets.
    titled: Titled | None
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


def choose(
    ledger: Ledger,
    language: Language,
    policy: Policy,
    record: Analysed,
    time: float,
    replaces: int = -1,
) -> Choice:
    """`replaces` is the ordinal of an earlier version of the article."""
    engine, text, titled = language.engine, record.text, None
    if text.affixes:
        text, titled = language.outlets.trim(record, engine.next_ordinal(), engine.uses)
    reading = language.read(text, policy.max_terms, replaces, time)
    choice = Choice(reading, time, titled)
    if record.known_topic is not None:
        choice.topic = ledger.known.get((text.lang, record.known_topic))
        choice.score, choice.decided_by = float(choice.topic is not None), "rule"
    elif reading.original >= 0 and reading.original != replaces:
        original = language.articles[reading.original]
        choice.topic = ledger.topics[original.topic_id]
        choice.original, choice.decided_by = original.id, "reprint"
    else:
        ranking = Ranking(*engine.lend(rank)(reading.vector, time, -1, policy.scoring))
        choice.ranking, choice.score = ranking, ranking.score
        if ranking.fits:
            choice.topic = language.topics[ranking.fits[0]]
        if len(text.sentence_ends) > 2 and not policy.as_in_paper:
            parts = engine.parts(packed(text), reading.vector, ranking.candidates, policy.max_terms)
            if parts:
                _share_out(choice, language, policy, parts)
    return choice


def _share_out(
    choice: Choice, language: Language, policy: Policy, parts: list[tuple[bytes, float]]
) -> None:
    """An article is a roundup if its parts, sent alone, would join different topics."""
    joined: dict[int, tuple[float, float]] = {}
    for vector, weight in parts:
        ranking = Ranking(*language.engine.lend(rank)(vector, choice.time, -1, policy.scoring))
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
