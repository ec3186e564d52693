"""Proposes the few topics worth scoring, in a time that does not grow with their number."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine import index, table
from tdtstream.detection.signals.words.engine.layout import Memory, age_of, idle_days, slot_of
from tdtstream.detection.signals.words.engine.sieves import Sieve, sieve_of, sift
from tdtstream.detection.signals.words.engine.table import Rows
from tdtstream.detection.signals.words.engine.vectors import (
    Vector,
    combine,
    expect,
    insert,
    top,
    totals,
    weight_at_rank,
)
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

#: A topic that an article may belong to. `best_other` is the cosine of its closest rival, and
#: `also_rans` the mean cosine of all but the two closest. `held` is the share of the article's
#: squared weight that is on the topic's terms. *Facts* are names and numbers: `facts_held` is their
#: part of that, and `facts_of_cosine` their share of the cosine. The rules fill in `score` and `z`.
CANDIDATE = np.dtype(
    [
        ("slot", "<i8"),
        ("cosine", "<f8"),
        ("held", "<f8"),
        ("facts_held", "<f8"),
        ("facts_of_cosine", "<f8"),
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
    topics, own_slot, sieve = memory.topics, slot_of(memory, own), sieve_of(vector)
    listed, claims = np.zeros(len(slots), CANDIDATE), np.empty(len(slots))
    for slot in slots:
        expect(memory.profiles[slot])
    for i in range(len(slots)):
        candidate, topic = listed[i], topics[slots[i]]
        profile, norm = memory.profiles[slots[i]], float(topic["norm"])
        if slots[i] == own_slot:
            profile = combine(profile, vector, -1)
            norm = totals(profile)[0]
        product, held, facts_held, facts_product = _overlap(sieve, vector, profile)
        if product:
            candidate["cosine"] = product / norm
            candidate["facts_of_cosine"] = facts_product / product
        candidate["slot"], candidate["idle_days"] = slots[i], idle_days(topic, time)
        candidate["held"], candidate["facts_held"] = held, facts_held
        claims[i] = candidate["cosine"] * presence(topic, memory.next_ordinal)

    closest = top(claims, CANDIDATES)
    also_rans = 0.0
    for place in range(2, len(closest)):
        also_rans += claims[closest[place]] / (CANDIDATES - 2)
    found = np.empty(len(closest), CANDIDATE)
    for place in range(len(closest)):
        found[place] = listed[closest[place]]
        found[place]["also_rans"] = also_rans
        if len(closest) > 1:
            found[place]["best_other"] = claims[closest[0 if place else 1]]
    return found


@inlined
def _overlap(sieve: Sieve, vector: Vector, profile: Vector) -> tuple[float, float, float, float]:
    """Their dot product, the vector's squared weight on shared terms, and both for facts alone."""
    product = held = facts_held = facts_product = 0.0
    for j in range(len(profile)):
        i = sift(sieve, vector, profile[j]["term"])
        if i >= 0:
            weight, is_fact = vector[i]["weight"], vector[i]["kind"] != _WORD
            product += weight * profile[j]["weight"]
            held += weight**2
            facts_held += weight**2 * is_fact
            facts_product += weight * profile[j]["weight"] * is_fact
    return product, held, facts_held, facts_product


@inlined
def share_of_facts(vector: Vector) -> float:
    """The squared weight on names and numbers: a share for an article, whose length is 1."""
    facts = 0.0
    for i in range(len(vector)):
        facts += vector[i]["weight"] ** 2 * (vector[i]["kind"] != _WORD)
    return facts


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
    rows, room = np.empty(len(vector), np.int64), 1
    for i in range(len(vector)):
        if vector[i]["weight"] >= floor:
            rows[i] = table.find(terms, vector[i]["term"] + 1)
            room += min(terms[rows[i]]["length"], depth)
            index.expect(postings, terms[rows[i]], DEPTH)

    # This loop is the detector's tightest. It has unsigned indices, which spare a test for negative
    # ones, and no branch that depends on an article: those that do not count go to a spare tally.
    touched, size, spare = np.empty(room, np.uint32), np.uint64(0), len(tallies) - 1
    for i in range(len(vector)):
        weight = vector[i]["weight"]
        if weight < floor:
            continue
        term, wanted = terms[rows[i]], depth
        end = term["start"] + term["length"]
        for back in range(1, term["length"] + 1):
            posting = postings[np.uint64(end - back)]
            age = age_of(posting["ordinal"], next_ordinal)
            if age > span or wanted == 0:
                break
            slot = slots[np.uint64((next_ordinal - age) & (len(slots) - 1))]
            counts = (slot >= 0) & index.is_current(posting["lasting"], age, slot)
            at = np.uint64(spare + counts * (slot - spare))
            touched[size] = at
            size += np.uint64(counts & (tallies[at] == 0))
            tallies[at] += weight * np.float32(posting["weight"] + 1)
            wanted -= counts
    tallies[spare] = 0
    return touched[:size]
