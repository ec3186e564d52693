"""Ranks the shortlisted topics for an article."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import measures, rule, scoring
from tdtstream.detection.engine.layout import Memory, idle_days, slot_of
from tdtstream.detection.engine.shortlist import presence
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import Vector, combine, cosines, dot, top, totals
from tdtstream.jit import kernel

#: `claim` is the cosine, less a discount for a topic that has long been quiet.
MATCH = np.dtype(
    [
        ("slot", "<i8"),
        ("score", "<f8"),
        ("z", "<f8"),
        ("cosine", "<f8"),
        ("claim", "<f8"),
        ("idle_days", "<f8"),
    ]
)
#: For `own`. A numpy integer, so that numba does not compile kernels again for the literal.
NO_REPORT: Any = np.int64(-1)

#: The paper's measures rank this many topics, those with the best cosines. The default ranks
#: the first few, and judges by the others how much of a cosine is mere look-alike wording.
CONTENDERS, FINALISTS = 8, 3
#: A topic that a person defined is never taken to be further back than this many articles.
PERMANENT_DISTANCE = 40


class Scoring(NamedTuple):
    measure: int
    #: Added to the default measure's evidence for every topic.
    bias: float
    #: Whether a topic may grow without its size counting against it.
    spans_events: bool
    #: An article fits a topic if its score is over this. Lower scores need not be exact.
    threshold: float


@kernel
def rank(
    memory: Memory, slots: NDArray[np.int64], vector: Vector, time: float, own: int, how: Scoring
) -> Rows:
    """The closest of `slots`, best first. The report `own`, unless -1, does not vote for itself."""
    topics, own_slot = memory.topics, slot_of(memory, own)
    without = combine(memory.profiles[own_slot], vector, -1) if own_slot >= 0 else memory.nothing
    similarities = cosines(vector, memory.profiles, topics, slots)
    claims = np.empty(len(slots))
    for i, slot in enumerate(slots):
        if slot == own_slot:
            similarities[i] = dot(vector, without) / totals(without)[0] if len(without) else 0.0
        claims[i] = similarities[i] * presence(topics[slot], memory.next_serial)

    closest = top(claims, CONTENDERS)
    matches = np.zeros(len(closest), MATCH)
    for place, i in enumerate(closest):
        match = matches[place]
        match["slot"], match["cosine"], match["claim"] = slots[i], similarities[i], claims[i]
        match["idle_days"] = idle_days(topics[slots[i]], time)
    if how.measure == measures.COSINE:
        _score_by_rule(memory, matches, vector, how)
    else:
        _score_as_in_paper(memory, matches, vector, own, without, how.measure)
    return _best_first(matches)


@kernel
def _score_by_rule(memory: Memory, matches: Rows, vector: Vector, how: Scoring) -> None:
    rivals = 0.0
    for match in matches[2:]:
        rivals += match["claim"] / (CONTENDERS - 2)
    stream = memory.totals[0]
    common = how.bias + rule.article_evidence(stream, len(vector), rivals)
    for place, match in enumerate(matches[:FINALISTS]):
        slot, cosine = match["slot"], match["cosine"]
        topic, profile = memory.topics[slot], memory.profiles[slot]
        best_other = matches[0 if place else 1]["claim"] if len(matches) > 1 else 0.0
        articles_since = memory.next_serial - topic["latest"]
        if topic["permanent"]:
            articles_since = min(articles_since, PERMANENT_DISTANCE)
        size = 1 if how.spans_events else topic["size"]
        evidence = (
            common
            + rule.similarity_evidence(stream, cosine, best_other, size)
            + rule.recency_evidence(stream, match["idle_days"], articles_since)
            + rule.fact_evidence(vector, profile)
        )
        # Off-topic moments are the costly part. A topic that could not pass the threshold
        # whatever they were goes without them, and gets the most that it could have scored.
        z = cosine / scoring.MIN_COSINE_DEVIATION
        if rule.score(evidence, z) > how.threshold:
            subject = measures.subject(
                stream, how.measure, topic["norm"], topic["tokens"], len(profile), topic["size"]
            )
            mean, deviation = scoring.off_topic_moments(memory, subject, profile, slot, NO_REPORT)
            z = (cosine - mean) / deviation
        match["score"], match["z"] = rule.score(evidence, z), z


@kernel
def _score_as_in_paper(
    memory: Memory, matches: Rows, vector: Vector, own: int, without: Vector, measure: int
) -> None:
    """`without` is the profile of the topic that the report `own` is in, less that report."""
    for match in matches:
        slot = match["slot"]
        is_own = slot == slot_of(memory, own)
        profile, size = without if is_own else memory.profiles[slot], memory.topics[slot]["size"]
        norm, tokens = totals(profile)
        subject = measures.subject(
            memory.totals[0], measure, norm, tokens, len(profile), size - is_own
        )
        mean, deviation = scoring.off_topic_moments(memory, subject, profile, slot, own)
        raw = scoring.paper_score(memory, subject, profile, vector, totals(vector)[1])
        match["score"] = match["z"] = (raw - mean) / deviation


@kernel
def _best_first(matches: Rows) -> Rows:
    ranked = np.empty(len(matches), MATCH)
    for place, match in enumerate(matches):
        while place > 0 and ranked[place - 1]["score"] < match["score"]:
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = match
    return ranked
