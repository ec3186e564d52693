"""Finds the terms that two vectors share.

They share few, and a *sieve* of one passes over the other's rest far faster than a merge does.
"""

import numpy as np
from numpy.typing import NDArray

from tdtstream.detection.signals.words.engine.vectors import Vector, seek
from tdtstream.jit import inlined, kernel

#: A cell for each value of a term's highest bits. It holds 1 more than the position of the first
#: such term in the vector, or 0 if there is none.
Sieve = NDArray[np.uint16]
_BITS = 11


@kernel
def sieve_of(vector: Vector) -> Sieve:
    """An index of a vector for `sift`."""
    sieve = np.zeros(1 << _BITS, np.uint16)
    for i in range(len(vector), 0, -1):
        sieve[vector[i - 1]["term"] >> (32 - _BITS)] = i
    return sieve


@inlined
def sift(sieve: Sieve, vector: Vector, term: int) -> int:
    """The position of `term` in the vector, or -1."""
    first = sieve[term >> (32 - _BITS)]
    if first == 0:
        return -1
    at, is_there = seek(vector, first - 1, term)
    return at if is_there else -1


@kernel
def dot(vector: Vector, other: Vector) -> float:
    """It is quickest with the shorter one first."""
    return sifted_dot(sieve_of(vector), vector, other)


@inlined
def sifted_dot(sieve: Sieve, vector: Vector, other: Vector) -> float:
    total = 0.0
    for j in range(len(other)):
        i = sift(sieve, vector, other[j]["term"])
        if i >= 0:
            total += vector[i]["weight"] * other[j]["weight"]
    return total


@kernel
def weights_in(profile: Vector, vector: Vector) -> NDArray[np.float32]:
    """For each of a vector's terms, its weight in a profile, or 0."""
    sieve, weights = sieve_of(vector), np.zeros(len(vector), np.float32)
    for j in range(len(profile)):
        i = sift(sieve, vector, profile[j]["term"])
        if i >= 0:
            weights[i] = profile[j]["weight"]
    return weights
