"""Remembers recent vectors, so that a reprint or a resend is not encoded again."""

import mmap
from array import array

import xxhash

_SLOTS = 1 << 16
_CHECK_BYTES = 8


class VectorMemory:
    """A table that forked processes share, in which a new vector replaces the one in its slot.

    It needs no lock. A slot is checked by a hash of its text and its vector together, so one that
    is empty, half written or another text's is just a miss.
    """

    def __init__(self, vector_bytes: int) -> None:
        self._width = _CHECK_BYTES + vector_bytes
        self._table = mmap.mmap(-1, _SLOTS * self._width)

    def get(self, tokens: tuple[int, ...]) -> bytes | None:
        key, place = self._locate(tokens)
        slot = self._table[place]
        vector = slot[_CHECK_BYTES:]
        return vector if slot.startswith(xxhash.xxh3_64_digest(key + vector)) else None

    def put(self, tokens: tuple[int, ...], vector: bytes) -> None:
        key, place = self._locate(tokens)
        self._table[place] = xxhash.xxh3_64_digest(key + vector) + vector

    def _locate(self, tokens: tuple[int, ...]) -> tuple[bytes, slice]:
        key = array("I", tokens).tobytes()
        start = xxhash.xxh3_64_intdigest(key) % _SLOTS * self._width
        return key, slice(start, start + self._width)
