"""What is usual in a stream, learnt as its articles join topics. Measures calibrate by it."""

import math

import numpy as np

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import idle_days
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector, seek, totals
from tdtstream.jit import inlined

#: What a stream is taken to be like until it has shown otherwise.
FIRST_JOIN_RATE, FIRST_IDLE_DAYS = 0.5, 0.5
#: The running means span about this many decisions, and joins.
DECISION_MEMORY, JOIN_MEMORY = 500, 200
#: The mixing weight starts here, as if it had been seen over this many tokens.
PRIOR_MIXING, PRIOR_TOKENS = 0.2, 50.0
MAX_MIXING = 0.99


@inlined
def pace(stream: np.void) -> tuple[float, float]:
    """The stream's join rate, and how many days a topic has usually been idle when joined."""
    if stream["decisions"] == 0:
        return FIRST_JOIN_RATE, FIRST_IDLE_DAYS
    return stream["join_rate"], stream["usual_idle_days"]


@inlined
def log_odds(join_rate: float) -> float:
    """Bounded, so that a stream in which all or nothing joins can still change its ways."""
    rate = min(max(join_rate, 0.05), 0.95)
    return math.log(rate / (1 - rate))


@inlined
def learn_pace(stream: np.void, topic: np.void, time: float) -> None:
    """Take in an article that a measure placed, before it enters its topic."""
    joined = topic["latest"] >= 0 or topic["permanent"] != 0
    join_rate, usual_idle_days = pace(stream)
    join_rate += (joined - join_rate) / min(DECISION_MEMORY, stream["decisions"] + 10)
    stream["decisions"] += 1
    # A permanent topic is never taken to be idle, so it says nothing about the stream's pace.
    if joined and not topic["permanent"]:
        stream["joins"] += 1
        memory_span = min(JOIN_MEMORY, stream["joins"] + 5)
        usual_idle_days += (min(idle_days(topic, time), 30) - usual_idle_days) / memory_span
    stream["join_rate"], stream["usual_idle_days"] = join_rate, usual_idle_days


@inlined
def mixing(stream: np.void) -> float:
    """The share of an article's tokens that another article of its topic explains."""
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
