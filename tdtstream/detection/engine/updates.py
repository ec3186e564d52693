"""Everything that changes the engine's memory. Nothing here scores or decides."""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.engine import families, index, measures, passages, rule, table
from tdtstream.detection.engine.layout import (
    RESERVOIR,
    RETIRED,
    TOPIC,
    WITHDRAWN,
    Memory,
    allocate_rings,
    place_of,
    slot_of,
)
from tdtstream.detection.engine.vectors import (
    Vector,
    combine,
    seek,
    totals,
    unpack,
    weight_at_rank,
)
from tdtstream.jit import kernel

#: Term counts halve after each this many reports, so the background follows the news.
HALF_LIFE = 20_000
#: A term whose count fades below this is forgotten.
FADED = 0.3


@kernel
def open_topic(memory: Memory, slot: int, permanent: bool, family: int) -> None:
    while slot >= len(memory.profiles):
        memory.profiles.append(memory.nothing)
    if slot >= len(memory.topics):
        grown = np.zeros(2 * slot + 1, TOPIC)
        for i in range(len(memory.topics)):
            grown[i] = memory.topics[i]
        memory.topics, memory.tallies = grown, np.zeros(len(grown) + 1, np.float32)
    topic = memory.topics[slot]
    topic["size"], topic["latest"], topic["permanent"] = 0, -1, permanent
    topic["family"] = family
    topic["earliest_time"], topic["latest_time"] = np.inf, -np.inf
    _set_profile(memory, slot, memory.nothing)


@kernel
def seed_topic(memory: Memory, slot: int, packed: bytes) -> None:
    """Add an example, which is no report, to a topic."""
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
    families.resize(memory, topic["family"], sign)
    if topic["size"] == 0:
        _set_profile(memory, slot, memory.nothing)
    elif topic["size"] == 1 and sign > 0:
        _set_profile(memory, slot, vector)
    else:
        _set_profile(memory, slot, combine(memory.profiles[slot], vector, sign))


@kernel
def add_report(
    memory: Memory,
    slot: int,
    packed: bytes,
    terms: bytes,
    keys: bytes,
    self_contained: bool,
    time: float,
    scored: bool,
) -> int:
    """Put a new report in a topic, and return its serial.

    `terms` are all that it has, in its vector or not, and `keys` name its passages. The default
    measure calibrates itself by the reports that were `scored`.
    """
    serial, vector = memory.next_serial, unpack(packed)
    _advance_ring(memory)
    memory.vectors[place_of(memory, serial)] = vector
    report = memory.reports[place_of(memory, serial)]
    report["time"], report["self_contained"] = time, self_contained
    report["floor"] = weight_at_rank(vector, index.LASTING_TERMS)
    report["tokens"] = totals(vector)[1]
    memory.slots[place_of(memory, serial)] = slot

    stream, topic = memory.totals[0], memory.topics[slot]
    if scored:
        rule.calibrate(stream, topic, time)
    _count_terms(memory, vector, 1.0)
    _count_topic_terms(memory, slot, np.frombuffer(terms, np.uint32))
    index.post(memory, serial)
    passages.record(memory, np.frombuffer(keys, np.int64), serial)
    if topic["latest"] >= 0 and slot_of(memory, topic["latest"]) == slot:
        partner = memory.vectors[place_of(memory, topic["latest"])]
        measures.learn_mixing(stream, memory.terms, vector, partner)
    _enter(memory, serial, slot)
    if memory.next_serial % HALF_LIFE == 0:
        _fade(memory)
    return serial


@kernel
def move_report(memory: Memory, serial: int, slot: int) -> None:
    place = place_of(memory, serial)
    _contribute(memory, memory.slots[place], memory.vectors[place], -1)
    _enter(memory, serial, slot)


@kernel
def redate_report(memory: Memory, serial: int, time: float) -> None:
    memory.reports[place_of(memory, serial)]["time"] = time
    topic = memory.topics[slot_of(memory, serial)]
    topic["latest_time"] = max(topic["latest_time"], time)


@kernel
def withdraw_report(memory: Memory, serial: int) -> None:
    """Undo what a report gave to its topic and to the term counts."""
    place = place_of(memory, serial)
    vector = memory.vectors[place]
    _contribute(memory, memory.slots[place], vector, -1)
    halvings = memory.next_serial // HALF_LIFE - serial // HALF_LIFE
    _count_terms(memory, vector, -(0.5**halvings))
    memory.slots[place] = WITHDRAWN
    memory.vectors[place] = memory.nothing


@kernel
def retire_report(memory: Memory, serial: int) -> None:
    """Let go of a report, but leave what it gave."""
    place = place_of(memory, serial)
    memory.slots[place] = RETIRED
    if memory.next_serial - serial > RESERVOIR:
        memory.vectors[place] = memory.nothing


@kernel
def close_topic(memory: Memory, slot: int) -> None:
    topic = memory.topics[slot]
    families.resize(memory, topic["family"], -topic["size"])
    topic["size"], memory.profiles[slot] = 0, memory.nothing
    if len(memory.watched):
        _set_watch(memory, slot, False)


@kernel
def watch_topic(memory: Memory, slot: int) -> None:
    """Score this topic for every article from now on."""
    _set_watch(memory, slot, True)


@kernel
def _set_watch(memory: Memory, slot: int, watch: bool) -> None:
    watched = np.empty(len(memory.watched) + 1, np.int64)
    size = 0
    for other in memory.watched:
        watched[size] = other
        size += other != slot
    watched[size] = slot
    memory.watched = watched[: size + watch]


@kernel
def _enter(memory: Memory, serial: int, slot: int) -> None:
    place = place_of(memory, serial)
    report, topic = memory.reports[place], memory.topics[slot]
    memory.slots[place] = slot
    _contribute(memory, slot, memory.vectors[place], 1)
    topic["latest"] = max(topic["latest"], serial)
    topic["earliest_time"] = min(topic["earliest_time"], report["time"])
    topic["latest_time"] = max(topic["latest_time"], report["time"])


@kernel
def _advance_ring(memory: Memory) -> None:
    """Make a place for the next serial, and release the report that leaves the reservoir."""
    leaving = memory.next_serial - RESERVOIR
    if leaving >= memory.oldest and slot_of(memory, leaving) < 0:
        memory.vectors[place_of(memory, leaving)] = memory.nothing
    while memory.oldest <= leaving and slot_of(memory, memory.oldest) < 0:
        memory.oldest += 1
    if memory.next_serial - memory.oldest == len(memory.reports):
        slots, reports, vectors = memory.slots, memory.reports, memory.vectors
        allocate_rings(memory, len(slots) + 1)
        for serial in range(memory.oldest, memory.next_serial):
            old, new = serial & (len(slots) - 1), place_of(memory, serial)
            memory.slots[new], memory.reports[new] = slots[old], reports[old]
            memory.vectors[new] = vectors[old]
    memory.next_serial += 1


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
        term["holders"] *= 0.5 if term["holders"] / 2 >= FADED else 0.0
    passages.drop_stale(memory, HALF_LIFE)
    memory.passages, memory.passage_count = table.build(memory.passages, 0)
