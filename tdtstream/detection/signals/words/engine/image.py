"""The engine's memory as plain arrays, and back. The index is left out, since it can be rebuilt."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import index, layout, passages, table
from tdtstream.detection.signals.words.engine.layout import Memory, place_of
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import ENTRY, Vector
from tdtstream.jit import kernel

_COUNTS = np.dtype([("term", "<u4"), ("holders", "<f4"), ("articles", "<f4"), ("count", "<f4")])
_PASSAGES = np.dtype([("key", "<i8"), ("first", "<i8"), ("last", "<i8"), ("articles", "<i8")])


class Image(NamedTuple):
    #: The ordinal of the first of `articles`.
    oldest: int
    #: Each has the type that `ARRAYS` gives for its name.
    arrays: dict[str, NDArray[Any]]


ARRAYS: dict[str, np.dtype[Any]] = {
    "totals": layout.TOTALS,
    "counts": _COUNTS,
    "passages": _PASSAGES,
    "slots": np.dtype(np.int32),
    "articles": layout.ARTICLE,
    "topics": layout.TOPIC,
    "pinned": np.dtype(np.int64),
    "outlines": layout.OUTLINE,
    "outline_terms": ENTRY,
    "anchors": np.dtype(np.int32),
    # The articles' vectors and then the profiles, end to end.
    "entries": ENTRY,
    # The length of each. A profile that is an article's own vector has -1 - its position.
    "lengths": np.dtype(np.int64),
}


class FrozenMemory:
    """A copy that later changes do not reach. Vectors never change, so it shares them."""

    def __init__(self, memory: Memory) -> None:
        self._copy = _freeze(memory)

    def image(self) -> Image:
        oldest, *arrays = _flatten(self._copy)
        return Image(oldest, dict(zip(ARRAYS, arrays, strict=True)))


def thaw(image: Image) -> Memory:
    """The memory takes over the image's arrays."""
    memory, arrays = layout.new_memory(), image.arrays
    _fill_tables(
        memory, *map(arrays.__getitem__, ("totals", "counts", "passages", "topics", "pinned"))
    )
    _fill_outlines(memory, *map(arrays.__getitem__, ("outlines", "outline_terms", "anchors")))
    _fill_vectors(
        memory, image.oldest, *map(arrays.__getitem__, ("slots", "articles", "entries", "lengths"))
    )
    return memory


@kernel
def _freeze(memory: Memory) -> Memory:
    copy = layout.new_memory()
    copy.totals, copy.terms = memory.totals.copy(), memory.terms.copy()
    copy.passages, copy.articles = memory.passages.copy(), memory.articles.copy()
    copy.slots, copy.topics, copy.pinned = (
        memory.slots.copy(),
        memory.topics.copy(),
        memory.pinned,
    )
    _fill_outlines(copy, memory.outlines.copy(), memory.outline_terms.copy(), memory.anchors.copy())
    copy.passage_count = memory.passage_count
    copy.oldest, copy.next_ordinal = memory.oldest, memory.next_ordinal
    copy.vectors = layout.blank_vectors(memory, 0)
    for vector in memory.vectors:
        copy.vectors.append(vector)
    for profile in memory.profiles:
        copy.profiles.append(profile)
    return copy


@kernel
def _flatten(memory: Memory) -> tuple[Any, ...]:
    span, slots = memory.next_ordinal - memory.oldest, len(memory.profiles)
    articles, lengths = np.empty(span, layout.ARTICLE), np.empty(span + slots, np.int64)
    article_slots = np.empty(span, np.int32)
    for slot in range(slots):
        lengths[span + slot] = len(memory.profiles[slot])
    for i in range(span):
        place = place_of(memory, memory.oldest + i)
        articles[i], lengths[i] = memory.articles[place], len(memory.vectors[place])
        slot = article_slots[i] = memory.slots[place]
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
        _list_counts(memory),
        _list_passages(memory),
        article_slots,
        articles,
        memory.topics[:slots],
        memory.pinned,
        memory.outlines,
        memory.outline_terms,
        memory.anchors,
        entries,
        lengths,
    )


@kernel
def _list_counts(memory: Memory) -> Rows:
    rows, size = np.empty(len(memory.terms), _COUNTS), 0
    for term in memory.terms:
        row = rows[size]
        row["term"], row["holders"] = term["key"] - 1, term["holders"]
        row["articles"], row["count"] = term["articles"], term["count"]
        size += term["articles"] + term["holders"] > 0
    return rows[:size]


@kernel
def _list_passages(memory: Memory) -> Rows:
    rows, size = np.empty(memory.passage_count, _PASSAGES), 0
    for known in memory.passages:
        passage = passages.expand(known, memory.next_ordinal)
        if not passages.is_unused(memory, passage):
            row = rows[size]
            row["key"] = known["key"]
            row["first"], row["last"], row["articles"] = passage
            size += 1
    return rows[:size]


@kernel
def _fill_tables(
    memory: Memory,
    totals: Rows,
    counts: Rows,
    used: Rows,
    topics: Rows,
    pinned: NDArray[np.int64],
) -> None:
    memory.totals, memory.topics, memory.pinned = totals, topics, pinned
    memory.tallies = np.zeros(len(topics) + 1, np.float32)
    known, _ = table.build(memory.passages, len(used), passages.LOAD)
    for passage in used:
        row = known[table.claim(known, passage["key"])[0]]
        row["first"], row["last"] = passage["first"], passage["last"]
        row["articles"] = min(passage["articles"], passages.MAX_COUNTED)
    memory.passages, memory.passage_count = known, len(used)
    index.make_room(memory, len(counts))
    terms, memory.term_count = memory.terms, len(counts)
    for counted in counts:
        term = terms[table.claim(terms, counted["term"] + 1)[0]]
        term["holders"] = counted["holders"]
        memory.vocabulary += counted["holders"] > 0
        term["articles"], term["count"] = counted["articles"], counted["count"]


@kernel
def _fill_outlines(memory: Memory, rows: Rows, terms: Vector, anchors: NDArray[np.int32]) -> None:
    memory.outlines, memory.outline_terms, memory.anchors = rows, terms, anchors


@kernel
def _fill_vectors(
    memory: Memory,
    oldest: int,
    slots: NDArray[np.int32],
    articles: Rows,
    entries: Vector,
    lengths: NDArray[np.int64],
) -> None:
    memory.oldest, memory.next_ordinal = oldest, oldest + len(articles)
    layout.allocate_rings(memory, len(articles))
    at = 0
    for i in range(len(lengths)):
        if lengths[i] < 0:
            vector = memory.vectors[place_of(memory, oldest - 1 - lengths[i])]
        else:
            vector = entries[at : at + lengths[i]].copy()
            at += lengths[i]
        if i < len(articles):
            place = place_of(memory, oldest + i)
            memory.slots[place], memory.articles[place] = slots[i], articles[i]
            memory.vectors[place] = vector
            index.post(memory, oldest + i)
        else:
            memory.profiles.append(vector)
