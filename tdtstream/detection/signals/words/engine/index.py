"""The inverted index: for each term, the articles that hold it, oldest first.

It lists articles, not topics, so moves and merges never touch it. Searches pass over stale
postings, and compaction drops them, so when compaction happens has no effect on any result.
"""

import numpy as np

from tdtstream.detection.signals.words.engine import table
from tdtstream.detection.signals.words.engine.layout import (
    POSTING,
    RESERVOIR,
    WEIGHT_SCALE,
    WITHDRAWN,
    Memory,
    age_of,
    place_of,
)
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import Vector, weight_at_rank
from tdtstream.jit import inlined, kernel, prefetch

#: How many of its terms keep an article findable once it has left the reservoir.
LASTING_TERMS = 32
#: An article looks up hundreds of terms, so their table is kept sparse.
_LOAD = 0.35
_POSTINGS_PER_CACHE_LINE = 64 // POSTING.itemsize


@inlined
def expect(postings: Rows, term: np.void, count: int) -> None:
    """Start to fetch a term's latest postings."""
    for back in range(1, min(term["length"], count) + 1, _POSTINGS_PER_CACHE_LINE):
        prefetch(postings, term["start"] + term["length"] - back)


@inlined
def is_current(lasting: bool, age: int, slot: int) -> bool:
    """Whether a posting counts, for an article that is still in the ring."""
    return (slot != WITHDRAWN) & ((age <= RESERVOIR) | (lasting & (slot >= 0)))


@kernel
def post(memory: Memory, ordinal: int, vector: Vector) -> None:
    """List an article under its terms."""
    slot, age = memory.slots[place_of(memory, ordinal)], memory.next_ordinal - ordinal
    floor = weight_at_rank(vector, LASTING_TERMS)
    make_room(memory, len(vector))
    terms, postings = memory.terms, memory.postings
    for entry in vector:
        lasting = entry["weight"] >= floor
        if not is_current(lasting, age, slot):
            continue
        row, is_new = table.claim(terms, entry["term"] + 1)
        memory.term_count += is_new
        term = terms[row]
        if term["length"] == term["capacity"]:
            _extend(memory, term)
            postings = memory.postings
        posting = postings[term["start"] + term["length"]]
        posting["ordinal"], posting["lasting"] = ordinal & 0xFFFFFFFF, lasting
        posting["weight"] = int(entry["weight"] * WEIGHT_SCALE + 0.5)
        posting["count"] = entry["count"]
        term["length"] += 1


@kernel
def _extend(memory: Memory, term: np.void) -> None:
    """Move a full list to the end of the arena, with half as much room again."""
    capacity = 1 + term["length"] + (term["length"] + 1) // 2
    if memory.postings_used + capacity > len(memory.postings):
        _compact(memory, capacity)
    postings, start = memory.postings, memory.postings_used
    for i in range(term["length"]):
        postings[start + i] = postings[term["start"] + i]
    term["start"], term["capacity"] = start, capacity
    memory.postings_used += capacity


@kernel
def _compact(memory: Memory, room: int) -> None:
    terms, old, slots = memory.terms, memory.postings, memory.slots
    next_ordinal, span = memory.next_ordinal, memory.next_ordinal - memory.oldest
    needed = 0
    for row in range(len(terms)):
        term = terms[row]
        kept = 0
        for i in range(term["start"], term["start"] + term["length"]):
            age = age_of(old[i]["ordinal"], next_ordinal)
            slot = slots[(next_ordinal - age) & (len(slots) - 1)]
            old[term["start"] + kept] = old[i]
            kept += (age <= span) & is_current(old[i]["lasting"], age, slot)
        term["length"], term["capacity"] = kept, kept + kept // 4
        needed += term["capacity"]

    # The free part pays for the next compaction, which reads the whole table as well.
    new = np.empty(needed + needed // 2 + 2 * room + len(terms), POSTING)
    used = 0
    for row in range(len(terms)):
        term = terms[row]
        for i in range(term["length"]):
            new[used + i] = old[term["start"] + i]
        term["start"] = used
        used += term["capacity"]
    memory.postings, memory.postings_used = new, used


@kernel
def make_room(memory: Memory, count: int) -> None:
    """Let the table take `count` more terms. Terms with no counts and no postings are dropped."""
    if table.is_crowded(memory.terms, memory.term_count + count, _LOAD):
        terms = memory.terms
        for row in range(len(terms)):
            if terms[row]["articles"] + terms[row]["holders"] + terms[row]["length"] == 0:
                terms[row]["key"] = 0
        memory.terms, memory.term_count = table.build(terms, count, _LOAD)
