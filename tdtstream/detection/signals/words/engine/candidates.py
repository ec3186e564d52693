"""Proposes the few topics worth scoring, in a time that does not grow with their number."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import index, table
from tdtstream.detection.signals.words.engine.layout import Memory, idle_days, slot_of
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import (
    Vector,
    combine,
    cosines,
    dot,
    insert,
    seek,
    top,
    totals,
    weight_at_rank,
)
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

#: A topic that an article may belong to. `best_other` is the cosine of its closest rival, and
#: `also_rans` the mean cosine of all but the two closest. The rules fill in `score` and `z`.
CANDIDATE = np.dtype(
    [
        ("slot", "<i8"),
        ("cosine", "<f8"),
        ("best_other", "<f8"),
        ("also_rans", "<f8"),
        ("idle_days", "<f8"),
        ("score", "<f8"),
        ("z", "<f8"),
    ]
)
#: The most topics that are proposed.
CANDIDATES = 8

#: The article's heaviest terms are looked up, and the latest postings of each are read.
QUERY_TERMS = 48
DEPTH = 32
SHORTLIST = 12
#: Only part of a large topic is within `DEPTH`, so its whole norm would understate its score.
MAX_NORM = DEPTH / 4
#: A topic whose latest article is further back than this many is less of a candidate and a rival.
#: Otherwise every decision would depend on how many old topics happen to be live.
RECENT = 1000

_WORD = int(TermKind.WORD)


@kernel
def propose(
    memory: Memory, slots: NDArray[np.int64], vector: Vector, time: float, own: int
) -> Rows:
    """The closest of `slots`, closest first. The article `own`, unless -1, has no say."""
    topics, own_slot = memory.topics, slot_of(memory, own)
    similarities = cosines(vector, memory.profiles, topics, slots)
    claims = np.empty(len(slots))
    for i, slot in enumerate(slots):
        if slot == own_slot:
            without = combine(memory.profiles[slot], vector, -1)
            similarities[i] = dot(vector, without) / totals(without)[0] if len(without) else 0.0
        claims[i] = similarities[i] * presence(topics[slot], memory.next_ordinal)

    closest = top(claims, CANDIDATES)
    also_rans = 0.0
    for i in closest[2:]:
        also_rans += claims[i] / (CANDIDATES - 2)
    found = np.zeros(len(closest), CANDIDATE)
    for place, i in enumerate(closest):
        candidate = found[place]
        candidate["slot"], candidate["cosine"] = slots[i], similarities[i]
        candidate["idle_days"] = idle_days(topics[slots[i]], time)
        candidate["also_rans"] = also_rans
        if len(closest) > 1:
            candidate["best_other"] = claims[closest[0 if place else 1]]
    return found


class Facts(NamedTuple):
    """How an article's names and numbers compare with a topic's. Each is a share, from 0 to 1."""

    #: Of the article's squared weight: its facts, its terms in the topic, and its facts there.
    facts: float
    held: float
    facts_held: float
    #: The part of their cosine that comes from facts.
    of_cosine: float


@inlined
def compare_facts(vector: Vector, profile: Vector) -> Facts:
    facts = facts_held = held = product = facts_product = 0.0
    j = 0
    for i in range(len(vector)):
        j, shared = seek(profile, j, vector[i]["term"])
        weight, is_fact = vector[i]["weight"], vector[i]["kind"] != _WORD
        facts += weight**2 * is_fact
        if shared:
            held += weight**2
            facts_held += weight**2 * is_fact
            product += weight * profile[j]["weight"]
            facts_product += weight * profile[j]["weight"] * is_fact
    return Facts(facts, held, facts_held, facts_product / product)


@inlined
def presence(topic: np.void, next_ordinal: int) -> float:
    """What a topic's cosine is multiplied by when topics are compared."""
    if topic["parked"]:
        return 0.0
    distance = next_ordinal - topic["latest"]
    return 1.0 if distance <= RECENT or topic["permanent"] else math.sqrt(RECENT / distance)


@kernel
def shortlist(memory: Memory, vector: Vector) -> NDArray[np.int64]:
    """The slots with the highest estimated cosines, and the pinned ones."""
    topics, tallies, pinned = memory.topics, memory.tallies, memory.pinned
    touched = _tally(memory, vector)
    for slot in pinned:
        tallies[slot] = 0
    slots, estimates = np.empty(SHORTLIST + len(pinned), np.int64), np.zeros(SHORTLIST)
    size, least, next_ordinal = 0, 0.0, memory.next_ordinal
    for slot in touched:
        tally, tallies[slot] = tallies[slot], 0
        # No estimate is above its tally, so most topics need not be looked at.
        if tally > least:
            topic = topics[slot]
            estimate = presence(topic, next_ordinal) * tally / min(topic["norm"], MAX_NORM)
            size = insert(estimates, slots, size, estimate, slot)
            least = estimates[-1]
    for i, slot in enumerate(pinned):
        slots[size + i] = slot
    return slots[: size + len(pinned)]


@kernel
def _tally(memory: Memory, vector: Vector) -> NDArray[np.uint32]:
    """Add up the article's products with recent articles, by topic. Returns the slots touched."""
    terms, postings, slots, tallies = memory.terms, memory.postings, memory.slots, memory.tallies
    next_ordinal, span = memory.next_ordinal, memory.next_ordinal - memory.oldest
    floor = weight_at_rank(vector, QUERY_TERMS)
    depth = DEPTH * QUERY_TERMS // min(max(len(vector), 1), QUERY_TERMS)
    room = 1
    for entry in vector:
        if entry["weight"] >= floor:
            term = terms[table.find(terms, entry["term"] + 1)]
            room += min(term["length"], depth)
            index.expect(postings, term, DEPTH)

    # This loop is the detector's tightest. It has unsigned indices, which spare a test for negative
    # ones, and no branch that depends on an article: those that do not count go to a spare tally.
    touched, size, spare = np.empty(room, np.uint32), np.uint64(0), len(tallies) - 1
    for entry in vector:
        if entry["weight"] < floor:
            continue
        term, wanted = terms[table.find(terms, entry["term"] + 1)], depth
        end = term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[np.uint64(end - back)]
            age = index.age_of(posting, next_ordinal)
            if age > span or wanted == 0:
                break
            slot = slots[np.uint64((next_ordinal - age) & (len(slots) - 1))]
            counts = (slot >= 0) & index.is_current(posting["lasting"], age, slot)
            at = np.uint64(spare + counts * (slot - spare))
            touched[size] = at
            size += np.uint64(counts & (tallies[at] == 0))
            tallies[at] += entry["weight"] * np.float32(posting["weight"] + 1)
            wanted -= counts
    tallies[spare] = 0
    return touched[:size]
