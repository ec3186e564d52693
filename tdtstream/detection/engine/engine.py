"""Python's way in to the kernels."""

from array import array
from collections.abc import Sequence
from itertools import starmap
from typing import Any, Self

import numpy as np
from msgspec import Struct

from tdtstream.detection.engine import (
    image,
    keywords,
    passages,
    ranking,
    roundups,
    rule,
    structure,
    updates,
)
from tdtstream.detection.engine.layout import Memory, new_memory, place_of, slot_of
from tdtstream.detection.engine.measures import MEASURES
from tdtstream.detection.engine.shortlist import shortlist
from tdtstream.detection.engine.table import Rows
from tdtstream.detection.engine.vectors import ENTRY, unpack
from tdtstream.detection.engine.weighting import weigh
from tdtstream.detection.engine.words import view
from tdtstream.jit import kernel
from tdtstream.records.analysed import Text

#: The most terms in a vector. The default needs only the heaviest, the paper's measures all.
DEFAULT_TERMS, PAPER_TERMS = 64, 512

# A numpy integer, so that numba does not compile a second `rank` for the literal.
_NO_REPORT: Any = np.int64(-1)


class Scoring(Struct, frozen=True):
    measure: int
    max_terms: int
    bias: float
    #: Scores under this need not be exact.
    floor: float
    #: Whether a topic may grow without its size counting against it.
    spans_events: bool

    @classmethod
    def of(cls, measure: str, bias: float, floor: float, spans_events: bool = False) -> Self:
        max_terms = DEFAULT_TERMS if measure == "default" else PAPER_TERMS
        return cls(MEASURES[measure], max_terms, bias, floor, spans_events)


class Reading(Struct, gc=False):
    """An article in the light of what its stream has seen."""

    vector: bytes
    passages: bytes
    self_contained: bool
    #: The serial of the report that it copies, or -1.
    original: int
    #: Its heaviest terms as uint32, and their words in UTF-8, one to a line.
    key_terms: bytes
    key_words: bytes


class Match(Struct, gc=False):
    slot: int
    score: float
    z: float
    cosine: float
    idle_days: float


class Part(Struct, gc=False):
    """The sentences of an article that are about one story."""

    vector: bytes
    #: PDMM's γ: about how many of the article's tokens the story explains.
    weight: float


class Engine:
    """The reports and topics of one language in one stream."""

    def __init__(self, memory: Memory | None = None) -> None:
        self._memory = new_memory() if memory is None else memory

    # Questions, which change nothing.

    def read(self, text: Text, scoring: Scoring, replaces: int | None = None) -> Reading:
        return Reading(
            *_read(
                self._memory,
                text.terms,
                text.kinds,
                text.spellings.encode(),
                text.tokens,
                text.title_tokens,
                text.sentence_ends,
                text.sentence_hashes,
                -1 if replaces is None else replaces,
                scoring.max_terms,
            )
        )

    def search(self, vector: bytes, time: float, scoring: Scoring) -> list[Match]:
        """The closest live topics, best first."""
        rows = _search(
            self._memory,
            vector,
            time,
            scoring.measure,
            scoring.bias,
            scoring.spans_events,
            scoring.floor,
        )
        return list(starmap(Match, rows.tolist()))

    def search_again(self, serial: int, scoring: Scoring) -> list[Match]:
        """As `search`, for a report that is already in a topic. It does not vote for itself."""
        rows = _search_again(
            self._memory, serial, scoring.measure, scoring.bias, scoring.spans_events, scoring.floor
        )
        return list(starmap(Match, rows.tolist()))

    def parts(self, text: Text, reading: Reading, matches: Sequence[Match]) -> list[Part]:
        """For a possible roundup, its sentences grouped by story. Otherwise nothing."""
        slots = array("q", [each.slot for each in matches if each.cosine > roundups.SECOND_COSINE])
        parts = _parts(
            self._memory,
            text.terms,
            text.kinds,
            text.tokens,
            text.title_tokens,
            text.sentence_ends,
            text.sentence_hashes,
            reading.vector,
            reading.passages,
            slots.tobytes(),
        )
        return list(starmap(Part, parts)) if parts else []

    def shared_words(self, text: Text, vector: bytes, slot: int) -> list[str]:
        return to_words(_shared(self._memory, text.terms, text.spellings.encode(), vector, slot))

    def central_words(self, slot: int, terms: bytes, words: bytes) -> list[str]:
        return to_words(keywords.central(self._memory, slot, terms, words)[1])

    def centrality(self, serial: int) -> float:
        return structure.centrality(self._memory, serial)

    def topic_cosine(self, slot: int, other: int) -> float:
        return structure.topic_cosine(self._memory, slot, other)

    def is_one_story(self, serial: int, other: int, spans_events: bool) -> bool:
        """Whether a report's topic, leaving the report out, is the same story as another."""
        return structure.is_one_story(self._memory, serial, other, spans_events)

    def breakaway(self, slot: int, serials: list[int]) -> list[int]:
        """Those of a topic's reports that are another story, if any are."""
        found = structure.breakaway(self._memory, slot, np.array(serials, np.int64))
        return [serials[i] for i in found]

    def slot_of(self, serial: int) -> int:
        return slot_of(self._memory, serial)

    def usual_idle_days(self) -> float:
        return rule.usual(self._memory)[1]

    def term_count(self) -> int:
        return _term_count(self._memory)

    # Changes.

    def open(self, slot: int, permanent: bool) -> None:
        updates.open_topic(self._memory, slot, permanent)

    def seed(self, slot: int, vector: bytes) -> None:
        """Add an example, which is no report, to a topic."""
        updates.seed_topic(self._memory, slot, vector)

    def watch(self, slot: int) -> None:
        """Score this topic for every article from now on."""
        updates.watch_topic(self._memory, slot)

    def close(self, slot: int) -> None:
        updates.close_topic(self._memory, slot)

    def add(
        self, slot: int, vector: bytes, terms: bytes, keys: bytes, self_contained: bool, time: float
    ) -> int:
        return updates.add_report(self._memory, slot, vector, terms, keys, self_contained, time)

    def move(self, serial: int, slot: int) -> None:
        updates.move_report(self._memory, serial, slot)

    def redate(self, serial: int, time: float) -> None:
        updates.redate_report(self._memory, serial, time)

    def withdraw(self, serial: int) -> None:
        updates.withdraw_report(self._memory, serial)

    def retire(self, serial: int) -> None:
        updates.retire_report(self._memory, serial)

    def calibrate(self, idle_days: float | None) -> None:
        rule.calibrate(self._memory, idle_days is not None, idle_days or 0.0)

    # Storage.

    def freeze(self) -> image.FrozenMemory:
        return image.FrozenMemory(self._memory)

    @classmethod
    def thaw(cls, stored: image.Image) -> Self:
        return cls(image.thaw(stored))


