"""Picks the words that say most about an article, a link or a topic.

Words come and go as UTF-8, one to a line, so that only the chosen few ever become strings.
"""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine.layout import Memory
from tdtstream.detection.signals.words.engine.sieves import weights_in
from tdtstream.detection.signals.words.engine.vectors import Vector, locate, top
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

#: The most words picked, and the most that are considered.
LIMIT, CONSIDERED = 5, 10
#: Words that agree in this many characters count as one. Stemming alone lets Iraq and Iraqi in.
BEGINNING = 4

#: The chosen terms, and their words.
Picked = tuple[bytes, bytes]

_NUMBER = int(TermKind.NUMBER)
_NEWLINE = ord("\n")


@kernel
def telling(listed: NDArray[np.uint32], words: bytes, vector: Vector, profile: Vector) -> Picked:
    """An article's words that link it most to `profile`, or that weigh most if that is empty."""
    scores, factors = np.zeros(len(listed)), weights_in(profile, vector)
    position = 0
    for i in range(len(vector)):
        while listed[position] != vector[i]["term"]:
            position += 1
        if vector[i]["kind"] != _NUMBER:
            scores[position] = vector[i]["weight"] * (factors[i] if len(profile) else np.float32(1))
    return _pick(listed, np.frombuffer(words, np.uint8), scores)


@kernel
def central(memory: Memory, slot: int, terms: bytes, words: bytes) -> Picked:
    """Those of some words that weigh most in a topic, with widely shared ones favoured."""
    listed, profile = np.frombuffer(terms, np.uint32), memory.profiles[slot]
    scores = np.zeros(len(listed))
    taken = np.zeros(len(profile), np.bool_)
    for i in range(len(listed)):
        at = locate(profile, listed[i])
        if at >= 0 and not taken[at]:
            taken[at] = True
            scores[i] = profile[at]["weight"] * profile[at]["articles"] ** 0.5
    return _pick(listed, np.frombuffer(words, np.uint8), scores)


@kernel
def _pick(
    terms: NDArray[np.uint32], words: NDArray[np.uint8], scores: NDArray[np.float64]
) -> Picked:
    starts = np.empty(len(terms) + 2, np.int64)
    starts[0], line = 0, 1
    for at in range(len(words)):
        starts[line] = at + 1
        line += words[at] == _NEWLINE
    starts[len(terms)] = len(words) + 1

    chosen, beginnings = np.empty(LIMIT, np.uint32), np.empty(LIMIT, np.int64)
    spelt = np.empty(len(words) + 1, np.uint8)
    count = length = 0
    for i in top(scores, CONSIDERED):
        start, end = starts[i], starts[i + 1] - 1
        # A lone Latin letter, such as an initial, tells a reader nothing.
        beginning, fresh = _beginning(words, start, end), count < LIMIT and end - start > 1
        for j in range(count):
            fresh &= beginnings[j] != beginning
        if fresh:
            chosen[count], beginnings[count] = terms[i], beginning
            count += 1
            for at in range(start, end + 1):
                spelt[length] = words[at] if at < len(words) else _NEWLINE
                length += 1
    return chosen[:count].tobytes(), spelt[: max(length - 1, 0)].tobytes()


@inlined
def _beginning(words: NDArray[np.uint8], start: int, end: int) -> int:
    """A hash of a word's first characters that ignores the case of Latin letters."""
    key = characters = 0
    for at in range(start, end):
        characters += (words[at] & 0xC0) != 0x80
        if characters > BEGINNING:
            break
        key = key * 257 + (words[at] | 0x20 if words[at] < 0x80 else words[at])
    return key
