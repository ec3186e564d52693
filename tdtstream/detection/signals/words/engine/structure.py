"""How articles and topics lie to each other, and whether two groups are one story or two."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine.candidates import share_of_facts
from tdtstream.detection.signals.words.engine.layout import Memory, place_of
from tdtstream.detection.signals.words.engine.ring import vector_of
from tdtstream.detection.signals.words.engine.sieves import dot, sieve_of, sift, sifted_dot
from tdtstream.detection.signals.words.engine.vectors import ENTRY, Vector, locate, totals
from tdtstream.jit import inlined, kernel
from tdtstream.records.analysed import TermKind

#: A term is a group's own if more than the first share of its articles have it, and at most the
#: second share of the other group's.
TYPICAL, RARE = 0.5, 0.1
#: Two groups are two stories if both have this many terms of their own.
DISTINCT = 2.5
#: The parts of a split have at least this many articles.
MIN_PART = 3
#: Across the parts, articles are at most this much alike, relative to within them.
SPLIT_LIKENESS = 0.7
_ITERATIONS = 25
_WORD = int(TermKind.WORD)

#: The article, place in the profile and weight of each shared term, and each article's own square.
_Links = tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64], NDArray[np.float64]]


@kernel
def centralities(memory: Memory, slot: int, packed: bytes) -> list[float]:
    """A topic's cosine with each of its articles, given as int64 ordinals. For -1 it is 0."""
    profile, norm = memory.profiles[slot], float(memory.topics[slot]["norm"])
    sieve = sieve_of(profile)
    return [
        sifted_dot(sieve, profile, vector_of(memory, ordinal)) / norm if ordinal >= 0 else 0.0
        for ordinal in np.frombuffer(packed, np.int64)
    ]


@kernel
def topic_cosine(memory: Memory, slot: int, other: int) -> float:
    norms = float(memory.topics[slot]["norm"] * memory.topics[other]["norm"])
    return dot(memory.profiles[slot], memory.profiles[other]) / norms if norms else 0.0


@kernel
def compare(memory: Memory, slot: int, other: int, newcomer: Vector) -> tuple[float, float, float]:
    """The cosine of two topics: in all, without a `newcomer` to the first, and of facts alone."""
    profile, other_profile = memory.profiles[slot], memory.profiles[other]
    product = facts_product = 0.0
    sieve = sieve_of(profile)
    for j in range(len(other_profile)):
        weight = other_profile[j]["weight"]
        i = sift(sieve, profile, other_profile[j]["term"])
        if i >= 0:
            product += profile[i]["weight"] * weight
            facts_product += (profile[i]["kind"] != _WORD) * profile[i]["weight"] * weight
    norm, other_norm = float(memory.topics[slot]["norm"]), float(memory.topics[other]["norm"])
    facts_norms = math.sqrt(share_of_facts(profile) * share_of_facts(other_profile))
    # The newcomer is a unit vector.
    norm_before = math.sqrt(max(norm**2 - 2 * dot(newcomer, profile) + 1, 1.0))
    return (
        product / (norm * other_norm),
        max(product - dot(newcomer, other_profile), 0.0) / (norm_before * other_norm),
        min(facts_product / (facts_norms + 1e-9), 1.0),
    )


@kernel
def distinctness(memory: Memory, slot: int, other: int) -> float:
    """How many terms of its own the topic with fewer of them has."""
    size, other_size = memory.topics[slot]["size"], memory.topics[other]["size"]
    return _distinctness(memory.profiles[slot], size, memory.profiles[other], other_size)


@kernel
def breakaway(memory: Memory, slot: int, packed: bytes) -> NDArray[np.int64]:
    """Of a topic's articles, given as int64 ordinals, a minority that is another story, or none."""
    ordinals = np.frombuffer(packed, np.int64)
    leaning = _leaning(memory, memory.profiles[slot], ordinals)
    positives = 0
    for value in leaning:
        positives += value > 0
    size = min(positives, len(ordinals) - positives)
    minority, rest = np.empty(size, np.int64), len(ordinals) - size
    if size < MIN_PART:
        return minority[:0]

    leaves, found = np.empty(len(ordinals), np.bool_), 0
    for i in range(len(ordinals)):
        leaves[i] = (leaning[i] > 0) == (positives == size)
        if leaves[i]:
            minority[found] = ordinals[i]
            found += 1
    part, whole = _divide(memory, memory.profiles[slot], ordinals, leaves)
    within = _mean_cosine(part, size) * _mean_cosine(whole, rest)
    apart = dot(part, whole) / (size * rest) < SPLIT_LIKENESS * math.sqrt(within)
    return (
        minority if apart and _distinctness(part, size, whole, rest) >= DISTINCT else minority[:0]
    )


