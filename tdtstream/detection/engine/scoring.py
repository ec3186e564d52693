"""An article's score against one topic, and the scores that off-topic articles get there."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import index, table
from tdtstream.detection.engine.layout import RESERVOIR, WITHDRAWN, Memory
from tdtstream.detection.engine.measures import COSINE, Subject, factors, gain, token_cost
from tdtstream.detection.engine.vectors import Vector, seek
from tdtstream.jit import inlined, kernel

#: Before there are off-topic articles, the moments come from a prior worth this many of them.
PRIOR_ARTICLES = 20.0
PRIOR_MEAN_COSINE, PRIOR_COSINE_DEVIATION = 0.015, 0.024
MIN_COSINE_DEVIATION = 0.008
#: The long tail of a large topic's terms barely moves its moments, and would be most of their cost.
NEGLIGIBLE = 0.02


@kernel
def paper_score(
    memory: Memory, topic: Subject, profile: Vector, vector: Vector, tokens: float
) -> float:
    terms = memory.terms
    total = tokens * token_cost(topic)
    j = 0
    for i in range(len(vector)):
        j, shared = seek(profile, j, vector[i]["term"])
        if shared:
            term = terms[table.find(terms, vector[i]["term"] + 1)]
            total += gain(
                topic.measure, factors(topic, profile[j], term), vector[i]["count"], tokens
            )
    return total


@kernel
def off_topic_moments(
    memory: Memory, topic: Subject, profile: Vector, slot: int, own: int
) -> tuple[float, float]:
    """The mean and deviation of the scores of the latest reports outside `slot`, except `own`."""
    reports, slots, next_serial = memory.reports, memory.slots, memory.next_serial
    gains = _gains_by_age(memory, topic, profile)
    cost = token_cost(topic)
    count = total = square = 0.0
    for age in range(1, len(gains)):
        place = np.uint64((next_serial - age) & (len(slots) - 1))
        if slots[place] != slot and slots[place] != WITHDRAWN and next_serial - age != own:
            score = gains[age] + (cost * reports[place]["tokens"] if cost else 0.0)
            count += 1
            total += score
            square += score * score

    prior_mean, prior_deviation, prior = _prior(topic)
    mean = (total + prior * prior_mean) / (count + prior)
    square = (square + prior * (prior_mean**2 + prior_deviation**2)) / (count + prior)
    return mean, max(math.sqrt(square - mean * mean), MIN_COSINE_DEVIATION)


@kernel
def _gains_by_age(memory: Memory, topic: Subject, profile: Vector) -> NDArray[np.float64]:
    """What each report in the reservoir gets from the terms that it shares with a topic."""
    terms, postings, reports = memory.terms, memory.postings, memory.reports
    next_serial = memory.next_serial
    least = NEGLIGIBLE * topic.norm if topic.measure == COSINE else 0.0
    for entry in profile:
        if entry["weight"] >= least:
            table.expect(terms, entry["term"] + 1)
    gains = np.zeros(min(RESERVOIR, next_serial - memory.oldest) + 1)
    for entry in profile:
        if entry["weight"] < least:
            continue
        term = terms[table.find(terms, entry["term"] + 1)]
        weight = entry["weight"] / (topic.norm * index.WEIGHT_SCALE)
        of_term = (0.0, 0.0) if topic.measure == COSINE else factors(topic, entry, term)
        end = term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[np.uint64(end - back)]
            age = index.age_of(posting, next_serial)
            if age >= len(gains):
                break
            if topic.measure == COSINE:
                gains[np.uint64(age)] += weight * posting["weight"]
            else:
                tokens = reports[np.uint64((next_serial - age) & (len(reports) - 1))]["tokens"]
                gains[np.uint64(age)] += gain(topic.measure, of_term, posting["count"], tokens)
    return gains


@inlined
def _prior(topic: Subject) -> tuple[float, float, float]:
    """A mean, a deviation, and the number of articles that they are worth."""
    if topic.measure == COSINE:
        return PRIOR_MEAN_COSINE, PRIOR_COSINE_DEVIATION, PRIOR_ARTICLES
    # The paper's measures have no fixed scale. This one is wide, and soon outweighed.
    usual_tokens = topic.stream_tokens / max(topic.stream_articles, 1.0)
    return usual_tokens * token_cost(topic), math.sqrt(usual_tokens), 1.0
