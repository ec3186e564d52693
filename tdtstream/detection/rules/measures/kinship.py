"""The evidence that two outlines are of one storyline, weighed up."""

from math import log, log1p
from typing import NamedTuple

from tdtstream.detection.rules.measures.weighing import weigh
from tdtstream.detection.signals.words.engine import outlines, table
from tdtstream.detection.signals.words.engine.layout import DAY, Memory
from tdtstream.detection.signals.words.engine.sieves import sieve_of
from tdtstream.detection.signals.words.engine.vectors import seek
from tdtstream.jit import kernel
from tdtstream.records.analysed import TermKind

#: Articles that have this share of figures are routine reports, and make no storyline.
ROUTINE_FIGURES = 0.11
#: Outlines that have less than this cosine are not weighed.
MIN_COSINE = 0.17
#: A storyline with more articles than this may be a standing theme, and so asks for more.
LARGE = 30
#: In a young stream every word seems exclusive. After this many articles, that counts half.
YOUNG = 80

_NAME = int(TermKind.NAME)


class Kinship(NamedTuple):
    """The pieces of evidence, or the weight of each. docs/storylines.md explains them."""

    #: Always 1.
    bias: float
    cosine: float
    breadth: float
    names: float
    words: float
    exclusive: float
    figures: float
    days: float
    articles_since: float
    size: float
    oversize: float
    topics: float
    own_topics: float


#: From `python -m benchmarks.storylines --fit`. Weights close to these score up to 0.03 less.
KINSHIP = Kinship(
    bias=1.89,
    cosine=0.62,
    breadth=0.73,
    names=0.84,
    words=0.81,
    exclusive=0.44,
    figures=-0.06,
    days=-0.36,
    articles_since=-0.31,
    size=-0.43,
    oversize=-0.87,
    topics=0.21,
    own_topics=-0.67,
)


@kernel
def closest_kin(memory: Memory, candidates: bytes, weights: Kinship) -> int:
    """The outline that is of one storyline with the latest article's, or 0 if none is."""
    closest, best = 0, 0.0
    for number, evidence in evidence_for(memory, candidates):
        score = weigh(evidence, weights)
        if score > best:
            closest, best = number, score
    return closest


@kernel
def evidence_for(memory: Memory, candidates: bytes) -> list[tuple[int, Kinship]]:
    """The outlines that are worth weighing against the latest article's, with their evidence."""
    own = outlines.outline_of(memory, memory.next_ordinal - 1)
    found = [(0, KINSHIP) for _ in range(0)]
    if memory.outlines[own]["figures"] <= ROUTINE_FIGURES:
        terms = outlines.terms_of(memory, own)
        sieve = sieve_of(terms)
        for other in outlines.nearby(memory, own, candidates):
            cosine = outlines.cosine(sieve, terms, outlines.terms_of(memory, other))
            if cosine > MIN_COSINE and memory.outlines[other]["figures"] <= ROUTINE_FIGURES:
                found.append((other, _gather(memory, own, other, cosine)))
    return found


@kernel
def _gather(memory: Memory, own: int, other: int, cosine: float) -> Kinship:
    others = outlines.terms_of(memory, other)
    product = strongest = exclusive = named = 0.0
    j = 0
    for entry in outlines.terms_of(memory, own):
        j, shared = seek(others, j, entry["term"])
        if shared:
            part = entry["weight"] * others[j]["weight"]
            uses = memory.terms[table.find(memory.terms, entry["term"] + 1)]["articles"]
            held = float(entry["articles"] + others[j]["articles"])
            product, strongest = product + part, max(strongest, part)
            named += part * (entry["kind"] == _NAME and others[j]["kind"] == _NAME)
            exclusive += part * held / max(uses, held)
    ours, theirs = memory.outlines[own], memory.outlines[other]
    size = float(max(ours["articles"], theirs["articles"]))
    articles = memory.totals[0]["articles"]
    maturity = articles / (articles + YOUNG)
    return Kinship(
        bias=1.0,
        cosine=log(cosine / 0.3),
        # One shared term, such as a country's name, makes a theme and not a story.
        breadth=log((cosine * (1 - strongest / product) + 0.03) / 0.2),
        # A story is something that befell someone, so its topics share both names and other words.
        names=log((cosine * named / product + 0.02) / 0.15),
        words=log((cosine * (1 - named / product) + 0.02) / 0.15),
        exclusive=log(maturity * exclusive / product / 0.3 + 0.1),
        figures=5.0 * max(ours["figures"], theirs["figures"]),
        days=log1p(abs(ours["time"] - theirs["time"]) / DAY),
        articles_since=log((20 + abs(ours["latest"] - theirs["latest"])) / 100),
        size=log(min(size, LARGE)),
        oversize=log(max(size / LARGE, 1.0)),
        topics=log(min(max(ours["topics"], theirs["topics"]), LARGE / 2)),
        own_topics=log(float(min(ours["topics"], theirs["topics"]))),
    )