def to_words(lines: bytes) -> list[str]:
    return lines.decode().split("\n") if lines else []


@kernel
def _read(
    memory: Memory,
    terms: bytes,
    kinds: bytes,
    spellings: bytes,
    tokens: bytes,
    title_tokens: int,
    ends: bytes,
    hashes: bytes,
    replaces: int,
    limit: int,
) -> tuple[bytes, bytes, bool, int, bytes, bytes]:
    words = view(terms, kinds, tokens, title_tokens, ends, hashes)
    keys = passages.keys_of(words)
    original = passages.find_original(memory, words, keys)
    left_out = passages.repeated(memory, keys, replaces)
    is_copy = original >= 0 and original != replaces
    vector = memory.nothing if is_copy else weigh(memory, words, left_out, limit)
    if len(vector) == 0:
        left_out[:] = False
        vector = weigh(memory, words, left_out, limit)
    key_terms, key_words = keywords.telling(terms, spellings, vector, memory.nothing)
    self_contained = passages.is_self_contained(words)
    packed = vector.view(np.uint8).tobytes()
    return packed, keys.tobytes(), self_contained, original, key_terms, key_words


@kernel
def _search(
    memory: Memory,
    packed: bytes,
    time: float,
    measure: int,
    bias: float,
    spans_events: bool,
    floor: float,
) -> Rows:
    vector = unpack(packed)
    slots = shortlist(memory, vector)
    return ranking.rank(memory, slots, vector, time, _NO_REPORT, measure, bias, spans_events, floor)


@kernel
def _search_again(
    memory: Memory, serial: int, measure: int, bias: float, spans_events: bool, floor: float
) -> Rows:
    place = place_of(memory, serial)
    vector, time = memory.vectors[place], memory.reports[place]["time"]
    slots = shortlist(memory, vector)
    return ranking.rank(memory, slots, vector, time, serial, measure, bias, spans_events, floor)


@kernel
def _parts(
    memory: Memory,
    terms: bytes,
    kinds: bytes,
    tokens: bytes,
    title_tokens: int,
    ends: bytes,
    hashes: bytes,
    packed: bytes,
    keys: bytes,
    slots: bytes,
) -> list[tuple[bytes, float]] | None:
    words = view(terms, kinds, tokens, title_tokens, ends, hashes)
    vector, nearby = np.frombuffer(packed, ENTRY), np.frombuffer(slots, np.int64)
    if roundups.may_be_roundup(memory, words, vector, np.frombuffer(keys, np.int64), nearby):
        return roundups.divide(memory, words, DEFAULT_TERMS)
    return None


@kernel
def _shared(memory: Memory, terms: bytes, spellings: bytes, packed: bytes, slot: int) -> bytes:
    return keywords.telling(terms, spellings, unpack(packed), memory.profiles[slot])[1]


@kernel
def _term_count(memory: Memory) -> int:
    return memory.term_count
