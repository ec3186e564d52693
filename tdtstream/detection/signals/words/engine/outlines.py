"""What each storyline is about, in a few terms. Unlike a topic's profile, that outlives topics.

A topic that is in no storyline has an outline too, so there is one for each `parent_id`. An outline
is known by its *number*, which starts at 1.
"""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.signals.words.engine.layout import OUTLINE, Memory, place_of
from tdtstream.detection.signals.words.engine.sieves import Sieve, sieve_of, sifted_dot
from tdtstream.detection.signals.words.engine.vectors import (
    ENTRY,
    IN_LEAD,
    IN_TITLE,
    Vector,
    combine,
    heaviest,
    totals,
    weight_at_rank,
)
from tdtstream.detection.signals.words.engine.weighting import rarity
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

TERMS = 24
#: The title and the lead say which running story an article is part of. The rest is its own news.
TITLE_EMPHASIS, LEAD_EMPHASIS = 4.5, 2.2
#: A topic's nth article counts for n to this power, so no large topic drowns out the others.
DAMPING = -0.5
#: From this many articles on, an outline is listed under its heaviest terms, its *anchors*. It is
#: then found even after its topics have closed.
ANCHORED_SIZE, ANCHORS = 4, 3
#: An anchor leads to this many outlines, those that took it last. Anchors may share a list.
PER_ANCHOR = 4
#: An article looks up this many of its terms, and the topics that it has this cosine with.
LOOKUPS, NEAR = 6, 0.07

_NUMBER = int(TermKind.NUMBER)


@kernel
def terms_of(memory: Memory, number: int) -> Vector:
    return memory.outline_terms[TERMS * number :][: memory.outlines[number]["length"]]


@kernel
def extend(memory: Memory, number: int, figures: float) -> None:
    """Add the latest article to an outline. `figures` is its share of tokens that are numbers."""
    if number >= len(memory.outlines):
        _grow(memory, number)
    ordinal = memory.next_ordinal - 1
    place, outline = place_of(memory, ordinal), memory.outlines[number]
    topic = memory.topics[memory.slots[place]]
    topic["outline"], outline["topics"] = number, max(outline["topics"], 1)
    outline["time"], outline["latest"] = memory.articles[place]["time"], ordinal
    memory.gist = _gist(memory, memory.latest)
    damped = memory.gist.copy()
    scale = topic["size"] ** DAMPING / (totals(damped)[0] or 1.0)
    for i in range(len(damped)):
        damped[i]["weight"] *= scale
    _add(memory, number, damped, 1, figures)


@kernel
def unite(memory: Memory, number: int, into: int) -> None:
    """Empty an outline into another, or into none if that is 0."""
    source = memory.outlines[number]
    if into:
        outline = memory.outlines[into]
        outline["topics"] += source["topics"]
        if source["latest"] > outline["latest"]:
            outline["time"], outline["latest"] = source["time"], source["latest"]
        _add(memory, into, terms_of(memory, number), source["articles"], source["figures"])
    source["length"] = source["articles"] = source["topics"] = 0


@kernel
def assign(memory: Memory, slot: int, number: int) -> None:
    memory.topics[slot]["outline"] = number


@kernel
def standing(memory: Memory) -> tuple[float, float]:
    """The latest article's cosine with its outline, and that outline's share of figures."""
    number = outline_of(memory, memory.next_ordinal - 1)
    if not number:
        return 0.0, 0.0
    outline, terms = memory.outlines[number], terms_of(memory, number)
    fit = 1.0 if outline["articles"] == 1 else cosine(sieve_of(terms), terms, memory.gist)
    return fit, float(outline["figures"])


@kernel
def figures_of(memory: Memory, ordinal: int) -> float:
    """The share of figures in an article's outline."""
    number = outline_of(memory, ordinal)
    return float(memory.outlines[number]["figures"]) if number else 0.0


