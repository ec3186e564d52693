"""The four measures of Kitamura and Murata. Each gives a z-score against off-topic articles.

    TS   Σ_{w∈s} log P(w|t)/P(w), with P(w|t) discounted by Witten-Bell
    IR   Σ_{w∈t} log(a·P(w|s) + (1−a)·P(w)), with one `a` fitted by EM
    RF   as IR, with a(w) = P(has w | on t) − P(has w)
    WP   Σ_{w∈s∩t} log P(has w | on t)/P(has w)

Each is a sum over the terms that the article and the topic share, plus a cost for each of the
article's tokens, so all run on one index. IR and RF are given less their value for an article that
shares nothing, a constant for each topic that the z-score removes.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import background, table, usual
from tdtstream.detection.signals.words.engine.layout import Memory, age_of, slot_of
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector, combine, seek, totals
from tdtstream.jit import inlined, kernel

TS, IR, RF, WP = range(1, 5)
#: Each one's name in the settings, and the z-score that an article must pass to join a topic.
#: These thresholds group best when no topic is known in advance.
MEASURES = {"ts": (TS, 3.0), "ir": (IR, 8.0), "rf": (RF, 8.0), "wp": (WP, 6.0)}


class _Model(NamedTuple):
    """The totals of a topic's profile, and those of the stream."""

    measure: int
    tokens: float
    distinct: float
    articles: float
    stream_tokens: float
    stream_articles: float
    mixing: float


@kernel
def score_all(memory: Memory, candidates: Rows, vector: Vector, measure: int, own: int) -> None:
    """The article `own`, unless -1, is scored as if it were in no topic."""
    stream = memory.totals[0]
    for candidate in candidates:
        slot = candidate["slot"]
        is_own = slot == slot_of(memory, own)
        profile = combine(memory.profiles[slot], vector, -1) if is_own else memory.profiles[slot]
        model = _Model(
            measure,
            totals(profile)[1],
            float(len(profile)),
            float(memory.topics[slot]["size"] - is_own),
            max(stream["tokens"], 1.0),
            stream["articles"],
            usual.mixing(stream),
        )
        others = _scores_by_age(memory, model, profile)
        mean, deviation = background.moments(memory, others, slot, own, _prior(model))
        z = (_score(memory, model, profile, vector) - mean) / deviation
        candidate["score"] = candidate["z"] = z


@kernel
def _score(memory: Memory, model: _Model, profile: Vector, vector: Vector) -> float:
    terms, tokens = memory.terms, totals(vector)[1]
    total = tokens * _token_cost(model)
    j = 0
    for entry in vector:
        j, shared = seek(profile, j, entry["term"])
        if shared:
            factors = _factors(model, profile[j], terms[table.find(terms, entry["term"] + 1)])
            total += _gain(model.measure, factors, entry["count"], tokens)
    return total


@kernel
def _scores_by_age(memory: Memory, model: _Model, profile: Vector) -> NDArray[np.float64]:
    terms, postings, articles = memory.terms, memory.postings, memory.articles
    next_ordinal, mask = memory.next_ordinal, len(articles) - 1
    scores = background.blank_scores(memory)
    for entry in profile:
        term = terms[table.find(terms, entry["term"] + 1)]
        factors, end = _factors(model, entry, term), term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[end - back]
            age = age_of(posting["ordinal"], next_ordinal)
            if age >= len(scores):
                break
            tokens = articles[(next_ordinal - age) & mask]["tokens"]
            scores[age] += _gain(model.measure, factors, posting["count"], tokens)
    cost = _token_cost(model)
    for age in range(1, len(scores)):
        scores[age] += cost * articles[(next_ordinal - age) & mask]["tokens"]
    return scores


@inlined
def _factors(model: _Model, entry: np.void, term: np.void) -> tuple[float, float]:
    """The parts of a term's `_gain` that are the same for every article.

    `entry` is the term in the topic, and `term` in the stream.
    """
    in_stream = max(term["count"], 0.5) / model.stream_tokens
    if model.measure == TS:
        return math.log1p(entry["count"] / (model.distinct * in_stream)), 0.0
    has_on_topic = (entry["articles"] + 0.5) / (model.articles + 1)
    has = (term["articles"] + 0.5) / (model.stream_articles + 1)
    if model.measure == WP:
        return math.log(has_on_topic / has), 0.0
    a = model.mixing if model.measure == IR else min(max(has_on_topic - has, 0.0), usual.MAX_MIXING)
    return float(entry["count"]), a / ((1 - a) * in_stream)


@inlined
def _gain(measure: int, factors: tuple[float, float], count: float, tokens: float) -> float:
    """What a shared term adds, if it is `count` of the article's `tokens`."""
    weight, odds = factors
    if measure == TS:
        return weight * count
    if measure == WP:
        return weight
    return weight * math.log(1 + odds * count / tokens)


@inlined
def _token_cost(model: _Model) -> float:
    """What each of the article's tokens adds, shared or not."""
    if model.measure == TS:
        return math.log(model.distinct / (model.tokens + model.distinct))
    return 0.0


@inlined
def _prior(model: _Model) -> background.Prior:
    """These measures have no fixed scale, so it is wide, and soon outweighed."""
    usual_tokens = model.stream_tokens / max(model.stream_articles, 1.0)
    return background.Prior(usual_tokens * _token_cost(model), math.sqrt(usual_tokens), 1.0)
