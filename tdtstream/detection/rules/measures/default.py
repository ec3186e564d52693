"""The default measure: the evidence that an article belongs to a topic, weighed up."""

import math
from typing import NamedTuple

import numpy as np

from tdtstream.detection.rules.measures.weighing import weigh
from tdtstream.detection.signals.words.engine import background, forms, usual
from tdtstream.detection.signals.words.engine.candidates import compare_facts
from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector
from tdtstream.jit import inlined, kernel

#: Only the closest few candidates are scored. The others show how much of a cosine is mere
#: look-alike wording.
FINALISTS = 3
#: A topic that a person defined is never taken to be further back than this many articles.
PERMANENT_DISTANCE = 40
#: With fewer terms than this, an article has too few names and numbers to show a template.
TEMPLATE_TERMS = 25
#: After this many articles, comparisons with other topics count half.
NARROW_ARTICLES = 5


class Evidence(NamedTuple):
    """The pieces of evidence for one topic, or the weight of each. docs/method.md explains them.

    Each piece is 0 in a typical close call, and most are relative to what is usual in the stream.
    """

    #: Always 1, so that its weight counts for every topic.
    bias: float
    cosine: float
    z: float
    lead: float
    rivals: float
    held: float
    facts: float
    template: float
    form: float
    join_rate: float
    idle_days: float
    articles_since: float
    length: float
    size: float
    alone: float


@kernel
def score_all(
    memory: Memory, candidates: Rows, vector: Vector, weights: Evidence, enough: float
) -> None:
    """Score the best candidate, and all the finalists that could score over `enough`."""
    best = 0.0
    for candidate in candidates[:FINALISTS]:
        # The z-score is the costly part, so the most that it could be is tried first.
        most = candidate["cosine"] / background.MIN_DEVIATION
        evidence = gather(memory, candidate, vector, most)
        total = weigh(evidence, weights)
        if _score(total) > min(best, enough):
            z = background.cosine_z(memory, candidate["slot"], candidate["cosine"])
            score = _score(total + weights.z * (_z_evidence(z) - evidence.z))
            candidate["score"], candidate["z"] = score, z
            best = max(best, score)


@kernel
def gather(memory: Memory, candidate: np.void, vector: Vector, z: float) -> Evidence:
    stream, topic = memory.totals[0], memory.topics[candidate["slot"]]
    join_rate, usual_idle_days = usual.pace(stream)
    articles_since = memory.next_ordinal - topic["latest"]
    if topic["permanent"]:
        articles_since = min(articles_since, PERMANENT_DISTANCE)
    # In a new stream, a lack of other close topics only shows that it is new.
    breadth = stream["articles"] / (stream["articles"] + NARROW_ARTICLES)
    shares = compare_facts(vector, memory.profiles[candidate["slot"]])
    # Articles written to one template are alike in all but their names and numbers, so these make
    # up less of the cosine than they do of the article.
    shortfall = min(0.0, math.log((shares.of_cosine + 0.1) / (shares.facts + 0.1)))
    return Evidence(
        bias=1.0,
        cosine=math.log(candidate["cosine"] / 0.23),
        z=_z_evidence(z),
        lead=breadth * math.log(candidate["cosine"] / (candidate["best_other"] + 0.01)),
        rivals=breadth * math.log((candidate["also_rans"] + 0.01) / 0.08),
        held=math.log(shares.held / 0.3),
        facts=(shares.facts_held + 0.03 * shares.held) / (shares.facts + 0.03) - shares.held,
        template=shortfall * min(1.0, len(vector) / TEMPLATE_TERMS) ** 2,
        form=1.0 * forms.is_for_another(memory, vector, candidate["slot"]),
        join_rate=usual.log_odds(join_rate),
        idle_days=math.log1p(candidate["idle_days"] / (usual_idle_days + 0.1)),
        articles_since=math.log((10 + articles_since) / 50),
        length=math.log((1 + len(vector)) / 50),
        size=math.log(float(topic["size"])),
        alone=1.0 * (topic["size"] == 1),
    )


@inlined
def _z_evidence(z: float) -> float:
    return math.log(max(z, 0.1) / 8)


@inlined
def _score(total: float) -> float:
    """From 0 to 1, with 0.5 where the evidence is even."""
    return 1 / (1 + math.exp(-4 * total))
