"""The default measure: the evidence that an article belongs to a topic, weighed up.

Each piece is 0 in a typical close call, and most are relative to what is usual in this stream.
docs/method.md gives the reason for each, and what it is worth.
"""

import math

import numpy as np

from tdtstream.detection.engine.layout import idle_days
from tdtstream.detection.engine.vectors import Vector, seek
from tdtstream.jit import inlined
from tdtstream.records.analysed import TermKind

BIAS = 0.0
COSINE, Z, LEAD, RIVALS = 0.55, 0.55, 0.125, -0.11
FACTS, TEMPLATE = 0.5, 0.5
JOIN_RATE, IDLE_DAYS, ARTICLES_SINCE = 0.13, -0.32, -0.14
LENGTH, SIZE = -0.07, -0.07

#: With fewer terms than this, an article has too few names and numbers to show a template.
TEMPLATE_TERMS = 25

#: After this many articles, comparisons with other topics count half.
NARROW_ARTICLES = 5

#: What a stream is taken to be like until it has shown otherwise.
FIRST_JOIN_RATE, FIRST_IDLE_DAYS = 0.5, 0.5
#: The running means span about this many decisions, and joins.
DECISION_MEMORY, JOIN_MEMORY = 500, 200

_WORD = int(TermKind.WORD)


@inlined
def article_evidence(stream: np.void, terms: int, rivals: float) -> float:
    """The part that is the same for every topic. `rivals` is the cosine of the also-rans."""
    join_rate = min(max(_usual(stream)[0], 0.05), 0.95)
    return (
        BIAS
        + JOIN_RATE * math.log(join_rate / (1 - join_rate))
        + RIVALS * _breadth(stream) * math.log((rivals + 0.01) / 0.08)
        + LENGTH * math.log((1 + terms) / 50)
    )


@inlined
def similarity_evidence(stream: np.void, cosine: float, best_other: float, size: float) -> float:
    return (
        COSINE * math.log(cosine / 0.23)
        + LEAD * _breadth(stream) * math.log(cosine / (best_other + 0.01))
        + SIZE * math.log(size)
    )


@inlined
def recency_evidence(stream: np.void, days_since: float, articles_since: int) -> float:
    by_time = IDLE_DAYS * math.log1p(days_since / (_usual(stream)[1] + 0.1))
    return by_time + ARTICLES_SINCE * math.log((10 + articles_since) / 50)


@inlined
def fact_evidence(vector: Vector, profile: Vector) -> float:
    """Whether the two agree on names and numbers as well as they do on wording."""
    facts = facts_held = held = product = facts_product = 0.0
    j = 0
    for i in range(len(vector)):
        j, shared = seek(profile, j, vector[i]["term"])
        weight, is_fact = vector[i]["weight"], vector[i]["kind"] != _WORD
        facts += weight**2 * is_fact
        if shared:
            held += weight**2
            facts_held += weight**2 * is_fact
            product += weight * profile[j]["weight"]
            facts_product += weight * profile[j]["weight"] * is_fact
    agreement = (facts_held + 0.03 * held) / (facts + 0.03) - held
    # Reports written to one template are alike in all but their names and numbers, so these make
    # up less of the cosine than they do of the article.
    shortfall = min(0.0, math.log((facts_product / product + 0.1) / (facts + 0.1)))
    return FACTS * agreement + TEMPLATE * shortfall * min(1.0, len(vector) / TEMPLATE_TERMS) ** 2


@inlined
def score(evidence: float, z: float) -> float:
    """From 0 to 1, with 0.5 where the off-topic z-score and all other evidence are even."""
    return 1 / (1 + math.exp(-4 * (evidence + Z * math.log(max(z, 0.1) / 8))))


@inlined
def calibrate(stream: np.void, topic: np.void, time: float) -> None:
    """Learn what is usual from a scored report, before it enters its topic."""
    joined = topic["latest"] >= 0 or topic["permanent"] != 0
    join_rate, usual_idle_days = _usual(stream)
    join_rate += (joined - join_rate) / min(DECISION_MEMORY, stream["decisions"] + 10)
    stream["decisions"] += 1
    # A permanent topic is never taken to be idle, so it says nothing about the stream's pace.
    if joined and not topic["permanent"]:
        stream["joins"] += 1
        memory_span = min(JOIN_MEMORY, stream["joins"] + 5)
        usual_idle_days += (min(idle_days(topic, time), 30) - usual_idle_days) / memory_span
    stream["join_rate"], stream["usual_idle_days"] = join_rate, usual_idle_days


@inlined
def _breadth(stream: np.void) -> float:
    """How far a lack of other close topics counts. In a new stream it only shows that it is new."""
    return float(stream["articles"] / (stream["articles"] + NARROW_ARTICLES))


@inlined
def _usual(stream: np.void) -> tuple[float, float]:
    """The stream's join rate, and how many days a topic has usually been idle when joined."""
    if stream["decisions"] == 0:
        return FIRST_JOIN_RATE, FIRST_IDLE_DAYS
    return stream["join_rate"], stream["usual_idle_days"]
