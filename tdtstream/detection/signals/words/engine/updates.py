"""Everything that changes the engine's memory. Nothing here scores or decides."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import index, outlines, passages, ring, table, usual
from tdtstream.detection.signals.words.engine.layout import (
    RETIRED,
    TOPIC,
    WITHDRAWN,
    Memory,
    place_of,
    slot_of,
)
from tdtstream.detection.signals.words.engine.vectors import (
    Vector,
    combine,
    seek,
    totals,
    unpack,
)
from tdtstream.jit import kernel

#: Term counts halve after each this many articles, so the background follows the news.
HALF_LIFE = 20_000
#: A term whose count fades below this is forgotten.
FADED = 0.3


@kernel
def prime(memory: Memory, everyday: bytes) -> None:
    memory.everyday = np.frombuffer(everyday, np.uint32).copy()


@kernel
def open_topic(memory: Memory, slot: int, permanent: bool) -> None:
    while slot >= len(memory.profiles):
        memory.profiles.append(memory.nothing)
    if slot >= len(memory.topics):
        grown = np.zeros(2 * slot + 1, TOPIC)
        for i in range(len(memory.topics)):
            grown[i] = memory.topics[i]
        memory.topics, memory.tallies = grown, np.zeros(len(grown) + 1, np.float32)
    topic = memory.topics[slot]
    topic["size"], topic["latest"], topic["permanent"] = 0, -1, permanent
    topic["parked"], topic["outline"] = False, 0
    topic["earliest_time"], topic["latest_time"] = np.inf, -np.inf
    _set_profile(memory, slot, memory.nothing)


@kernel
def seed_topic(memory: Memory, slot: int, packed: bytes) -> None:
    """Add an example to a topic. It counts for the topic alone, and not for the stream."""
    _contribute(memory, slot, unpack(packed), 1)


@kernel
def _set_profile(memory: Memory, slot: int, profile: Vector) -> None:
    memory.profiles[slot] = profile
    topic = memory.topics[slot]
    topic["norm"], topic["tokens"] = totals(profile)


@kernel
def _contribute(memory: Memory, slot: int, vector: Vector, sign: int) -> None:
    topic = memory.topics[slot]
    topic["size"] += sign
    if topic["size"] == 0:
        _set_profile(memory, slot, memory.nothing)
    elif topic["size"] == 1 and sign > 0:
        _set_profile(memory, slot, vector)
    else:
        _set_profile(memory, slot, combine(memory.profiles[slot], vector, sign))


@kernel
def add_article(
    memory: Memory,
    slot: int,
    outline: int,
    packed: bytes,
    terms: bytes,
    keys: bytes,
    self_contained: bool,
    time: float,
    scored: bool,
    figures: float,
) -> int:
    """Put a new article in a topic, and in an outline unless that is 0. Returns its ordinal.

    The other arguments are the fields of `changes.Learn`.
    """
    memory.latest = unpack(packed)
    ordinal = ring.append(memory, memory.latest, slot)
    # What is added must be what the ring gives back, so that it can be taken out again exactly.
    vector, article = ring.vector_of(memory, ordinal), memory.articles[place_of(memory, ordinal)]
    article["time"], article["self_contained"] = time, self_contained
    article["tokens"] = totals(vector)[1]

    stream, topic = memory.totals[0], memory.topics[slot]
    if scored:
        usual.learn_pace(stream, topic, time)
    _count_terms(memory, vector, 1.0)
    _count_topic_terms(memory, slot, np.frombuffer(terms, np.uint32))
    index.post(memory, ordinal, vector)
    passages.record(memory, np.frombuffer(keys, np.int64), ordinal)
    if topic["latest"] >= 0 and slot_of(memory, topic["latest"]) == slot:
        partner = ring.vector_of(memory, topic["latest"])
        usual.learn_mixing(stream, memory.terms, vector, partner)
    _enter(memory, ordinal, vector, slot)
    if outline:
        outlines.extend(memory, outline, figures)
    if memory.next_ordinal % HALF_LIFE == 0:
        _fade(memory)
    return ordinal


@kernel
def move_article(memory: Memory, ordinal: int, slot: int) -> None:
    vector = ring.vector_of(memory, ordinal)
    _contribute(memory, slot_of(memory, ordinal), vector, -1)
    _enter(memory, ordinal, vector, slot)


@kernel
def redate_article(memory: Memory, ordinal: int, time: float) -> None:
    memory.articles[place_of(memory, ordinal)]["time"] = time
    topic = memory.topics[slot_of(memory, ordinal)]
    topic["latest_time"] = max(topic["latest_time"], time)


@kernel
def withdraw_article(memory: Memory, ordinal: int) -> None:
    """Undo what an article gave to its topic and to the term counts."""
    place, vector = place_of(memory, ordinal), ring.vector_of(memory, ordinal)
    _contribute(memory, memory.slots[place], vector, -1)
    halvings = memory.next_ordinal // HALF_LIFE - ordinal // HALF_LIFE
    _count_terms(memory, vector, -(0.5**halvings))
    memory.slots[place] = WITHDRAWN


@kernel
def retire_article(memory: Memory, ordinal: int) -> None:
    """Let go of an article, but leave what it gave."""
    memory.slots[place_of(memory, ordinal)] = RETIRED


@kernel
def close_topic(memory: Memory, slot: int) -> None:
    topic = memory.topics[slot]
    topic["size"], memory.profiles[slot] = 0, memory.nothing
    if len(memory.pinned):
        _set_pinned(memory, slot, False)


@kernel
def park_topic(memory: Memory, slot: int, parked: bool) -> None:
    memory.topics[slot]["parked"] = parked


@kernel
def pin_topic(memory: Memory, slot: int) -> None:
    """Score this topic for every article from now on."""
    _set_pinned(memory, slot, True)


@kernel
def _set_pinned(memory: Memory, slot: int, pin: bool) -> None:
    pinned = np.empty(len(memory.pinned) + 1, np.int64)
    size = 0
    for other in memory.pinned:
        pinned[size] = other
        size += other != slot
    pinned[size] = slot
    memory.pinned = pinned[: size + pin]


@kernel
def _enter(memory: Memory, ordinal: int, vector: Vector, slot: int) -> None:
    place = place_of(memory, ordinal)
    article, topic = memory.articles[place], memory.topics[slot]
    memory.slots[place] = slot
    _contribute(memory, slot, vector, 1)
    topic["latest"] = max(topic["latest"], ordinal)
    topic["earliest_time"] = min(topic["earliest_time"], article["time"])
    topic["latest_time"] = max(topic["latest_time"], article["time"])


@kernel
def _count_terms(memory: Memory, vector: Vector, amount: float) -> None:
    index.make_room(memory, len(vector))
    terms, stream = memory.terms, memory.totals[0]
    stream["articles"] = max(0.0, stream["articles"] + amount)
    for i in range(len(vector)):
        row, is_new = table.claim(terms, vector[i]["term"] + 1)
        memory.term_count += is_new
        term = terms[row]
        term["articles"] += amount
        term["count"] += amount * vector[i]["count"]
        stream["tokens"] += amount * vector[i]["count"]
        if term["articles"] < FADED:
            term["articles"] = term["count"] = 0


@kernel
def _count_topic_terms(memory: Memory, slot: int, listed: NDArray[np.uint32]) -> None:
    """Count a term once for each topic, so that a big story does not devalue its own words."""
    index.make_room(memory, len(listed))
    terms, profile = memory.terms, memory.profiles[slot]
    j = 0
    for term in listed:
        j, held = seek(profile, j, term)
        if not held:
            row, is_new = table.claim(terms, term + 1)
            memory.term_count += is_new
            memory.vocabulary += terms[row]["holders"] == 0
            terms[row]["holders"] += 1


@kernel
def _fade(memory: Memory) -> None:
    stream, terms = memory.totals[0], memory.terms
    stream["articles"] /= 2
    stream["tokens"] /= 2
    stream["explained"] /= 2
    stream["paired"] /= 2
    for row in range(len(terms)):
        term = terms[row]
        share = 0.5 if term["articles"] / 2 >= FADED else 0.0
        term["articles"] *= share
        term["count"] *= share
        term["holders"] /= 2
    _forget_rarer_than(memory, FADED)


@kernel
def prune(memory: Memory, keep: int) -> None:
    """Forget the rarest terms, until at most `keep` are left."""
    holders = 1.0
    while memory.vocabulary > keep:
        holders *= 2
        _forget_rarer_than(memory, holders)


@kernel
def _forget_rarer_than(memory: Memory, holders: float) -> None:
    terms, memory.vocabulary = memory.terms, 0
    for row in range(len(terms)):
        term = terms[row]
        term["holders"] *= term["holders"] >= holders
        memory.vocabulary += term["holders"] > 0
    passages.forget_stock(memory, HALF_LIFE)