@kernel
def _divide(
    memory: Memory, profile: Vector, ordinals: NDArray[np.int64], leaves: NDArray[np.bool_]
) -> tuple[Vector, Vector]:
    """The profiles of the articles that would leave and of the rest, over the topic's terms."""
    part, rest = np.zeros(len(profile), ENTRY), np.zeros(len(profile), ENTRY)
    sieve = sieve_of(profile)
    for at in range(len(profile)):
        part[at]["term"] = rest[at]["term"] = profile[at]["term"]
    for i in range(len(ordinals)):
        side = part if leaves[i] else rest
        for entry in vector_of(memory, ordinals[i]):
            at = sift(sieve, profile, entry["term"])
            if at >= 0:
                side[at]["weight"] += entry["weight"]
                side[at]["articles"] += 1
    return part, rest


@kernel
def _mean_cosine(profile: Vector, size: int) -> float:
    return max(totals(profile)[0] ** 2 - size, 0.0) / (size * (size - 1))


@kernel
def _distinctness(profile: Vector, size: int, other: Vector, other_size: int) -> float:
    return min(
        _own_terms(profile, size, other, other_size), _own_terms(other, other_size, profile, size)
    )


@inlined
def _own_terms(profile: Vector, size: int, other: Vector, other_size: int) -> float:
    total = 0.0
    for i in range(len(profile)):
        if profile[i]["articles"] > TYPICAL * size:
            at = locate(other, profile[i]["term"])
            if at < 0 or other[at]["articles"] <= RARE * other_size:
                total += profile[i]["articles"] / size
    return total


@kernel
def _leaning(memory: Memory, profile: Vector, ordinals: NDArray[np.int64]) -> NDArray[np.float64]:
    """The leading eigenvector of the modularity matrix of the articles' cosines.

    The cosines are never formed: multiplying through the shared terms takes linear time.
    """
    count = len(ordinals)
    links = _links(memory, profile, ordinals)
    degrees = _times_cosines(links, len(profile), np.ones(count))
    total, outlier = 1e-12, 0
    for i in range(count):
        total += degrees[i]
        if degrees[i] < degrees[outlier]:
            outlier = i
    leaning = np.zeros(count)
    leaning[outlier] = 1.0
    for _ in range(_ITERATIONS):
        product = _times_cosines(links, len(profile), leaning)
        expected, largest = 0.0, 1e-12
        for i in range(count):
            expected += degrees[i] * leaning[i] / total
        for i in range(count):
            # The shift makes the most positive eigenvalue the largest in size too.
            leaning[i] = product[i] - expected * degrees[i] + 0.5 * leaning[i]
            largest = max(largest, abs(leaning[i]))
        for i in range(count):
            leaning[i] /= largest
    return leaning


@kernel
def _links(memory: Memory, profile: Vector, ordinals: NDArray[np.int64]) -> _Links:
    room = 0
    for ordinal in ordinals:
        room += memory.articles[place_of(memory, ordinal)]["length"]
    rows, columns, weights = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room)
    selves = np.zeros(len(ordinals))
    used, sieve = 0, sieve_of(profile)
    for i in range(len(ordinals)):
        for entry in vector_of(memory, ordinals[i]):
            at = sift(sieve, profile, entry["term"])
            if at >= 0 and profile[at]["articles"] > 1:
                rows[used], columns[used], weights[used] = i, at, entry["weight"]
                selves[i] += entry["weight"] ** 2
                used += 1
    return (rows[:used], columns[:used], weights[:used], selves)


@kernel
def _times_cosines(
    links: _Links,
    terms: int,
    values: NDArray[np.float64],
) -> NDArray[np.float64]:
    rows, columns, weights, selves = links
    by_term, result = np.zeros(terms), np.empty(len(values))
    for i in range(len(rows)):
        by_term[columns[i]] += weights[i] * values[rows[i]]
    for i in range(len(values)):
        result[i] = -selves[i] * values[i]
    for i in range(len(rows)):
        result[rows[i]] += weights[i] * by_term[columns[i]]
    return result
