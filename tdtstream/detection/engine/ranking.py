"""Ranks the shortlisted topics for an article."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import measures, rule, scoring
from tdtstream.detection.engine.layout import Memory, slot_of
from tdtstream.detection.engine.shortlist import presence
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import Vector, combine, dot, top, totals
from tdtstream.jit import kernel

MATCH = np.dtype(
    [("slot", "<i8"), ("score", "<f8"), ("z", "<f8"), ("cosine", "<f8"), ("idle_days", "<f8")]
)

#: The paper's measures rank this many topics, those with the best cosines. The default ranks
#: the first few, and judges by the others how much of a cosine is mere look-alike wording.
CONTENDERS, FINALISTS = 8, 3
#: A topic that a person defined is never taken to be further back than this many articles.
PERMANENT_DISTANCE = 40
_DAY = 86400.0


@kernel
def rank(
    memory: Memory,
    slots: NDArray[np.int64],
    vector: Vector,
    time: float,
    own: int,
    measure: int,
    bias: float,
    spans_events: bool,
    floor: float,
) -> Rows:
    """The closest of `slots`, best first. The report `own`, unless -1, does not vote for itself.

    Off-topic moments are the costly part, so the default measure goes without them for a topic
    that could not pass `floor` whatever they were. It gets the most that it could have scored.
    """
    own_slot = slot_of(memory, own)
    cosines, claims = np.zeros(len(slots)), np.zeros(len(slots))
    for i in range(len(slots)):
        profile, topic = _seen_from(memory, slots[i], own_slot, vector, measure)
        if len(profile):
            cosines[i] = dot(vector, profile) / topic.norm
            claims[i] = cosines[i] * presence(memory.topics[slots[i]], memory.next_serial)
    closest = top(claims, CONTENDERS)
    rivals = 0.0
    for i in closest[2:]:
        rivals += claims[i] / (CONTENDERS - 2)
    common = bias + rule.article_evidence(memory, vector, rivals)

    matches = np.empty(len(closest), MATCH)
    for place, i in enumerate(closest):
        slot, cosine, score, z = slots[i], cosines[i], 0.0, 0.0
        idle_days, articles_since = _distance(memory, slot, time, own)
        if measure != measures.COSINE:
            profile, topic = _seen_from(memory, slot, own_slot, vector, measure)
            mean, deviation = scoring.off_topic_moments(memory, topic, profile, slot, own)
            raw = scoring.paper_score(memory, topic, profile, vector, totals(vector)[1])
            score = z = (raw - mean) / deviation
        elif place < FINALISTS:
            profile, topic = _seen_from(memory, slot, own_slot, vector, measure)
            best_other = claims[closest[0 if place else 1]] if len(closest) > 1 else 0.0
            size = 1.0 if spans_events else topic.articles
            evidence = (
                common
                + rule.similarity_evidence(cosine, best_other, size)
                + rule.recency_evidence(memory, idle_days, articles_since)
                + rule.fact_evidence(vector, profile)
            )
            z = cosine / scoring.MIN_COSINE_DEVIATION
            if rule.score(evidence, z) > floor:
                mean, deviation = scoring.off_topic_moments(memory, topic, profile, slot, own)
                z = (cosine - mean) / deviation
            score = rule.score(evidence, z)
        while place > 0 and matches[place - 1]["score"] < score:
            matches[place] = matches[place - 1]
            place -= 1
        match = matches[place]
        match["slot"], match["score"], match["z"] = slot, score, z
        match["cosine"], match["idle_days"] = cosine, idle_days
    return matches


@kernel
def _seen_from(
    memory: Memory, slot: int, own_slot: int, vector: Vector, measure: int
) -> tuple[Vector, measures.Subject]:
    """A topic, without the article if that is in it."""
    profile, topic = memory.profiles[slot], memory.topics[slot]
    norm, tokens, size = float(topic["norm"]), float(topic["tokens"]), topic["size"]
    if slot == own_slot:
        profile = combine(profile, vector, -1)
        norm, tokens = totals(profile)
        size -= 1
    return profile, measures.subject(memory, measure, norm, tokens, len(profile), size)


@kernel
def _distance(memory: Memory, slot: int, time: float, own: int) -> tuple[float, int]:
    """How far an article is from a topic's others, in days and in articles."""
    topic = memory.topics[slot]
    articles = abs((memory.next_serial if own < 0 else own) - topic["latest"])
    if topic["permanent"]:
        return 0.0, min(articles, PERMANENT_DISTANCE)
    return max(0.0, topic["earliest_time"] - time, time - topic["latest_time"]) / _DAY, articles
