"""The five ways to score an article against a topic.

Each is a sum over the terms that the two share, plus a cost for each of the article's tokens, so
all run on one index. The paper's four are those of Kitamura and Murata:

    TS   Σ_{w∈s} log P(w|t)/P(w), with P(w|t) discounted by Witten-Bell
    IR   Σ_{w∈t} log(a·P(w|s) + (1−a)·P(w)), with one `a` fitted by EM
    RF   as IR, with a(w) = P(has w | on t) − P(has w)
    WP   Σ_{w∈s∩t} log P(has w | on t)/P(has w)

IR and RF are given less their value for an article that shares nothing, a constant for each topic
that z-normalisation removes.
"""

import math
from typing import NamedTuple

import numpy as np

from tdtstream.detection.engine import table
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import Vector, seek, totals
from tdtstream.jit import inlined

COSINE, TS, IR, RF, WP = range(5)
#: Each one's name in the settings, and the score that an article must pass to join a topic. The
#: paper's are the z-scores that group best when no topic is known in advance.
MEASURES = {
    "default": (COSINE, 0.5),
    "ts": (TS, 3.0),
    "ir": (IR, 8.0),
    "rf": (RF, 8.0),
    "wp": (WP, 6.0),
}

#: IR's EM starts from this `a`, as if it had been seen over this many tokens.
PRIOR_MIXING, PRIOR_TOKENS = 0.2, 50.0
MAX_MIXING = 0.99


class Subject(NamedTuple):
    """A topic as it is scored: the totals of its profile, and those of the stream."""

    measure: int
    norm: float
    tokens: float
    distinct: float
    articles: float
    stream_tokens: float
    stream_articles: float
    mixing: float


@inlined
def subject(
    stream: np.void, measure: int, norm: float, tokens: float, distinct: int, articles: int
) -> Subject:
    return Subject(
        int(measure),
        np.float64(norm),
        np.float64(tokens),
        np.float64(distinct),
        np.float64(articles),
        max(stream["tokens"], 1.0),
        stream["articles"],
        mixing(stream),
    )


@inlined
def factors(topic: Subject, entry: np.void, term: np.void) -> tuple[float, float]:
    """The parts of a term's `gain` that are the same for every article, for the paper's measures.

    `entry` is the term in the topic, and `term` in the stream.
    """
    background = max(term["count"], 0.5) / topic.stream_tokens
    if topic.measure == TS:
        return math.log1p(entry["count"] / (topic.distinct * background)), 0.0
    has_on_topic = (entry["articles"] + 0.5) / (topic.articles + 1)
    has = (term["articles"] + 0.5) / (topic.stream_articles + 1)
    if topic.measure == WP:
        return math.log(has_on_topic / has), 0.0
    a = topic.mixing if topic.measure == IR else min(max(has_on_topic - has, 0.0), MAX_MIXING)
    return float(entry["count"]), a / ((1 - a) * background)


@inlined
def gain(measure: int, factors: tuple[float, float], count: float, tokens: float) -> float:
    """What a shared term adds, if it is `count` of the article's `tokens`."""
    weight, odds = factors
    if measure == TS:
        return weight * count
    if measure == WP:
        return weight
    return weight * math.log(1 + odds * count / tokens)


@inlined
def token_cost(topic: Subject) -> float:
    """What each of the article's tokens adds, shared or not."""
    if topic.measure == TS:
        return math.log(topic.distinct / (topic.tokens + topic.distinct))
    return 0.0


@inlined
def mixing(stream: np.void) -> float:
    """IR's `a`."""
    a = (stream["explained"] + PRIOR_MIXING * PRIOR_TOKENS) / (stream["paired"] + PRIOR_TOKENS)
    return float(min(a, MAX_MIXING))


@inlined
def learn_mixing(stream: np.void, terms: Rows, vector: Vector, partner: Vector) -> None:
    """One step of incremental EM, on the words of one article under a mixture from another."""
    a, partner_tokens = mixing(stream), totals(partner)[1]
    j = 0
    for entry in vector:
        stream["paired"] += entry["count"]
        j, shared = seek(partner, j, entry["term"])
        if shared:
            own = a * partner[j]["count"] / partner_tokens
            background = terms[table.find(terms, entry["term"] + 1)]["count"] / stream["tokens"]
            stream["explained"] += entry["count"] * own / (own + (1 - a) * background)
