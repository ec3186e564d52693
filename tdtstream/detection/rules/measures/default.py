"""The default measure: the evidence that an article belongs to a topic, weighed up."""

import math
from typing import NamedTuple

import numpy as np

from tdtstream.detection.rules.measures.weighing import weigh
from tdtstream.detection.signals.words.engine import background, forms, usual
from tdtstream.detection.signals.words.engine.candidates import share_of_facts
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
    """Score the closest candidate, and the other finalists if they could score over `enough`."""
    facts = share_of_facts(vector)
    for place in range(min(FINALISTS, len(candidates))):
        candidate = candidates[place]
        slot, cosine = candidate["slot"], candidate["cosine"]
        # The z-score and the form are costly, so the best that they could be is tried first.
        best_z = cosine / background.MIN_DEVIATION
        hope = _gather(memory, candidate, len(vector), facts, best_z, False)
        total = weigh(hope, weights)
        if place == 0 or _score(total) > enough:
            z = candidate["z"] = background.cosine_z(memory, slot, cosine)
            total += weights.form * forms.is_for_another(memory, vector, slot)
            candidate["score"] = _score(total + weights.z * (_z_evidence(z) - hope.z))


@kernel
def evidence_of(memory: Memory, candidate: np.void, vector: Vector) -> Evidence:
    """All that was weighed for a candidate that has been scored."""
    is_form = forms.is_for_another(memory, vector, candidate["slot"])
    return _gather(memory, candidate, len(vector), share_of_facts(vector), candidate["z"], is_form)


@kernel
def _gather(
    memory: Memory, candidate: np.void, terms: int, facts: float, z: float, is_form: bool
) -> Evidence:
    stream, topic = memory.totals[0], memory.topics[candidate["slot"]]
    join_rate, usual_idle_days = usual.pace(stream)
    articles_since = memory.next_ordinal - topic["latest"]
    if topic["permanent"]:
        articles_since = min(articles_since, PERMANENT_DISTANCE)
    # In a new stream, a lack of other close topics only shows that it is new.
    breadth = stream["articles"] / (stream["articles"] + NARROW_ARTICLES)
    held = candidate["held"]
    # Articles written to one template are alike in all but their names and numbers, so these make
    # up less of the cosine than they do of the article.
    shortfall = min(0.0, math.log((candidate["facts_of_cosine"] + 0.1) / (facts + 0.1)))
    return Evidence(
        bias=1.0,
        cosine=math.log(candidate["cosine"] / 0.23),
        z=_z_evidence(z),
        lead=breadth * math.log(candidate["cosine"] / (candidate["best_other"] + 0.01)),
        rivals=breadth * math.log((candidate["also_rans"] + 0.01) / 0.08),
        held=math.log(held / 0.3),
        facts=(candidate["facts_held"] + 0.03 * held) / (facts + 0.03) - held,
        template=shortfall * min(1.0, terms / TEMPLATE_TERMS) ** 2,
        form=1.0 * is_form,
        join_rate=usual.log_odds(join_rate),
        idle_days=math.log1p(candidate["idle_days"] / (usual_idle_days + 0.1)),
        articles_since=math.log((10 + articles_since) / 50),
        length=math.log((1 + terms) / 50),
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
