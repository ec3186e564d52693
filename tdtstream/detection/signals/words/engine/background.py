"""The scores that off-topic articles get against a topic, by which an article's own is judged."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import (
    NO_ARTICLE,
    RESERVOIR,
    WEIGHT_SCALE,
    WITHDRAWN,
    Memory,
    age_of,
)
from tdtstream.jit import kernel

#: No deviation is taken to be smaller, which bounds every z-score.
MIN_DEVIATION = 0.008
#: No cosine counts for more than this. An article that close may be a stray piece of the story,
#: and would make the next piece seem ordinary.
OFF_TOPIC = 0.16
#: The long tail of a large topic's terms barely moves its moments, and would be most of their cost.
NEGLIGIBLE = 0.02


class Prior(NamedTuple):
    """Moments to go by until there are off-topic articles, and how many articles they count as."""

    mean: float
    deviation: float
    articles: float


COSINE_PRIOR = Prior(mean=0.015, deviation=0.024, articles=20.0)


@kernel
def cosine_z(memory: Memory, slot: int, cosine: float) -> float:
    """How many deviations a cosine with a topic stands above those of the articles outside it."""
    scores = _cosines_by_age(memory, slot)
    for age in range(len(scores)):
        scores[age] = min(scores[age], OFF_TOPIC)
    mean, deviation = moments(memory, scores, slot, NO_ARTICLE, COSINE_PRIOR)
    return (cosine - mean) / deviation


@kernel
def blank_scores(memory: Memory) -> NDArray[np.float64]:
    """A 0 for each article in the reservoir, by its age. The latest has age 1."""
    return np.zeros(min(RESERVOIR, memory.next_ordinal - memory.oldest) + 1)


@kernel
def moments(
    memory: Memory, scores: NDArray[np.float64], slot: int, own: int, prior: Prior
) -> tuple[float, float]:
    """The mean and deviation of the scores of the latest articles outside `slot`, except `own`."""
    slots, next_ordinal = memory.slots, memory.next_ordinal
    count = total = square = 0.0
    for age in range(1, len(scores)):
        place = np.uint64((next_ordinal - age) & (len(slots) - 1))
        if slots[place] != slot and slots[place] != WITHDRAWN and next_ordinal - age != own:
            count += 1
            total += scores[age]
            square += scores[age] * scores[age]

    count += prior.articles
    mean = (total + prior.articles * prior.mean) / count
    square = (square + prior.articles * (prior.mean**2 + prior.deviation**2)) / count
    return mean, max(math.sqrt(square - mean * mean), MIN_DEVIATION)


@kernel
def _cosines_by_age(memory: Memory, slot: int) -> NDArray[np.float64]:
    terms, postings, next_ordinal = memory.terms, memory.postings, memory.next_ordinal
    profile, norm = memory.profiles[slot], np.float64(memory.topics[slot]["norm"])
    least = NEGLIGIBLE * norm
    for entry in profile:
        if entry["weight"] >= least:
            table.expect(terms, entry["term"] + 1)
    scores = blank_scores(memory)
    for entry in profile:
        if entry["weight"] < least:
            continue
        term = terms[table.find(terms, entry["term"] + 1)]
        weight = entry["weight"] / (norm * WEIGHT_SCALE)
        end = term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[np.uint64(end - back)]
            age = age_of(posting["ordinal"], next_ordinal)
            if age >= len(scores):
                break
            scores[np.uint64(age)] += weight * posting["weight"]
    return scores
