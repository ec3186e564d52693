"""The engine's memory as plain bytes, and back. The index is left out, since it can be rebuilt."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tdtstream.detection.engine import families, index, layout, table
from tdtstream.detection.engine.layout import Memory, place_of
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import ENTRY, Vector
from tdtstream.jit import kernel

_COUNTS = np.dtype([("term", "<u4"), ("holders", "<f4"), ("articles", "<f4"), ("count", "<f4")])


class Image(Struct):
    """Each field of bytes is an array of the matching type in `layout`."""

    oldest: int
    totals: memoryview
    counts: memoryview
    passages: memoryview
    slots: memoryview
    reports: memoryview
    topics: memoryview
    watched: memoryview
    #: The reports' vectors and then the profiles, end to end.
    entries: memoryview
    #: int64: the length of each. A profile that is a report's own vector has -1 - its position.
    lengths: memoryview


class FrozenMemory:
    """A copy that later changes do not reach. Vectors never change, so it shares them."""

    def __init__(self, memory: Memory) -> None:
        self._copy = _freeze(memory)

    def image(self) -> Image:
        oldest, *arrays = _flatten(self._copy)
        return Image(oldest, *(array.view(np.uint8).data for array in arrays))


def thaw(image: Image) -> Memory:
    def read(data: memoryview, dtype: Any) -> NDArray[Any]:
        array = np.frombuffer(data, dtype)
        array.flags.writeable = False
        return array

    memory = layout.new_memory()
    _fill_tables(
        memory,
        read(image.totals, layout.TOTALS).copy(),
        read(image.counts, _COUNTS).copy(),
        read(image.passages, layout.PASSAGE).copy(),
        read(image.topics, layout.TOPIC).copy(),
        read(image.watched, np.int64).copy(),
    )
    _fill_vectors(
        memory,
        image.oldest,
        read(image.slots, np.int32),
        read(image.reports, layout.REPORT),
        read(image.entries, ENTRY),
        read(image.lengths, np.int64).copy(),
    )
    return memory


@kernel
def _freeze(memory: Memory) -> Memory:
    copy = layout.new_memory()
    copy.totals, copy.terms = memory.totals.copy(), memory.terms.copy()
    copy.passages, copy.reports = memory.passages.copy(), memory.reports.copy()
    copy.slots, copy.topics, copy.watched = (
        memory.slots.copy(),
        memory.topics.copy(),
        memory.watched,
    )
    copy.oldest, copy.next_serial = memory.oldest, memory.next_serial
    copy.vectors = layout.blank_vectors(memory, 0)
    for vector in memory.vectors:
        copy.vectors.append(vector)
    for profile in memory.profiles:
        copy.profiles.append(profile)
    return copy


@kernel
def _flatten(memory: Memory) -> tuple[Any, ...]:
    counts = np.empty(len(memory.terms), _COUNTS)
    counted = 0
    for term in memory.terms:
        row = counts[counted]
        row["term"], row["holders"] = term["key"] - 1, term["holders"]
        row["articles"], row["count"] = term["articles"], term["count"]
        counted += term["articles"] + term["holders"] > 0
    passages = np.empty(len(memory.passages), layout.PASSAGE)
    passage_count = 0
    for passage in memory.passages:
        passages[passage_count] = passage
        passage_count += passage["key"] != 0

    span, slots = memory.next_serial - memory.oldest, len(memory.profiles)
    reports, lengths = np.empty(span, layout.REPORT), np.empty(span + slots, np.int64)
    report_slots = np.empty(span, np.int32)
    for slot in range(slots):
        lengths[span + slot] = len(memory.profiles[slot])
    for i in range(span):
        place = place_of(memory, memory.oldest + i)
        reports[i], lengths[i] = memory.reports[place], len(memory.vectors[place])
        slot = report_slots[i] = memory.slots[place]
        if slot >= 0 and memory.profiles[slot] is memory.vectors[place]:
            lengths[span + slot] = -1 - i

    total = 0
    for length in lengths:
        total += int(length) if length > 0 else 0
    entries = np.empty(total, ENTRY)
    at = 0
    for i in range(span + slots):
        if i < span:
            vector = memory.vectors[place_of(memory, memory.oldest + i)]
        else:
            vector = memory.profiles[i - span]
        for j in range(lengths[i]):
            entries[at] = vector[j]
            at += 1
    return (
        memory.oldest,
        memory.totals,
        counts[:counted],
        passages[:passage_count],
        report_slots,
        reports,
        memory.topics[:slots],
        memory.watched,
        entries,
        lengths,
    )


@kernel
def _fill_tables(
    memory: Memory,
    totals: Rows,
    counts: Rows,
    passages: Rows,
    topics: Rows,
    watched: NDArray[np.int64],
) -> None:
    memory.totals, memory.topics, memory.watched = totals, topics, watched
    memory.tallies = np.zeros(len(topics) + 1, np.float32)
    for topic in topics:
        families.resize(memory, topic["family"], topic["size"])
    memory.passages, memory.passage_count = table.build(passages, 0)
    index.make_room(memory, len(counts))
    terms, memory.term_count = memory.terms, len(counts)
    for counted in counts:
        term = terms[table.claim(terms, counted["term"] + 1)[0]]
        term["holders"] = counted["holders"]
        term["articles"], term["count"] = counted["articles"], counted["count"]


@kernel
def _fill_vectors(
    memory: Memory,
    oldest: int,
    slots: NDArray[np.int32],
    reports: Rows,
    entries: Vector,
    lengths: NDArray[np.int64],
) -> None:
    memory.oldest, memory.next_serial = oldest, oldest + len(reports)
    layout.allocate_rings(memory, len(reports))
    at = 0
    for i in range(len(lengths)):
        if lengths[i] < 0:
            vector = memory.vectors[place_of(memory, oldest - 1 - lengths[i])]
        else:
            vector = entries[at : at + lengths[i]].copy()
            at += lengths[i]
        if i < len(reports):
            place = place_of(memory, oldest + i)
            memory.slots[place], memory.reports[place] = slots[i], reports[i]
            memory.vectors[place] = vector
            index.post(memory, oldest + i)
        else:
            memory.profiles.append(vector)
