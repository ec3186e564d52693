"""Finds the few topics that are worth scoring, in a time that does not grow with their number."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import index, table
from tdtstream.detection.engine.layout import Memory
from tdtstream.detection.engine.vectors import Vector, insert, weight_at_rank
from tdtstream.jit import inlined, kernel

#: The article's heaviest terms are looked up, and the latest postings of each are read.
QUERY_TERMS = 48
DEPTH = 32
SHORTLIST = 12
#: Only part of a large topic is within `DEPTH`, so its whole norm would understate its score.
MAX_NORM = DEPTH / 4
#: A topic whose latest article is further back than this many is less of a candidate and a rival.
#: Otherwise every decision would depend on how many old topics happen to be live.
RECENT = 1000


@inlined
def presence(topic: np.void, next_serial: int) -> float:
    """What a topic's cosine is multiplied by when topics are compared."""
    distance = next_serial - topic["latest"]
    return 1.0 if distance <= RECENT or topic["permanent"] else math.sqrt(RECENT / distance)


@kernel
def shortlist(memory: Memory, vector: Vector) -> NDArray[np.int64]:
    """The slots with the highest estimated cosines, and the watched ones."""
    topics, tallies, watched = memory.topics, memory.tallies, memory.watched
    touched = _tally(memory, vector)
    for slot in watched:
        tallies[slot] = 0
    slots, estimates = np.empty(SHORTLIST + len(watched), np.int64), np.zeros(SHORTLIST)
    size, least, next_serial = 0, 0.0, memory.next_serial
    for slot in touched:
        tally, tallies[slot] = tallies[slot], 0
        # No estimate is above its tally, so most topics need not be looked at.
        if tally > least:
            topic = topics[slot]
            estimate = presence(topic, next_serial) * tally / min(topic["norm"], MAX_NORM)
            size = insert(estimates, slots, size, estimate, slot)
            least = estimates[-1]
    for i, slot in enumerate(watched):
        slots[size + i] = slot
    return slots[: size + len(watched)]


@kernel
def _tally(memory: Memory, vector: Vector) -> NDArray[np.uint32]:
    """Add up the article's products with recent reports, by topic. Returns the slots touched."""
    terms, postings, slots, tallies = memory.terms, memory.postings, memory.slots, memory.tallies
    next_serial, span = memory.next_serial, memory.next_serial - memory.oldest
    floor = weight_at_rank(vector, QUERY_TERMS)
    depth = DEPTH * QUERY_TERMS // min(max(len(vector), 1), QUERY_TERMS)
    room = 1
    for entry in vector:
        if entry["weight"] >= floor:
            term = terms[table.find(terms, entry["term"] + 1)]
            room += min(term["length"], depth)
            index.expect(postings, term, DEPTH)

    # This loop is the detector's tightest. It has unsigned indices, which spare a test for negative
    # ones, and no branch that depends on a report: those that do not count go to a spare tally.
    touched, size, spare = np.empty(room, np.uint32), np.uint64(0), len(tallies) - 1
    for entry in vector:
        if entry["weight"] < floor:
            continue
        term, wanted = terms[table.find(terms, entry["term"] + 1)], depth
        end = term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[np.uint64(end - back)]
            age = index.age_of(posting, next_serial)
            if age > span or wanted == 0:
                break
            slot = slots[np.uint64((next_serial - age) & (len(slots) - 1))]
            counts = (slot >= 0) & index.is_current(posting["lasting"], age, slot)
            at = np.uint64(spare + counts * (slot - spare))
            touched[size] = at
            size += np.uint64(counts & (tallies[at] == 0))
            tallies[at] += entry["weight"] * np.float32(posting["weight"] + 1)
            wanted -= counts
    tallies[spare] = 0
    return touched[:size]
