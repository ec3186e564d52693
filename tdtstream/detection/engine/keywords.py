"""Picks the terms that say most about an article, a link or a topic."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine.layout import Memory, place_of
from tdtstream.detection.engine.scoring import dot
from tdtstream.detection.engine.vectors import Vector, locate, top
from tdtstream.jit import kernel
from tdtstream.records.analysed import TermKind

LIMIT = 8

_NUMBER = int(TermKind.NUMBER)


@kernel
def telling_terms(
    memory: Memory, terms: bytes, kinds: bytes, vector: Vector, slot: int
) -> NDArray[np.int64]:
    """Positions in `terms` of the words that link most to `slot`, or weigh most if it is -1."""
    listed = np.frombuffer(terms, np.uint32)
    profile = memory.profiles[slot] if slot >= 0 else memory.nothing
    scores = np.zeros(len(listed))
    position = j = 0
    for i in range(len(vector)):
        term = vector[i]["term"]
        while listed[position] != term:
            position += 1
        while j < len(profile) and profile[j]["term"] < term:
            j += 1
        if kinds[position] == _NUMBER:
            continue
        if slot < 0:
            scores[position] = vector[i]["weight"]
        elif j < len(profile) and profile[j]["term"] == term:
            scores[position] = vector[i]["weight"] * profile[j]["weight"]
    return top(scores, LIMIT)


@kernel
def central_terms(memory: Memory, slot: int, terms: bytes) -> NDArray[np.int64]:
    """Positions in `terms` of those that weigh most in a topic, with shared ones favoured."""
    listed, profile = np.frombuffer(terms, np.uint32), memory.profiles[slot]
    scores = np.zeros(len(listed))
    taken = np.zeros(len(profile), np.bool_)
    for i in range(len(listed)):
        at = locate(profile, listed[i])
        if at >= 0 and not taken[at]:
            taken[at] = True
            scores[i] = profile[at]["weight"] * profile[at]["articles"] ** 0.5
    return top(scores, LIMIT)


@kernel
def centrality(memory: Memory, serial: int) -> float:
    """A report's cosine with its topic."""
    place = place_of(memory, serial)
    slot = memory.reports[place]["slot"]
    return dot(memory.vectors[place], memory.profiles[slot]) / float(memory.topics[slot]["norm"])
