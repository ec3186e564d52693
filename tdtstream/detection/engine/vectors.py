"""Sparse term vectors. An article's vector and a topic's profile have the same form.

They are sorted by term and never changed in place, so a topic of one article shares its array.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined, kernel

#: `weight` sums unit vectors, `articles` counts who has the term, and `count` sums occurrences.
ENTRY = np.dtype(
    [("term", "<u4"), ("weight", "<f4"), ("articles", "<u4"), ("count", "<u2"), ("kind", "<u2")]
)
Vector = NDArray[np.void]

#: A profile that grows past this many terms keeps its heaviest three quarters.
MAX_PROFILE_TERMS = 1024


@kernel
def unpack(packed: bytes) -> Vector:
    stored = np.frombuffer(packed, ENTRY)
    vector = np.empty(len(stored), ENTRY)
    for i in range(len(stored)):
        vector[i] = stored[i]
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
            new["term"], new["kind"] = old["term"], old["kind"]
            new["weight"] = old["weight"] + sign * change["weight"]
            new["count"] = min(max(1, old["count"] + sign * change["count"]), 0xFFFF)
            new["articles"] = old["articles"] + sign
            size += new["articles"] > 0 and new["weight"] > 0
            i += 1
            j += 1
    if size > MAX_PROFILE_TERMS:
        return heaviest(result[:size], MAX_PROFILE_TERMS * 3 // 4)
    return result[:size].copy()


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
    # Positive floats order as their bits do, so the answer can be built a bit at a time, by
    # counting. That has no branch to mispredict, and compiles far faster than a partition.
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
    bits[0] = found
    return float(weights[0])


@inlined
def totals(vector: Vector) -> tuple[float, float]:
    """Its Euclidean length, and the number of tokens in it."""
    square = tokens = 0.0
    for i in range(len(vector)):
        square += float(vector[i]["weight"]) ** 2
        tokens += vector[i]["count"]
    return math.sqrt(square), tokens


@inlined
def dot(vector: Vector, other: Vector) -> float:
    total = 0.0
    i = j = np.uint64(0)
    while i < np.uint64(len(vector)) and j < np.uint64(len(other)):
        mine, theirs = vector[i]["term"], other[j]["term"]
        if mine == theirs:
            total += vector[i]["weight"] * other[j]["weight"]
        i += np.uint64(mine <= theirs)
        j += np.uint64(theirs <= mine)
    return total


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
    best = np.empty(limit + 1, np.int64)
    size = 0
    for i in range(len(scores)):
        if scores[i] > (scores[best[limit - 1]] if size == limit else 0.0):
            place = size
            while place > 0 and scores[best[place - 1]] < scores[i]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = i
            size = min(size + 1, limit)
    return best[:size]
