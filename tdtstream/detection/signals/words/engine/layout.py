"""The engine's memory for one language of one stream: flat arrays behind a single reference.

An article is known by its *ordinal*, which counts the articles before it, and a topic by its
*slot*. Reprints and roundups never reach the engine.
"""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.experimental import structref
from numba.typed import List
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import ENTRY, Vector
from tdtstream.jit import inlined, kernel

#: Off-topic moments are taken over this many of the latest articles.
RESERVOIR = 1000

#: For an argument that may name an article.
NO_ARTICLE = -1

#: An article's slot once its topic has closed. It still serves as an off-topic sample.
RETIRED = -1
#: An article's slot once it has been removed or replaced.
WITHDRAWN = -2

DAY = 86400.0
#: A weight in 16 bits is a count of this many parts.
WEIGHT_SCALE = 65535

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
#: `ordinal` holds the low 32 bits. Only a `lasting` posting counts once its article has left the
#: reservoir.
POSTING = np.dtype([("ordinal", "<u4"), ("weight", "<u2"), ("count", "u1"), ("lasting", "?")])
#: A sentence, the low 32 bits of the ordinals of the first and last articles that held it, and how
#: many have, up to 255. There are millions of these, so every byte counts.
PASSAGE = np.dtype([("key", "<i8"), ("first", "<u4"), ("last", "<u4"), ("articles", "u1")])
#: `start` and `length` place its vector in the arena.
ARTICLE = np.dtype(
    [
        ("time", "<f8"),
        ("start", "<i8"),
        ("length", "<u2"),
        ("tokens", "<u2"),
        ("self_contained", "<u2"),
    ]
)
#: One term of an article's vector, in the arena.
KEPT = np.dtype([("term", "<u4"), ("weight", "<u2"), ("count", "u1"), ("kind", "u1")])
#: `size` counts its articles, and `latest` is the last one's ordinal.
#: A `parked` topic is kept in case it is reopened, and matches nothing meanwhile.
TOPIC = np.dtype(
    [
        ("norm", "<f4"),
        ("permanent", "<i2"),
        ("parked", "<i2"),
        ("latest", "<i8"),
        ("tokens", "<f4"),
        ("size", "<i4"),
        ("earliest_time", "<f8"),
        ("latest_time", "<f8"),
        ("outline", "<i8"),
    ]
)
#: `time` and `latest` are those of its latest article, and `figures` is the mean of them all.
OUTLINE = np.dtype(
    [
        ("length", "<i4"),
        ("articles", "<i4"),
        ("topics", "<i4"),
        ("figures", "<f4"),
        ("time", "<f8"),
        ("latest", "<i8"),
    ]
)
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
    #: The terms that have `holders`. Unlike `term_count`, it is the same after a restore.
    vocabulary: int
    postings: Rows
    postings_used: int
    passages: Rows
    passage_count: int
    #: Rings that hold the ordinals from `oldest` up to, but without, `next_ordinal`. Each article's
    #: slot stands apart from the rest of it, because a search reads thousands of them.
    slots: NDArray[np.int32]
    articles: Rows
    oldest: int
    next_ordinal: int
    #: The arena of their vectors, which `ring` looks after.
    kept: Rows
    kept_used: int
    #: By slot.
    topics: Rows
    profiles: list[Vector]
    #: These three are explained in `outlines`.
    outlines: Rows
    outline_terms: Vector
    anchors: NDArray[np.int32]
    #: The latest article's vector with its `places`, and what it gave to its outline. Only that
    #: article's turn reads them, so they are not stored.
    latest: Vector
    gist: Vector
    #: Scratch space, all 0 between searches. It has one more item, for the articles in no topic.
    tallies: NDArray[np.float32]
    #: Slots that are scored for every article, because the index cannot be relied on for them.
    pinned: NDArray[np.int64]
    #: The terms that are common in news in its language, ascending.
    everyday: NDArray[np.uint32]
    #: The empty vector, which all free slots share.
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
        ("vocabulary", types.int64),
        ("postings", _array(POSTING)),
        ("postings_used", types.int64),
        ("passages", _array(PASSAGE)),
        ("passage_count", types.int64),
        ("slots", types.int32[::1]),
        ("articles", _array(ARTICLE)),
        ("kept", _array(KEPT)),
        ("kept_used", types.int64),
        ("oldest", types.int64),
        ("next_ordinal", types.int64),
        ("topics", _array(TOPIC)),
        ("profiles", types.ListType(VECTOR_TYPE)),
        ("outlines", _array(OUTLINE)),
        ("outline_terms", VECTOR_TYPE),
        ("anchors", types.int32[::1]),
        ("latest", VECTOR_TYPE),
        ("gist", VECTOR_TYPE),
        ("tallies", types.float32[::1]),
        ("pinned", types.int64[::1]),
        ("everyday", types.uint32[::1]),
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
    memory.term_count = memory.postings_used = memory.passage_count = 0
    memory.vocabulary = 0
    memory.nothing = np.zeros(0, ENTRY)
    allocate_rings(memory, 1)
    memory.oldest = memory.next_ordinal = memory.kept_used = 0
    memory.kept = np.zeros(0, KEPT)
    memory.topics = np.zeros(0, TOPIC)
    memory.profiles = List.empty_list(VECTOR_TYPE)
    memory.outlines, memory.outline_terms = np.zeros(0, OUTLINE), memory.nothing
    memory.anchors = np.zeros(0, np.int32)
    memory.latest = memory.gist = memory.nothing
    memory.tallies = np.zeros(1, np.float32)
    memory.pinned = np.zeros(0, np.int64)
    memory.everyday = np.zeros(0, np.uint32)
    return memory


@kernel
def allocate_rings(memory: Memory, articles: int) -> None:
    """Give it empty rings, with room for that many articles."""
    size = 1
    while size < articles:
        size *= 2
    memory.slots, memory.articles = np.zeros(size, np.int32), np.zeros(size, ARTICLE)


@kernel
def place_of(memory: Memory, ordinal: int) -> int:
    """Where the rings keep an article."""
    return ordinal & (len(memory.slots) - 1)


@kernel
def slot_of(memory: Memory, ordinal: int) -> int:
    """The topic that an article is in. Negative if it is in none."""
    if ordinal < memory.oldest:
        return RETIRED
    return int(memory.slots[place_of(memory, ordinal)])


@kernel
def is_live(memory: Memory, ordinal: int) -> bool:
    """Whether an article is in a topic that others may join."""
    slot = slot_of(memory, ordinal)
    return slot >= 0 and not memory.topics[slot]["parked"]


@inlined
def age_of(low_bits: int, next_ordinal: int) -> int:
    """From the low 32 bits of an article's ordinal. The latest article has the age 1."""
    return (next_ordinal - int(low_bits)) & 0xFFFFFFFF


@inlined
def idle_days(topic: np.void, time: float) -> float:
    """How far `time` is from a topic's articles. A topic that a person defined is never idle."""
    if topic["permanent"]:
        return 0.0
    return max(0.0, topic["earliest_time"] - time, time - topic["latest_time"]) / DAY
