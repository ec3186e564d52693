"""Ranks the shortlisted topics for an article."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import measures, scoring
from tdtstream.detection.engine.layout import Memory, place_of
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import Vector, combine, top, totals
from tdtstream.jit import kernel

CANDIDATE = np.dtype([("slot", "<i8"), ("score", "<f8"), ("z", "<f8"), ("cosine", "<f8")])

FINALISTS = 3
DAY = 86400.0


@kernel
def rank(
    memory: Memory, slots: NDArray[np.int64], vector: Vector, time: float, measure: int, own: int
) -> Rows:
    """The closest of `slots`, best first. A report `own` is left out of its topic's profile."""
    own_slot = memory.reports[place_of(memory, own)]["slot"] if own >= 0 else -1
    cosines = np.zeros(len(slots))
    for i in range(len(slots)):
        profile, topic = _without_own(memory, slots[i], own_slot, vector, measure)
        if len(profile):
            cosines[i] = scoring.dot(vector, profile) / topic.norm
    closest = top(cosines, 8)
    rivals = 0.01
    for i in closest[2:]:
        rivals += cosines[i] / 6
    if measure == measures.COSINE:
        closest = closest[:FINALISTS]

    candidates = np.empty(len(closest), CANDIDATE)
    for size, i in enumerate(closest):
        profile, topic = _without_own(memory, slots[i], own_slot, vector, measure)
        mean, deviation = scoring.off_topic_moments(memory, topic, profile, slots[i], own)
        if measure == measures.COSINE:
            z = (cosines[i] - mean) / deviation
            row = memory.topics[slots[i]]
            idle = max(0.0, row["earliest_time"] - time, time - row["latest_time"]) / DAY
            rate = min(max(join_rate(memory), 0.05), 0.95)
            fit = (
                0.5 * math.log(cosines[i] / 0.23)
                + 0.5 * math.log(max(z, 0.1) / 8)
                - 0.22 * math.log(rivals / 0.08)
                - 0.11 * math.log1p(idle if idle < np.inf else 0.0)
                + 0.12 * math.log(rate / (1 - rate))
            )
            score = 1 / (1 + math.exp(-4 * fit))
        else:
            raw = scoring.paper_score(memory, topic, profile, vector, totals(vector)[1])
            score = z = (raw - mean) / deviation
        place = size
        while place > 0 and candidates[place - 1]["score"] < score:
            candidates[place] = candidates[place - 1]
            place -= 1
        candidate = candidates[place]
        candidate["slot"], candidate["score"] = slots[i], score
        candidate["z"], candidate["cosine"] = z, cosines[i]
    return candidates


@kernel
def _without_own(
    memory: Memory, slot: int, own_slot: int, vector: Vector, measure: int
) -> tuple[Vector, measures.Subject]:
    profile, topic = memory.profiles[slot], memory.topics[slot]
    norm, tokens, size = np.float64(topic["norm"]), np.float64(topic["tokens"]), topic["size"]
    if slot == own_slot:
        profile = combine(profile, vector, -1)
        norm, tokens = totals(profile)
        size -= 1
    return profile, measures.subject(memory, measure, norm, tokens, len(profile), size)


@kernel
def join_rate(memory: Memory) -> float:
    stream = memory.totals[0]
    return float(stream["join_rate"]) if stream["decisions"] else 0.5


@kernel
def calibrate(memory: Memory, fit: float, joined: bool) -> None:
    stream, rate = memory.totals[0], join_rate(memory)
    stream["join_rate"] = rate + (joined - rate) / min(500, stream["decisions"] + 10)
    stream["decisions"] += 1
