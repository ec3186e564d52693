"""The engine's memory as plain arrays, and back. The index is left out, since it can be rebuilt."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import index, layout, passages, ring, table
from tdtstream.detection.signals.words.engine.layout import Memory, place_of
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import ENTRY, Vector
from tdtstream.jit import kernel

_COUNTS = np.dtype([("term", "<u4"), ("holders", "<f4"), ("articles", "<f4"), ("count", "<f4")])


class Image(NamedTuple):
    #: The ordinal of the first of `articles`.
    oldest: int
    #: Each has the type that `ARRAYS` gives for its name.
    arrays: dict[str, NDArray[Any]]


ARRAYS: dict[str, np.dtype[Any]] = {
    "totals": layout.TOTALS,
    "counts": _COUNTS,
    "passages": layout.PASSAGE,
    "slots": np.dtype(np.int32),
    "articles": layout.ARTICLE,
    "kept": layout.KEPT,
    "topics": layout.TOPIC,
    "pinned": np.dtype(np.int64),
    # The topics' profiles end to end, and the length of each.
    "profiles": ENTRY,
    "lengths": np.dtype(np.int64),
    "outlines": layout.OUTLINE,
    "outline_terms": ENTRY,
    "anchors": np.dtype(np.int32),
}


def freeze(memory: Memory) -> Image:
    """A copy that later changes do not reach."""
    oldest, *arrays = _flatten(memory)
    return Image(oldest, dict(zip(ARRAYS, arrays, strict=True)))


def thaw(image: Image) -> Memory:
    memory = layout.new_memory()
    # Arrays from a snapshot are read-only, and numba would compile again for any that is not.
    arrays = {name: np.broadcast_to(array, array.shape) for name, array in image.arrays.items()}
    _fill_tables(memory, arrays["totals"], arrays["counts"], arrays["passages"])
    _fill_articles(memory, image.oldest, arrays["slots"], arrays["articles"], arrays["kept"])
    _fill_topics(memory, arrays["topics"], arrays["pinned"], arrays["profiles"], arrays["lengths"])
    _fill_outlines(memory, arrays["outlines"], arrays["outline_terms"], arrays["anchors"])
    return memory


@kernel
def _flatten(memory: Memory) -> tuple[Any, ...]:
    ring_of_articles, kept = memory.articles.copy(), np.empty(ring.needed_room(memory), layout.KEPT)
    ring.copy_needed(memory, ring_of_articles, kept)
    span = memory.next_ordinal - memory.oldest
    slots, articles = np.empty(span, np.int32), np.empty(span, layout.ARTICLE)
    for i in range(span):
        place = place_of(memory, memory.oldest + i)
        slots[i], articles[i] = memory.slots[place], ring_of_articles[place]
    profiles, lengths = _list_profiles(memory)
    return (
        memory.oldest,
        memory.totals.copy(),
        _list_counts(memory),
        _list_passages(memory),
        slots,
        articles,
        kept,
        memory.topics[: len(lengths)].copy(),
        memory.pinned.copy(),
        profiles,
        lengths,
        memory.outlines.copy(),
        memory.outline_terms.copy(),
        memory.anchors.copy(),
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
    rows, size = np.empty(memory.passage_count, layout.PASSAGE), 0
    for row in memory.passages:
        if not passages.is_unused(memory, row):
            rows[size] = row
            size += 1
    return rows[:size]


@kernel
def _list_profiles(memory: Memory) -> tuple[Vector, NDArray[np.int64]]:
    lengths, total = np.empty(len(memory.profiles), np.int64), 0
    for slot, profile in enumerate(memory.profiles):
        lengths[slot] = len(profile)
        total += len(profile)
    entries, at = np.empty(total, ENTRY), 0
    for profile in memory.profiles:
        for i in range(len(profile)):
            entries[at + i] = profile[i]
        at += len(profile)
    return entries, lengths


@kernel
def _fill_tables(memory: Memory, totals: Rows, counts: Rows, used_passages: Rows) -> None:
    memory.totals = totals.copy()
    memory.passages, memory.passage_count = table.build(used_passages, 0, passages.LOAD)
    index.make_room(memory, len(counts))
    terms, memory.term_count = memory.terms, len(counts)
    for counted in counts:
        term = terms[table.claim(terms, counted["term"] + 1)[0]]
        term["holders"] = counted["holders"]
        memory.vocabulary += counted["holders"] > 0
        term["articles"], term["count"] = counted["articles"], counted["count"]


@kernel
def _fill_articles(
    memory: Memory, oldest: int, slots: NDArray[np.int32], articles: Rows, kept: Rows
) -> None:
    memory.oldest, memory.next_ordinal = oldest, oldest + len(articles)
    memory.kept, memory.kept_used = kept.copy(), len(kept)
    layout.allocate_rings(memory, len(articles))
    for i in range(len(articles)):
        place = place_of(memory, oldest + i)
        memory.slots[place], memory.articles[place] = slots[i], articles[i]
        index.post(memory, oldest + i, ring.vector_of(memory, oldest + i))


@kernel
def _fill_topics(
    memory: Memory,
    topics: Rows,
    pinned: NDArray[np.int64],
    profiles: Vector,
    lengths: NDArray[np.int64],
) -> None:
    memory.topics, memory.pinned = topics.copy(), pinned.copy()
    memory.tallies, start = np.zeros(len(topics) + 1, np.float32), 0
    for length in lengths:
        memory.profiles.append(profiles[start : start + length].copy())
        start += length


@kernel
def _fill_outlines(memory: Memory, rows: Rows, terms: Vector, anchors: NDArray[np.int32]) -> None:
    memory.outlines = rows.copy()
    memory.outline_terms = terms.copy()
    memory.anchors = anchors.copy()
