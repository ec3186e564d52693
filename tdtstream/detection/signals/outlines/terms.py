"""The terms of an outline: rows of `PACKED`, whose `count` is how many articles had the term."""

from typing import NamedTuple

import numpy as np

from tdtstream.detection.signals.words.changes import PACKED
from tdtstream.detection.signals.words.engine import table, vectors
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.words import PackedWords, view
from tdtstream.jit import kernel
from tdtstream.records.analysed import TermKind

TERMS = 24
#: The title and the lead say which running story an article is part of. The rest is its own news.
TITLE_EMPHASIS, LEAD_EMPHASIS, LEAD_TOKENS = 1.5, 1.5, 20
#: An outline is found by this many of its heaviest terms, and an article looks up this many.
ANCHORS, LOOKUPS = 3, 6
#: A topic that has less than this cosine with an article is not worth a closer look.
NEAR = 0.07

_NUMBER = int(TermKind.NUMBER)


class Gist(NamedTuple):
    """What one article adds to an outline."""

    terms: bytes
    #: The share of its tokens that are numbers. Routine reports are mostly figures.
    figures: float
    #: uint32: its heaviest terms.
    lookups: bytes
    #: int64: the slots of the topics that it resembles.
    near: bytes


@kernel
def gist_of(memory: Memory, packed: PackedWords, vector: bytes, candidates: bytes) -> Gist:
    words, weighed = view(packed), vectors.unpack(vector)
    emphasis, figures = np.ones(len(words.terms)), 0.0
    for place, token in enumerate(words.tokens):
        figures += (words.kinds[token] == _NUMBER) / len(words.tokens)
        if place < words.title_tokens + LEAD_TOKENS:
            in_title = place < words.title_tokens
            emphasis[token] = max(emphasis[token], 1 + LEAD_EMPHASIS + TITLE_EMPHASIS * in_title)
    size = position = 0
    for entry in weighed:
        while words.terms[position] != entry["term"]:
            position += 1
        if entry["kind"] != _NUMBER:
            entry["weight"] *= emphasis[position]
            entry["count"] = 1
            weighed[size] = entry
            size += 1
    kept = vectors.heaviest(weighed[:size], TERMS)
    norm = vectors.totals(kept)[0]
    for entry in kept:
        entry["weight"] /= norm

    nearby = np.frombuffer(candidates, CANDIDATE)
    near, count = np.empty(len(nearby), np.int64), 0
    for candidate in nearby:
        near[count] = candidate["slot"]
        count += candidate["cosine"] > NEAR
    return Gist(vectors.pack(kept), figures, _heaviest_terms(kept, LOOKUPS), near[:count].tobytes())


@kernel
def add(terms: bytes, more: bytes, weight: float) -> tuple[bytes, bytes]:
    """The heaviest terms of the sum, and its anchors as uint32."""
    addition = vectors.unpack(more)
    for entry in addition:
        entry["weight"] *= weight
    total = vectors.heaviest(vectors.combine(vectors.unpack(terms), addition, 1), TERMS)
    return vectors.pack(total), _heaviest_terms(total, ANCHORS)


@kernel
def cosine(_: Memory, terms: bytes, others: bytes) -> float:
    ours, theirs = np.frombuffer(terms, PACKED), np.frombuffer(others, PACKED)
    product = vectors.dot(ours, theirs)
    return product and product / (vectors.totals(ours)[0] * vectors.totals(theirs)[0])


@kernel
def overlap(memory: Memory, terms: bytes, others: bytes) -> tuple[float, float]:
    """For two outlines that share terms, two figures from 0 to 1.

    They are the share of their cosine that the strongest term gives, and how much of the stream's
    use of the shared terms is in these two.
    """
    ours, theirs = np.frombuffer(terms, PACKED), np.frombuffer(others, PACKED)
    product = strongest = exclusive = 0.0
    j = 0
    for entry in ours:
        j, shared = vectors.seek(theirs, j, entry["term"])
        if shared:
            part = entry["weight"] * theirs[j]["weight"]
            uses = memory.terms[table.find(memory.terms, entry["term"] + 1)]["articles"]
            held = float(entry["count"]) + theirs[j]["count"]
            product, strongest = product + part, max(strongest, part)
            exclusive += part * held / max(uses, held)
    return strongest / product, exclusive / product


@kernel
def _heaviest_terms(vector: vectors.Vector, limit: int) -> bytes:
    heaviest = vectors.heaviest(vector, limit)
    terms = np.empty(len(heaviest), np.uint32)
    for i in range(len(heaviest)):
        terms[i] = heaviest[i]["term"]
    return terms.tobytes()
