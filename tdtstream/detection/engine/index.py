"""The inverted index: for each term, the reports that hold it, oldest first.

It lists reports, not topics, so moves and merges never touch it. Searches pass over stale
postings, and compaction drops them, so when compaction happens has no effect on any result.
"""

import numpy as np

from tdtstream.detection.engine import table
from tdtstream.detection.engine.layout import POSTING, RESERVOIR, WITHDRAWN, Memory
from tdtstream.detection.engine.table import Rows
from tdtstream.jit import inlined, kernel

WEIGHT_SCALE = 65535
#: How many of its terms keep a report findable once it has left the reservoir.
LASTING_TERMS = 32


@inlined
def age_of(posting: np.void, next_serial: int) -> int:
    """1 for the latest report. Correct even after serials have outgrown 32 bits."""
    return (next_serial - int(posting["serial"])) & 0xFFFFFFFF


@inlined
def quantise(weight: float) -> int:
    return int(weight * WEIGHT_SCALE + 0.5)


@inlined
def is_current(weight: int, age: int, report: np.void) -> bool:
    """Whether a posting of this weight and age, for a report still in the ring, counts."""
    if age <= RESERVOIR:
        return bool(report["slot"] != WITHDRAWN)
    return bool(report["slot"] >= 0 and weight >= quantise(report["floor"]))


@kernel
def post(memory: Memory, serial: int) -> None:
    """List a report under its terms."""
    place = serial & (len(memory.reports) - 1)
    vector, report = memory.vectors[place], memory.reports[place]
    make_room(memory, len(vector))
    terms, postings = memory.terms, memory.postings
    for i in range(len(vector)):
        weight = quantise(vector[i]["weight"])
        if not is_current(weight, memory.next_serial - serial, report):
            continue
        term = terms[row_for(memory, terms, vector[i]["term"])]
        if term["length"] == term["capacity"]:
            _extend(memory, term)
            postings = memory.postings
        posting = postings[term["start"] + term["length"]]
        posting["serial"] = serial & 0xFFFFFFFF
        posting["weight"] = weight
        posting["count"] = vector[i]["count"]
        term["length"] += 1


@kernel
def _extend(memory: Memory, term: np.void) -> None:
    """Move a full list to the end of the arena, with twice the room."""
    capacity = max(1, 2 * term["length"])
    if memory.postings_used + capacity > len(memory.postings):
        _compact(memory, capacity)
    postings, start = memory.postings, memory.postings_used
    for i in range(term["length"]):
        postings[start + i] = postings[term["start"] + i]
    term["start"], term["capacity"] = start, capacity
    memory.postings_used += capacity


@kernel
def _compact(memory: Memory, room: int) -> None:
    terms, old, reports = memory.terms, memory.postings, memory.reports
    next_serial, span = memory.next_serial, memory.next_serial - memory.oldest
    needed = 0
    for row in range(len(terms)):
        term = terms[row]
        kept = 0
        for i in range(term["start"], term["start"] + term["length"]):
            age = age_of(old[i], next_serial)
            report = reports[(next_serial - age) & (len(reports) - 1)]
            if age <= span and is_current(old[i]["weight"], age, report):
                old[term["start"] + kept] = old[i]
                kept += 1
        term["length"], term["capacity"] = kept, kept + kept // 2
        needed += term["capacity"]

    # The free part pays for the next compaction, which reads the whole table as well.
    new = np.empty(2 * (needed + room) + len(terms), POSTING)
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
    if table.is_crowded(memory.terms, memory.term_count + count):
        terms = memory.terms
        for row in range(len(terms)):
            if terms[row]["articles"] + terms[row]["holders"] + terms[row]["length"] == 0:
                terms[row]["key"] = 0
        memory.terms, memory.term_count = table.build(terms, count)


@kernel
def row_for(memory: Memory, terms: Rows, term: int) -> int:
    """A term's row, made if need be. Call `make_room` first."""
    row = table.find(terms, term + 1)
    if terms[row]["key"] == 0:
        terms[row]["key"] = term + 1
        memory.term_count += 1
    return row