@kernel
def outline_of(memory: Memory, ordinal: int) -> int:
    return int(memory.topics[memory.slots[place_of(memory, ordinal)]]["outline"])


@inlined
def cosine(sieve: Sieve, terms: Vector, others: Vector) -> float:
    product = sifted_dot(sieve, terms, others)
    return product and product / (totals(terms)[0] * totals(others)[0])


@kernel
def nearby(memory: Memory, own: int, candidates: bytes) -> NDArray[np.int64]:
    """Other outlines: of the topics that the latest article resembles, and under its anchors."""
    topics = np.frombuffer(candidates, CANDIDATE)
    numbers = np.zeros(len(topics) + PER_ANCHOR * LOOKUPS, np.int64)
    for i, candidate in enumerate(topics):
        numbers[i] = memory.topics[candidate["slot"]]["outline"] * (candidate["cosine"] > NEAR)
    is_first = memory.outlines[own]["articles"] == 1
    gist = terms_of(memory, own) if is_first else memory.gist
    for i, entry in enumerate(heaviest(gist, LOOKUPS)):
        for j, number in enumerate(_listed(memory, entry["term"])):
            numbers[len(topics) + PER_ANCHOR * i + j] = number
    size = 0
    for number in numbers:
        if number and number != own and number not in numbers[:size]:
            numbers[size] = number
            size += 1
    return numbers[:size]


@kernel
def _gist(memory: Memory, vector: Vector) -> Vector:
    """What an article gives to an outline."""
    terms, articles, weighed = memory.terms, memory.totals[0]["articles"], vector.copy()
    for entry in weighed:
        places = entry["places"]
        emphasis = TITLE_EMPHASIS if places & IN_TITLE else LEAD_EMPHASIS if places & IN_LEAD else 1
        holders = min(terms[table.find(terms, entry["term"] + 1)]["holders"], articles)
        # Common words link stories more readily than they link articles, so rarity counts again.
        entry["weight"] *= emphasis * rarity(articles, holders) * (entry["kind"] != _NUMBER)
    return heaviest(weighed, TERMS)


@kernel
def _add(memory: Memory, number: int, more: Vector, articles: int, figures: float) -> None:
    outline = memory.outlines[number]
    total = heaviest(combine(terms_of(memory, number), more, 1), TERMS)
    outline["length"] = len(total)
    for i in range(len(total)):
        memory.outline_terms[TERMS * number + i] = total[i]
    outline["articles"] += articles
    outline["figures"] += articles / outline["articles"] * (figures - outline["figures"])
    _anchor(memory, number)


@kernel
def _anchor(memory: Memory, number: int) -> None:
    """An outline may stay on a list that it no longer belongs to, which costs one cosine."""
    if memory.outlines[number]["articles"] >= ANCHORED_SIZE:
        terms = terms_of(memory, number)
        floor = weight_at_rank(terms, ANCHORS)
        for entry in terms:
            if entry["weight"] < floor:
                continue
            listed = _listed(memory, entry["term"])
            if number not in listed:
                for i in range(PER_ANCHOR - 1, 0, -1):
                    listed[i] = listed[i - 1]
                listed[0] = number


@kernel
def _listed(memory: Memory, term: int) -> NDArray[np.int32]:
    start = PER_ANCHOR * (term % (len(memory.anchors) // PER_ANCHOR))
    return memory.anchors[start : start + PER_ANCHOR]


@kernel
def _grow(memory: Memory, number: int) -> None:
    outlines, terms, room = memory.outlines, memory.outline_terms, number + number // 2 + 1
    memory.outlines, memory.outline_terms = np.zeros(room, OUTLINE), np.zeros(TERMS * room, ENTRY)
    memory.anchors = np.zeros(PER_ANCHOR * ANCHORS * room, np.int32)
    for i in range(len(terms)):
        memory.outline_terms[i] = terms[i]
    for i in range(len(outlines)):
        memory.outlines[i] = outlines[i]
        _anchor(memory, i)
