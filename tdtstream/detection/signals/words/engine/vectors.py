"""Sparse term vectors. An article's vector and a topic's profile have the same form.

Their entries are sorted by term.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.changes import PACKED
from tdtstream.jit import inlined, kernel, prefetch

#: `weight` sums unit vectors, `articles` counts who has the term, and `count` sums occurrences.
ENTRY = np.dtype(
    [
        ("term", "<u4"),
        ("weight", "<f4"),
        ("articles", "<u4"),
        ("count", "<u2"),
        ("kind", "u1"),
        ("places", "u1"),
    ]
)
#: The bits of `places`. They count only in an article that is being placed, and not in profiles.
#: `OVER_BODY` marks the title of an article that has a body, even if all of that is left out.
IN_TITLE, OPENS_TITLE, OVER_BODY, IN_BODY, IN_LEAD = 1, 2, 4, 8, 16
Vector = NDArray[np.void]

#: A profile that grows past this many terms keeps its heaviest three quarters.
MAX_PROFILE_TERMS = 1024
_ENTRIES_PER_CACHE_LINE, _ENTRIES_PREFETCHED = 64 // ENTRY.itemsize, 32


@kernel
def pack(vector: Vector) -> bytes:
    stored = np.empty(len(vector), PACKED)
    for i in range(len(vector)):
        entry, packed = vector[i], stored[i]
        packed["term"], packed["weight"] = entry["term"], entry["weight"]
        packed["count"], packed["kind"] = entry["count"], entry["kind"]
        packed["places"] = entry["places"]
    return stored.view(np.uint8).tobytes()


@kernel
def unpack(packed: bytes) -> Vector:
    stored = np.frombuffer(packed, PACKED)
    vector = np.empty(len(stored), ENTRY)
    for i in range(len(stored)):
        entry, source = vector[i], stored[i]
        entry["term"], entry["weight"], entry["articles"] = source["term"], source["weight"], 1
        entry["count"], entry["kind"] = source["count"], source["kind"]
        entry["places"] = source["places"]
    return vector


@kernel
def combine(profile: Vector, vector: Vector, sign: int) -> Vector:
    """The profile with an article added (`sign` 1) or taken out (`sign` -1)."""
    result = np.empty(len(profile) + len(vector), ENTRY)
    size = i = j = 0
    while i < len(profile) or j < len(vector):
        if j == len(vector) or (i < len(profile) and profile[i]["term"] < vector[j]["term"]):
            result[size] = profile[i]
            size += 1
            i += 1
        elif i == len(profile) or vector[j]["term"] < profile[i]["term"]:
            result[size] = vector[j]
            size += sign > 0
            j += 1
        else:
            old, change, new = profile[i], vector[j], result[size]
            new["term"], new["kind"], new["places"] = old["term"], old["kind"], 0
            new["weight"] = old["weight"] + sign * change["weight"]
            new["count"] = min(max(1, old["count"] + sign * change["count"]), 0xFFFF)
            new["articles"] = old["articles"] + sign * change["articles"]
            size += new["articles"] > 0 and new["weight"] > 0
            i += 1
            j += 1
    if size > MAX_PROFILE_TERMS:
        return heaviest(result[:size], MAX_PROFILE_TERMS * 3 // 4)
    return result[:size]


@kernel
def heaviest(vector: Vector, limit: int) -> Vector:
    """A copy with at most `limit` terms."""
    floor = weight_at_rank(vector, limit)
    ties = limit
    for i in range(len(vector)):
        ties -= vector[i]["weight"] > floor
    result = np.empty(min(limit, len(vector)), ENTRY)
    size = 0
    for i in range(len(vector)):
        weight = vector[i]["weight"]
        if weight > floor or (weight == floor and ties > 0):
            ties -= weight == floor
            result[size] = vector[i]
            size += 1
    return result


@kernel
def weight_at_rank(vector: Vector, rank: int) -> float:
    """The weight of the `rank`th heaviest term, or 0 if there are no more terms than that."""
    if len(vector) <= rank:
        return 0.0
    # Positive floats order as their bits do, so a bound can be built a bit at a time, by
    # counting. That has few branches to mispredict, and compiles far faster than a partition.
    weights = np.empty(len(vector), np.float32)
    for i in range(len(vector)):
        weights[i] = vector[i]["weight"]
    bits = weights.view(np.int32)
    found = np.int32(0)
    for bit in range(30, -1, -1):
        trial = np.int32(found | (1 << bit))
        heavier = np.int32(0)
        for i in range(len(bits)):
            heavier = np.int32(heavier + (bits[i] >= trial))
        if heavier >= rank:
            found = trial
        if heavier == rank:
            break
    lightest = np.int32(0x7FFFFFFF)
    for i in range(len(bits)):
        lightest = min(lightest, bits[i] if bits[i] >= found else np.int32(0x7FFFFFFF))
    bits[0] = lightest
    return float(weights[0])


@inlined
def expect(vector: Vector) -> None:
    """Start to fetch its first terms. The processor fetches the rest once it sees them read."""
    for i in range(0, min(len(vector), _ENTRIES_PREFETCHED), _ENTRIES_PER_CACHE_LINE):
        prefetch(vector, i)


@inlined
def totals(vector: Vector) -> tuple[float, float]:
    """Its Euclidean length, and the number of tokens in it."""
    square = tokens = 0.0
    for i in range(len(vector)):
        square += float(vector[i]["weight"]) ** 2
        tokens += vector[i]["count"]
    return math.sqrt(square), tokens


@inlined
def seek(vector: Vector, start: int, term: int) -> tuple[int, bool]:
    """Step on from `start` to where `term` belongs, and say whether it is there."""
    at = start
    while at < len(vector) and vector[np.uint64(at)]["term"] < term:
        at += 1
    return at, at < len(vector) and vector[at]["term"] == term


@inlined
def locate(vector: Vector, term: int) -> int:
    """The position of `term`, or -1."""
    low, high = 0, len(vector)
    while low < high:
        middle = (low + high) // 2
        if vector[middle]["term"] < term:
            low = middle + 1
        else:
            high = middle
    return low if low < len(vector) and vector[low]["term"] == term else -1


@kernel
def top(scores: NDArray[np.float64], limit: int) -> NDArray[np.int64]:
    """The positions of the `limit` highest positive scores, best first, earliest among equals."""
    best, positions = np.zeros(limit), np.empty(limit, np.int64)
    size = 0
    for i in range(len(scores)):
        size = insert(best, positions, size, scores[i], i)
    return positions[:size]


@inlined
def insert(
    scores: NDArray[np.float64], items: NDArray[np.int64], size: int, score: float, item: int
) -> int:
    """Offer an item to a ranking whose unused scores are 0. Returns the ranking's new size."""
    if len(scores) == 0 or not score > scores[-1]:
        return size
    place = min(size, len(scores) - 1)
    while place > 0 and scores[place - 1] < score:
        scores[place], items[place] = scores[place - 1], items[place - 1]
        place -= 1
    scores[place], items[place] = score, item
    return min(size + 1, len(scores))
