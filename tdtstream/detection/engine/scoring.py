"""An article's score against one topic, and the scores that off-topic articles get there."""

import math

import numpy as np

from tdtstream.detection.engine import index, table
from tdtstream.detection.engine.layout import RESERVOIR, WITHDRAWN, Memory
from tdtstream.detection.engine.measures import COSINE, Subject, gain, token_cost
from tdtstream.detection.engine.vectors import Vector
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
        while j < len(profile) and profile[j]["term"] < vector[i]["term"]:
            j += 1
        if j < len(profile) and profile[j]["term"] == vector[i]["term"]:
            term = terms[table.find(terms, vector[i]["term"] + 1)]
            total += gain(topic, profile[j], term, vector[i]["count"], tokens)
    return total


@kernel
def off_topic_moments(
    memory: Memory, topic: Subject, profile: Vector, slot: int, own: int
) -> tuple[float, float]:
    """The mean and deviation of the scores of the latest reports outside `slot`, except `own`."""
    terms, postings, reports = memory.terms, memory.postings, memory.reports
    next_serial, mask = memory.next_serial, len(memory.reports) - 1
    window = min(RESERVOIR, next_serial - memory.oldest)
    by_age = np.zeros(window + 1)
    for i in range(len(profile)):
        entry = profile[i]
        if topic.measure == COSINE and entry["weight"] < NEGLIGIBLE * topic.norm:
            continue
        term = terms[table.find(terms, entry["term"] + 1)]
        weight = entry["weight"] / (topic.norm * index.WEIGHT_SCALE)
        end = term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[np.uint64(end - back)]
            age = index.age_of(posting, next_serial)
            if age > window:
                break
            if topic.measure == COSINE:
                by_age[np.uint64(age)] += weight * posting["weight"]
            else:
                tokens = reports[(next_serial - age) & mask]["tokens"]
                by_age[age] += gain(topic, entry, term, posting["count"], tokens)

    cost = token_cost(topic)
    count = total = square = 0.0
    for age in range(1, window + 1):
        report = reports[np.uint64((next_serial - age) & mask)]
        if report["slot"] != slot and report["slot"] != WITHDRAWN and next_serial - age != own:
            score = by_age[age] + cost * report["tokens"]
            count += 1
            total += score
            square += score * score

    prior_mean, prior_deviation, prior = _prior(topic)
    mean = (total + prior * prior_mean) / (count + prior)
    square = (square + prior * (prior_mean**2 + prior_deviation**2)) / (count + prior)
    return mean, max(math.sqrt(square - mean * mean), MIN_COSINE_DEVIATION)


@inlined
def _prior(topic: Subject) -> tuple[float, float, float]:
    """A mean, a deviation, and the number of articles that they are worth."""
    if topic.measure == COSINE:
        return PRIOR_MEAN_COSINE, PRIOR_COSINE_DEVIATION, PRIOR_ARTICLES
    # The paper's measures have no fixed scale. This one is wide, and soon outweighed.
    usual_tokens = topic.stream_tokens / max(topic.stream_articles, 1.0)
    return usual_tokens * token_cost(topic), math.sqrt(usual_tokens), 1.0
