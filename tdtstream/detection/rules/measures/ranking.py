"""Ranks the topics that are proposed for an article, by the measure in force."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tdtstream.detection.rules.measures import default, paper
from tdtstream.detection.rules.measures.default import Evidence
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE, propose, shortlist
from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector, unpack
from tdtstream.jit import kernel

DEFAULT = 0


class Scoring(NamedTuple):
    #: `DEFAULT`, or one of the paper's.
    measure: int
    weights: Evidence
    #: An article fits a topic if its score is over this.
    threshold: float


class Ranking(Struct, frozen=True, gc=False):
    #: Rows of `CANDIDATE`, best first. Apart from the closest, those that could not fit score 0.
    candidates: bytes
    #: The best score, or 0 if there is no candidate.
    score: float
    #: The slots of the topics that the article fits, best first.
    fits: list[int]


@kernel
def rank(
    memory: Memory, packed: bytes, time: float, own: int, how: Scoring
) -> tuple[bytes, float, list[int]]:
    """The fields of a `Ranking`. `own` is the article's ordinal, or -1 if it is in no topic."""
    vector = unpack(packed)
    ranked = rank_among(memory, shortlist(memory, vector), vector, time, own, how)
    return (
        ranked.view(np.uint8).tobytes(),
        ranked[0]["score"] if len(ranked) else 0.0,
        [candidate["slot"] for candidate in ranked if candidate["score"] > how.threshold],
    )


@kernel
def rank_among(
    memory: Memory, slots: NDArray[np.int64], vector: Vector, time: float, own: int, how: Scoring
) -> Rows:
    candidates = propose(memory, slots, vector, time, own)
    if how.measure == DEFAULT:
        default.score_all(memory, candidates, vector, how.weights, how.threshold)
    else:
        paper.score_all(memory, candidates, vector, how.measure, own)

    ranked = np.empty(len(candidates), CANDIDATE)
    for place, candidate in enumerate(candidates):
        while place > 0 and ranked[place - 1]["score"] < candidate["score"]:
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = candidate
    return ranked


@kernel
def evidence_for(memory: Memory, packed: bytes, candidates: bytes, place: int) -> Evidence:
    """What the default measure weighed for one of a ranking's candidates."""
    candidate = np.frombuffer(candidates, CANDIDATE)[place]
    return default.evidence_of(memory, candidate, unpack(packed))
