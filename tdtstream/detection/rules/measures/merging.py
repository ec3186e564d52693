"""The evidence that two topics have grown into one story, weighed up."""

import math
from typing import NamedTuple

import numpy as np

from tdtstream.detection.signals.words.engine import forms, structure, usual
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.signals.words.engine.layout import DAY, Memory, slot_of
from tdtstream.jit import inlined, kernel

#: This many of the topics that are nearest to an article are compared with the one that it joined.
NEAREST = 4
#: Comparing is costly, so the article must have this share of the cosine that the topic will need.
PROMISE = 0.4
#: An article that fits two topics speaks for a merge if their cosine is over the first number, and
#: either has fewer terms of its own than the second. That is well short of what a split needs.
SAME_COSINE, SAME_TERMS = 0.2, 1.5


class Likeness(NamedTuple):
    """The pieces of evidence for a merge, or the weight of each. docs/method.md explains them."""

    bias: float
    cosine: float
    facts: float
    own_terms: float
    both_fit: float
    smaller: float
    larger: float
    idle_days: float
    days_between: float
    join_rate: float


@kernel
def twins(memory: Memory, nearby: bytes, fits: int, weights: Likeness) -> list[int]:
    """The slots of those topics `nearby` the latest article that are one story with its own.

    The article fits the first `fits` of them.
    """
    slot, vector = slot_of(memory, memory.next_ordinal - 1), memory.latest
    stream, topics = memory.totals[0], memory.topics
    found = [0 for _ in range(0)]
    for rank, candidate in enumerate(np.frombuffer(nearby, CANDIDATE)[:NEAREST]):
        other = candidate["slot"]
        total = _weigh_circumstances(stream, topics[slot], topics[other], weights)
        hope = total + weights.cosine * _cosine_evidence(candidate["cosine"] / PROMISE)
        if other == slot or (hope <= 0 and rank >= fits):
            continue
        cosine, without_article, of_facts = structure.compare(memory, slot, other, vector)
        total += weights.cosine * _cosine_evidence(cosine)
        total += weights.facts * math.log((of_facts + 0.05) / (cosine + 0.05))
        # The article alone must not be the link, since it may be a roundup.
        may_be_same = rank < fits and without_article > SAME_COSINE
        if total <= 0 and not may_be_same:
            continue
        own_terms = structure.distinctness(memory, slot, other)
        total += weights.own_terms * math.log1p(own_terms)
        total += weights.both_fit * (may_be_same and own_terms < SAME_TERMS)
        if total > 0 and not forms.is_for_another(memory, vector, other):
            found.append(other)
    return found


@inlined
def _weigh_circumstances(stream: np.void, one: np.void, other: np.void, weights: Likeness) -> float:
    """All that needs no look at their words."""
    join_rate, usual_idle_days = usual.pace(stream)
    between = abs(one["earliest_time"] - other["earliest_time"]) / DAY
    last_start = max(one["earliest_time"], other["earliest_time"])
    idle = max(0.0, last_start - min(one["latest_time"], other["latest_time"])) / DAY
    if one["permanent"] or other["permanent"]:
        between = idle = 0.0
    return (
        weights.bias
        + weights.smaller * math.log(float(max(1, min(one["size"], other["size"]))))
        + weights.larger * math.log(float(max(one["size"], other["size"])))
        + weights.idle_days * math.log1p(idle / (usual_idle_days + 0.1))
        + weights.days_between * math.log1p(between / (usual_idle_days + 0.5))
        + weights.join_rate * usual.log_odds(join_rate)
    )


@inlined
def _cosine_evidence(cosine: float) -> float:
    return math.log(cosine / 0.3)
