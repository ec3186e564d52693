"""What Python asks the engine. Each question is one call, and changes nothing.

Arguments and answers are numbers and bytes, which cross to and from Python far faster than arrays.
"""

import numpy as np

from tdtstream.detection.engine import keywords, measures, passages, roundups, table
from tdtstream.detection.engine.layout import RESERVOIR, Memory, place_of
from tdtstream.detection.engine.ranking import MATCH, NO_REPORT, Scoring, rank
from tdtstream.detection.engine.shortlist import shortlist
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import Vector, unpack
from tdtstream.detection.engine.weighting import weigh
from tdtstream.detection.engine.words import view
from tdtstream.jit import kernel

#: The most terms in a vector. The default needs only the heaviest, the paper's measures all.
DEFAULT_TERMS, PAPER_TERMS = 64, 512
#: A part of an article that is this close to a topic retells it, however long ago that was.
RETOLD = 0.5


@kernel
def read(
    memory: Memory,
    terms: bytes,
    kinds: bytes,
    spellings: bytes,
    tokens: bytes,
    title_tokens: int,
    ends: bytes,
    hashes: bytes,
    time: float,
    replaces: int,
    measure: int,
    bias: float,
    spans_events: bool,
    threshold: float,
) -> tuple[bytes, bytes, bool, bytes, bytes, int, bytes, float, list[int], bool]:
    """The fields of a `Reading`, after its time."""
    words = view(terms, kinds, tokens, title_tokens, ends, hashes)
    keys = passages.keys_of(words)
    for key in keys:
        table.expect(memory.passages, key)
    for term in words.terms:
        table.expect(memory.terms, term + 1)

    original = passages.find_original(memory, words, keys)
    limit = DEFAULT_TERMS if measure == measures.COSINE else PAPER_TERMS
    left_out = passages.repeated(memory, keys, replaces)
    is_copy = original >= 0 and original != replaces
    vector = memory.nothing if is_copy else weigh(memory, words, left_out, limit)
    if len(vector) == 0:
        left_out[:] = False
        vector = weigh(memory, words, left_out, limit)
    key_terms, key_words = keywords.telling(terms, spellings, vector, memory.nothing)

    how = Scoring(measure, bias, spans_events, threshold)
    matches = np.empty(0, MATCH) if is_copy else _search(memory, vector, time, NO_REPORT, how)
    return (
        vector.view(np.uint8).tobytes(),
        keys.tobytes(),
        passages.is_self_contained(words),
        key_terms,
        key_words,
        original,
        matches.view(np.uint8).tobytes(),
        matches[0]["score"] if len(matches) else 0.0,
        [match["slot"] for match in matches if match["score"] > threshold],
        measure == measures.COSINE
        and roundups.may_be_roundup(memory, words, vector, keys, matches),
    )


@kernel
def search(
    memory: Memory,
    packed: bytes,
    time: float,
    own: int,
    measure: int,
    bias: float,
    spans_events: bool,
    threshold: float,
) -> bytes:
    """The matches of a vector, or else of the report `own`."""
    vector = unpack(packed)
    if own >= 0:
        place = place_of(memory, own)
        vector, time = memory.vectors[place], memory.reports[place]["time"]
    how = Scoring(measure, bias, spans_events, threshold)
    return _search(memory, vector, time, own, how).view(np.uint8).tobytes()


@kernel
def stories(
    memory: Memory,
    terms: bytes,
    kinds: bytes,
    tokens: bytes,
    title_tokens: int,
    ends: bytes,
    hashes: bytes,
    time: float,
    measure: int,
    bias: float,
    spans_events: bool,
    threshold: float,
) -> list[tuple[int, float, float]]:
    """The slot, score and weight of each topic that a part of the article would join if alone."""
    found = [(0, 0.0, 0.0) for _ in range(0)]
    words = view(terms, kinds, tokens, title_tokens, ends, hashes)
    parts = roundups.divide(memory, words, DEFAULT_TERMS)
    how = Scoring(measure, bias, spans_events, threshold)
    if len(parts) > 1:
        for vector, weight in parts:
            for match in _search(memory, vector, time, NO_REPORT, how)[:1]:
                joins = match["score"] > threshold or match["cosine"] > RETOLD
                for slot, _, _ in found:
                    joins &= slot != match["slot"]
                if joins:
                    found.append((match["slot"], match["score"], weight))
    return found


@kernel
def shared_words(memory: Memory, terms: bytes, spellings: bytes, packed: bytes, slot: int) -> bytes:
    vector = unpack(packed)
    return keywords.telling(terms, spellings, vector, memory.profiles[slot])[1]


@kernel
def term_count(memory: Memory) -> int:
    return memory.term_count


@kernel
def overhang(memory: Memory) -> int:
    """How far back the oldest live report holds the rings open, beyond the reservoir."""
    return memory.next_serial - memory.oldest - RESERVOIR


@kernel
def _search(memory: Memory, vector: Vector, time: float, own: int, how: Scoring) -> Rows:
    return rank(memory, shortlist(memory, vector), vector, time, own, how)
