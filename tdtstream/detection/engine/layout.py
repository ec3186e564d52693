"""The engine's memory for one language of one stream: flat arrays behind a single reference.

An original article is a *report*, known by a serial number. A live topic is known by a *slot*.
"""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.experimental import structref
from numba.typed import List
from numpy.typing import NDArray

from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import ENTRY, Vector
from tdtstream.jit import inlined, kernel

#: Off-topic moments are taken over this many of the latest reports.
RESERVOIR = 1000

#: A report's slot once its topic has closed. It still serves as an off-topic sample.
RETIRED = -1
#: A report's slot once it has been removed or replaced.
WITHDRAWN = -2

_DAY = 86400.0

#: `key` is the term plus 1. `articles` and `count` say how often vectors have had it, and `holders`
#: how many articles brought it to a topic that lacked it. The rest places its postings.
TERM = np.dtype(
    [
        ("key", "<i8"),
        ("holders", "<f4"),
        ("articles", "<f4"),
        ("count", "<f4"),
        ("start", "<u4"),
        ("length", "<i4"),
        ("capacity", "<i4"),
    ]
)
#: `serial` holds the low 32 bits, and `weight` is in 65,535ths. Only a `lasting` posting counts
#: once its report has left the reservoir.
POSTING = np.dtype([("serial", "<u4"), ("weight", "<u2"), ("count", "u1"), ("lasting", "?")])
#: A sentence, with the first and last of the reports that held it, and their number.
PASSAGE = np.dtype([("key", "<i8"), ("first", "<i8"), ("last", "<i8"), ("reports", "<i8")])
#: The terms that weigh `floor` or more have lasting postings.
REPORT = np.dtype([("time", "<f8"), ("floor", "<f4"), ("tokens", "<u2"), ("self_contained", "<u2")])
#: `size` counts its reports, `latest` is the last one's serial, and `family` is a `FAMILY`'s key.
TOPIC = np.dtype(
    [
        ("norm", "<f4"),
        ("permanent", "<i4"),
        ("latest", "<i8"),
        ("tokens", "<f4"),
        ("size", "<i4"),
        ("earliest_time", "<f8"),
        ("latest_time", "<f8"),
        ("family", "<i8"),
    ]
)
#: The topics that share a parent, and how many reports they hold between them.
FAMILY = np.dtype([("key", "<i8"), ("size", "<i8")])
#: What the stream as a whole has shown so far.
TOTALS = np.dtype(
    [
        ("articles", "<f8"),
        ("tokens", "<f8"),
        # The sums of IR's EM: tokens explained by another article of the topic, and all tokens.
        ("explained", "<f8"),
        ("paired", "<f8"),
        # What the default rule calibrates itself by: running means, and the cases behind them.
        ("decisions", "<f8"),
        ("join_rate", "<f8"),
        ("joins", "<f8"),
        ("usual_idle_days", "<f8"),
    ]
)


class Memory(structref.StructRefProxy):  # type: ignore[misc]
    """Only kernels can read the fields."""

    totals: Rows
    #: The vocabulary and the inverted index.
    terms: Rows
    term_count: int
    postings: Rows
    postings_used: int
    passages: Rows
    passage_count: int
    families: Rows
    family_count: int
    #: Rings that hold the serials from `oldest` up to, but without, `next_serial`. Each report's
    #: slot stands apart from the rest of it, because a search reads thousands of them.
    slots: NDArray[np.int32]
    reports: Rows
    vectors: list[Vector]
    oldest: int
    next_serial: int
    #: By slot.
    topics: Rows
    profiles: list[Vector]
    #: Scratch space, all 0 between searches. It has one more item, for the reports in no topic.
    tallies: NDArray[np.float32]
    #: Slots that are scored for every article, because the index cannot be relied on for them.
    watched: NDArray[np.int64]
    #: Shared by all the free places in `vectors` and `profiles`.
    nothing: Vector


@structref.register
class _MemoryType(types.StructRef):  # type: ignore[misc]
    pass


def _array(dtype: np.dtype[Any]) -> Any:
    return numba.from_dtype(dtype)[::1]


structref.define_boxing(_MemoryType, Memory)
VECTOR_TYPE = _array(ENTRY)
_MEMORY_TYPE = _MemoryType(
    [
        ("totals", _array(TOTALS)),
        ("terms", _array(TERM)),
        ("term_count", types.int64),
        ("postings", _array(POSTING)),
        ("postings_used", types.int64),
        ("passages", _array(PASSAGE)),
        ("passage_count", types.int64),
        ("families", _array(FAMILY)),
        ("family_count", types.int64),
        ("slots", types.int32[::1]),
        ("reports", _array(REPORT)),
        ("vectors", types.ListType(VECTOR_TYPE)),
        ("oldest", types.int64),
        ("next_serial", types.int64),
        ("topics", _array(TOPIC)),
        ("profiles", types.ListType(VECTOR_TYPE)),
        ("tallies", types.float32[::1]),
        ("watched", types.int64[::1]),
        ("nothing", VECTOR_TYPE),
    ]
)


@kernel
def new_memory() -> Memory:
    """It starts tiny, since a detector may hold thousands of small streams."""
    memory: Memory = structref.new(_MEMORY_TYPE)
    memory.totals = np.zeros(1, TOTALS)
    memory.terms = np.zeros(2, TERM)
    memory.postings = np.zeros(0, POSTING)
    memory.passages = np.zeros(2, PASSAGE)
    memory.families = np.zeros(2, FAMILY)
    memory.term_count = memory.postings_used = memory.passage_count = memory.family_count = 0
    memory.nothing = np.zeros(0, ENTRY)
    allocate_rings(memory, 1)
    memory.oldest = memory.next_serial = 0
    memory.topics = np.zeros(0, TOPIC)
    memory.profiles = blank_vectors(memory, 0)
    memory.tallies = np.zeros(1, np.float32)
    memory.watched = np.zeros(0, np.int64)
    return memory


@kernel
def allocate_rings(memory: Memory, reports: int) -> None:
    """Give it empty rings, with room for that many reports."""
    size = 1
    while size < reports:
        size *= 2
    memory.slots, memory.reports = np.zeros(size, np.int32), np.zeros(size, REPORT)
    memory.vectors = blank_vectors(memory, size)


@kernel
def blank_vectors(memory: Memory, count: int) -> list[Vector]:
    vectors: list[Vector] = List.empty_list(VECTOR_TYPE)
    for _ in range(count):
        vectors.append(memory.nothing)
    return vectors


@kernel
def place_of(memory: Memory, serial: int) -> int:
    """Where the rings keep a report."""
    return serial & (len(memory.slots) - 1)


@kernel
def slot_of(memory: Memory, serial: int) -> int:
    """The topic that a report is in. Negative if it is in none."""
    if serial < memory.oldest:
        return RETIRED
    return int(memory.slots[place_of(memory, serial)])


@inlined
def idle_days(topic: np.void, time: float) -> float:
    """How far `time` is from a topic's reports. A topic that a person defined is never idle."""
    if topic["permanent"]:
        return 0.0
    return max(0.0, topic["earliest_time"] - time, time - topic["latest_time"]) / _DAY
