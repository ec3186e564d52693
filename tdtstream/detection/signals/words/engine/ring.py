"""The articles that the engine holds, in order of arrival, and their vectors.

Vectors are most of the engine's memory, so they are kept end to end in one arena, at half the size
that they have while in use.
"""

import numpy as np

from tdtstream.detection.signals.words.engine.layout import (
    KEPT,
    RESERVOIR,
    RETIRED,
    WEIGHT_SCALE,
    Memory,
    allocate_rings,
    place_of,
    slot_of,
)
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import ENTRY, Vector
from tdtstream.jit import kernel


@kernel
def vector_of(memory: Memory, ordinal: int) -> Vector:
    kept = kept_of(memory, ordinal)
    vector = np.empty(len(kept), ENTRY)
    for i in range(len(kept)):
        entry, source = vector[i], kept[i]
        entry["term"], entry["weight"] = source["term"], source["weight"] * (1 / WEIGHT_SCALE)
        entry["count"], entry["kind"] = source["count"], source["kind"]
        entry["articles"], entry["places"] = 1, 0
    return vector


@kernel
def kept_of(memory: Memory, ordinal: int) -> Rows:
    """An article's vector as the arena has it."""
    article = memory.articles[place_of(memory, ordinal)]
    return memory.kept[article["start"] : article["start"] + article["length"]]


@kernel
def append(memory: Memory, vector: Vector, slot: int) -> int:
    """Take in an article, and return its ordinal."""
    _make_place(memory)
    if memory.kept_used + len(vector) > len(memory.kept):
        _make_room(memory, len(vector))
    ordinal, place = memory.next_ordinal, place_of(memory, memory.next_ordinal)
    memory.slots[place], article = slot, memory.articles[place]
    article["start"], article["length"] = memory.kept_used, len(vector)
    memory.kept_used += len(vector)
    memory.next_ordinal += 1
    kept = kept_of(memory, ordinal)
    for i in range(len(vector)):
        entry, source = kept[i], vector[i]
        entry["term"], entry["kind"] = source["term"], source["kind"]
        entry["weight"] = max(1, int(source["weight"] * WEIGHT_SCALE + 0.5))
        entry["count"] = min(source["count"], 0xFF)
    return ordinal


@kernel
def _make_place(memory: Memory) -> None:
    """Let go of the oldest articles if they are of no more use, and else grow the rings if full."""
    while memory.oldest <= memory.next_ordinal - RESERVOIR and slot_of(memory, memory.oldest) < 0:
        memory.oldest += 1
    if memory.next_ordinal - memory.oldest == len(memory.articles):
        slots, articles = memory.slots, memory.articles
        allocate_rings(memory, len(slots) + 1)
        for ordinal in range(memory.oldest, memory.next_ordinal):
            old, new = ordinal & (len(slots) - 1), place_of(memory, ordinal)
            memory.slots[new], memory.articles[new] = slots[old], articles[old]


@kernel
def _make_room(memory: Memory, count: int) -> None:
    """Close the arena's gaps. It grows only if less than an eighth would then be free."""
    needed = needed_room(memory) + count
    has_room = needed + needed // 8 <= len(memory.kept)
    arena = memory.kept if has_room else np.empty(needed + needed // 4, KEPT)
    memory.kept_used = copy_needed(memory, memory.articles, arena)
    memory.kept = arena


@kernel
def needed_room(memory: Memory) -> int:
    total = 0
    for ordinal in range(memory.oldest, memory.next_ordinal):
        total += _needed_length(memory, ordinal)
    return total


@kernel
def copy_needed(memory: Memory, articles: Rows, arena: Rows) -> int:
    """Copy the needed vectors to the start of `arena`, and note their places in `articles`.

    Either may be the memory's own. Returns how much of the arena they fill.
    """
    used, source = 0, memory.kept
    for ordinal in range(memory.oldest, memory.next_ordinal):
        article, length = articles[place_of(memory, ordinal)], _needed_length(memory, ordinal)
        start = np.uint64(article["start"])
        for i in range(length):
            arena[np.uint64(used + i)] = source[start + np.uint64(i)]
        article["start"], article["length"] = used, length
        used += length
    return used


@kernel
def _needed_length(memory: Memory, ordinal: int) -> int:
    """An article needs its vector while it is in a topic, or serves as an off-topic sample."""
    slot = slot_of(memory, ordinal)
    is_needed = slot >= 0 or (slot == RETIRED and memory.next_ordinal - ordinal <= RESERVOIR)
    return int(memory.articles[place_of(memory, ordinal)]["length"]) if is_needed else 0
