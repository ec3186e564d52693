"""Python's way in to the kernels."""

from typing import NamedTuple, Self

import numpy as np

from tdtstream.detection.engine import image, keywords, passages, ranking, updates
from tdtstream.detection.engine.layout import Memory, new_memory, place_of, slot_of
from tdtstream.detection.engine.measures import MEASURES
from tdtstream.detection.engine.shortlist import shortlist
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import ENTRY, Vector
from tdtstream.detection.engine.weighting import weigh
from tdtstream.detection.engine.words import view
from tdtstream.jit import kernel
from tdtstream.records.analysed import Text


class Reading(NamedTuple):
    """An article in the light of what its stream has seen."""

    vector: Vector
    passages: bytes
    self_contained: bool
    #: The serial of the report that it copies, or -1.
    original: int


class Match(NamedTuple):
    slot: int
    score: float
    z: float
    cosine: float


class Engine:
    """The reports and topics of one language in one stream."""

    def __init__(self, memory: Memory | None = None) -> None:
        self._memory = new_memory() if memory is None else memory

    # Questions, which change nothing.

    def read(self, text: Text, replaces: int = -1) -> Reading:
        vector, keys, self_contained, original = _read(
            self._memory,
            text.terms,
            text.kinds,
            text.tokens,
            text.title_tokens,
            text.sentence_ends,
            text.sentence_hashes,
            replaces,
        )
        return Reading(vector, keys.tobytes(), self_contained, original)

    def search(self, vector: Vector, time: float, measure: str) -> list[Match]:
        """The closest live topics, best first."""
        rows = _search(self._memory, vector, time, MEASURES[measure])
        return list(map(Match._make, rows.tolist()))

    def search_again(self, serial: int, measure: str) -> list[Match]:
        """As `search`, for a report that is already in a topic. It does not vote for itself."""
        rows = _search_again(self._memory, serial, MEASURES[measure])
        return list(map(Match._make, rows.tolist()))

    def telling_terms(self, text: Text, vector: Vector, slot: int = -1) -> list[int]:
        """Positions in the text's terms of its heaviest words, or of those shared with a topic."""
        found = keywords.telling_terms(self._memory, text.terms, text.kinds, vector, slot)
        return list(found.tolist())

    def central_terms(self, slot: int, terms: bytes) -> list[int]:
        return list(keywords.central_terms(self._memory, slot, terms).tolist())

    def centrality(self, serial: int) -> float:
        return keywords.centrality(self._memory, serial)

    def slot_of(self, serial: int) -> int:
        return slot_of(self._memory, serial)

    def term_count(self) -> int:
        return _term_count(self._memory)

    # Changes.

    def open(self, slot: int, seeds: tuple[bytes, ...]) -> None:
        updates.open_topic(self._memory, slot)
        for seed in seeds:
            updates.contribute(self._memory, slot, np.frombuffer(seed, ENTRY).copy(), 1)

    def watch(self, slot: int) -> None:
        """Score this topic for every article from now on."""
        updates.watch_topic(self._memory, slot)

    def close(self, slot: int) -> None:
        updates.close_topic(self._memory, slot)

    def add(self, slot: int, vector: bytes, keys: bytes, self_contained: bool, time: float) -> int:
        return updates.add_report(self._memory, slot, vector, keys, self_contained, time)

    def move(self, serial: int, slot: int) -> None:
        updates.move_report(self._memory, serial, slot)

    def redate(self, serial: int, time: float) -> None:
        updates.redate_report(self._memory, serial, time)

    def withdraw(self, serial: int) -> None:
        updates.withdraw_report(self._memory, serial)

    def retire(self, serial: int) -> None:
        updates.retire_report(self._memory, serial)

    def calibrate(self, fit: float, joined: bool) -> None:
        ranking.calibrate(self._memory, fit, joined)

    # Storage.

    def freeze(self) -> image.FrozenMemory:
        return image.FrozenMemory(self._memory)

    @classmethod
    def thaw(cls, stored: image.Image) -> Self:
        return cls(image.thaw(stored))


@kernel
def _read(
    memory: Memory,
    terms: bytes,
    kinds: bytes,
    tokens: bytes,
    title_tokens: int,
    ends: bytes,
    hashes: bytes,
    replaces: int,
) -> tuple[Vector, np.ndarray, bool, int]:
    words = view(terms, kinds, tokens, title_tokens, ends, hashes)
    keys = passages.keys_of(words)
    original = passages.find_original(memory, words, keys)
    left_out = passages.repeated(memory, keys, replaces)
    if original >= 0:
        left_out[:] = False
    vector = weigh(memory, words, left_out)
    if len(vector) == 0:
        left_out[:] = False
        vector = weigh(memory, words, left_out)
    return vector, keys, passages.is_self_contained(words), original


@kernel
def _search(memory: Memory, vector: Vector, time: float, measure: int) -> Rows:
    return ranking.rank(memory, shortlist(memory, vector), vector, time, measure, np.int64(-1))


@kernel
def _search_again(memory: Memory, serial: int, measure: int) -> Rows:
    place = place_of(memory, serial)
    vector, time = memory.vectors[place], memory.reports[place]["time"]
    return ranking.rank(memory, shortlist(memory, vector), vector, time, measure, serial)


@kernel
def _term_count(memory: Memory) -> int:
    return memory.term_count
