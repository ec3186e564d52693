"""Finds the few topics that are worth scoring, in a time that does not grow with their number."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import index, table
from tdtstream.detection.engine.layout import Memory
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import Vector, top, weight_at_rank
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
    terms, postings, reports, topics = memory.terms, memory.postings, memory.reports, memory.topics
    next_serial, span = memory.next_serial, memory.next_serial - memory.oldest
    floor = weight_at_rank(vector, QUERY_TERMS)
    depth = DEPTH * QUERY_TERMS // min(max(len(vector), 1), QUERY_TERMS)
    touched = np.empty(len(vector) * depth + 1, np.int64)
    size = 0
    for i in range(len(vector)):
        weight = vector[i]["weight"]
        if weight < floor:
            continue
        term = terms[table.find(terms, vector[i]["term"] + 1)]
        size = _tally(
            postings, term, weight, depth, reports, next_serial, span, topics, touched, size
        )

    for slot in memory.watched:
        topics[slot]["tally"] = 0
    estimates = np.empty(size)
    for i in range(size):
        topic = topics[touched[i]]
        estimates[i] = presence(topic, next_serial) * topic["tally"] / min(topic["norm"], MAX_NORM)
        topic["tally"] = 0
    best = top(estimates, SHORTLIST)
    slots = np.empty(len(best) + len(memory.watched), np.int64)
    for i in range(len(slots)):
        slots[i] = touched[best[i]] if i < len(best) else memory.watched[i - len(best)]
    return slots


@inlined
def _tally(
    postings: Rows,
    term: np.void,
    weight: float,
    depth: int,
    reports: Rows,
    next_serial: int,
    span: int,
    topics: Rows,
    touched: NDArray[np.int64],
    size: int,
) -> int:
    """Add a term's latest postings to their topics. Returns the new size of `touched`."""
    # Unsigned indices spare a test for negative ones, which shows in a loop this tight.
    end, mask = term["start"] + term["length"], len(reports) - 1
    for back in range(1, term["length"] + 1):
        posting = postings[np.uint64(end - back)]
        age = index.age_of(posting, next_serial)
        if age > span or depth == 0:
            break
        report = reports[np.uint64((next_serial - age) & mask)]
        slot = report["slot"]
        if slot >= 0 and index.is_current(posting["weight"], age, report):
            topic = topics[np.uint64(slot)]
            tally = topic["tally"]
            topic["tally"] = tally + weight * np.float32(posting["weight"] + 1)
            touched[np.uint64(size)] = slot
            size += tally == 0
            depth -= 1
    return size
