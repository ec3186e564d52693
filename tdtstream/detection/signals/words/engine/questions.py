"""What Python asks the engine. Each question is one call, and changes nothing.

Arguments and answers are numbers, bytes and plain tuples, which cross to and from Python far faster
than arrays and named tuples.
"""

import numpy as np
from msgspec import Struct

from tdtstream.detection.signals.words.engine import keywords, passages, roundups, table
from tdtstream.detection.signals.words.engine.candidates import CANDIDATE
from tdtstream.detection.signals.words.engine.layout import RESERVOIR, Memory, place_of
from tdtstream.detection.signals.words.engine.ring import vector_of
from tdtstream.detection.signals.words.engine.vectors import pack, unpack
from tdtstream.detection.signals.words.engine.weighting import weigh
from tdtstream.detection.signals.words.engine.words import PackedWords, view
from tdtstream.jit import kernel
from tdtstream.records.analysed import TermKind

_NUMBER = int(TermKind.NUMBER)


class Reading(Struct, gc=False):
    """An article in the light of what its stream has seen."""

    vector: bytes
    passages: bytes
    self_contained: bool
    #: The share of its tokens that are numbers. Routine reports are full of figures.
    figures: float
    #: Its heaviest terms as uint32, and their words in UTF-8, one to a line.
    key_terms: bytes
    key_words: bytes
    #: The ordinal of the article that it copies, or -1.
    original: int


@kernel
def read(
    memory: Memory,
    packed: PackedWords,
    spellings: bytes,
    max_terms: int,
    replaces: int,
    time: float,
) -> tuple[bytes, bytes, bool, float, bytes, bytes, int]:
    """The fields of a `Reading`. `replaces` is the ordinal of an earlier version, or -1."""
    words = view(packed)
    keys = passages.keys_of(words)
    for key in keys:
        table.expect(memory.passages, key)
    for term in words.terms:
        table.expect(memory.terms, term + 1)

    original = passages.find_original(memory, words, keys)
    left_out = passages.repeated(memory, keys, replaces)
    is_copy = original >= 0 and original != replaces
    fixed = passages.fixed_in_title(memory, words, keys, left_out, replaces, time)
    vector = memory.nothing if is_copy else weigh(memory, words, left_out, fixed, max_terms)
    if len(vector) == 0:
        left_out[:] = False
        vector = weigh(memory, words, left_out, passages.NOTHING_FIXED, max_terms)
    key_terms, key_words = keywords.telling(words.terms, spellings, vector, memory.nothing)
    self_contained = passages.is_self_contained(words)
    numbers, kinds = 0, words.kinds
    for token in words.tokens:
        numbers += kinds[token] == _NUMBER
    figures = numbers / max(len(words.tokens), 1)
    return pack(vector), keys.tobytes(), self_contained, figures, key_terms, key_words, original


@kernel
def recall(memory: Memory, ordinal: int) -> tuple[bytes, float]:
    """The vector and the time of an article that is in a topic."""
    return pack(vector_of(memory, ordinal)), memory.articles[place_of(memory, ordinal)]["time"]


@kernel
def parts(
    memory: Memory, packed: PackedWords, vector: bytes, candidates: bytes, max_terms: int
) -> list[tuple[bytes, float]]:
    """The vector and weight of each part of a roundup, heaviest first. Other articles have none."""
    found = [(pack(memory.nothing), 0.0) for _ in range(0)]
    words, nearby = view(packed), np.frombuffer(candidates, CANDIDATE)
    if roundups.may_be_roundup(memory, words, unpack(vector), nearby):
        divided = roundups.divide(memory, words, max_terms)
        if len(divided) > 1:
            for part, weight in divided:
                found.append((pack(part), weight))
    return found


@kernel
def shared_words(memory: Memory, terms: bytes, spellings: bytes, packed: bytes, slot: int) -> bytes:
    listed = np.frombuffer(terms, np.uint32)
    return keywords.telling(listed, spellings, unpack(packed), memory.profiles[slot])[1]


@kernel
def vocabulary(memory: Memory) -> int:
    return memory.vocabulary


@kernel
def next_ordinal(memory: Memory) -> int:
    return memory.next_ordinal


@kernel
def uses(memory: Memory, terms: bytes, tokens: bytes) -> float:
    """How many articles' vectors have had the rarest of some tokens."""
    listed, fewest = np.frombuffer(terms, np.uint32), np.inf
    for token in np.frombuffer(tokens, np.uint16):
        fewest = min(fewest, memory.terms[table.find(memory.terms, listed[token] + 1)]["articles"])
    return fewest


@kernel
def overhang(memory: Memory) -> int:
    """How many places the rings keep, beyond the reservoir, for the sake of one old article."""
    return memory.next_ordinal - memory.oldest - RESERVOIR
