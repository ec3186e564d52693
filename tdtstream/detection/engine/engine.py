"""Python's way in to the kernels."""

from array import array
from itertools import starmap
from typing import Self

import numpy as np
from msgspec import Struct

from tdtstream.detection.engine import families, image, keywords, questions, structure, updates
from tdtstream.detection.engine.layout import Memory, new_memory, slot_of
from tdtstream.detection.engine.ranking import MATCH, NO_REPORT, Scoring
from tdtstream.jit import bind
from tdtstream.records.analysed import Text


class Reading(Struct, gc=False):
    """An article in the light of what its stream has seen."""

    time: float
    vector: bytes
    passages: bytes
    self_contained: bool
    #: Its heaviest terms as uint32, and their words in UTF-8, one to a line.
    key_terms: bytes
    key_words: bytes
    #: The serial of the report that it copies, or -1. A copy is not scored.
    original: int
    #: The closest topics, as rows of `ranking.MATCH`, and the best of their scores.
    nearby: bytes
    score: float
    #: The slots of those that the article fits, best first.
    fits: list[int]
    may_be_roundup: bool


class Match(Struct, gc=False):
    slot: int
    score: float
    z: float = 0.0


class Story(Struct, gc=False):
    """A topic that one part of a roundup is about."""

    slot: int
    score: float
    #: PDMM's γ: about how many of the article's tokens the story explains.
    weight: float


class Engine:
    """The reports and topics of one language in one stream.

    Making the first one loads every kernel, so that no rare event stalls a running stream.
    """

    def __init__(self, memory: Memory | None = None) -> None:
        self._memory = memory = new_memory() if memory is None else memory

        self._read = bind(questions.read, memory)
        self._search = bind(questions.search, memory)
        self._stories = bind(questions.stories, memory)
        self._shared_words = bind(questions.shared_words, memory)
        self._central_words = bind(keywords.central, memory)
        self._breakaway = bind(structure.breakaway, memory)
        self.centrality = bind(structure.centrality, memory)
        self.is_one_story = bind(structure.is_one_story, memory)
        self.closest_relative = bind(families.closest_relative, memory)
        self.slot_of = bind(slot_of, memory)
        self.term_count = bind(questions.term_count, memory)
        self.overhang = bind(questions.overhang, memory)

        # Only these change the memory.
        self.open = bind(updates.open_topic, memory)
        self.seed = bind(updates.seed_topic, memory)
        self.watch = bind(updates.watch_topic, memory)
        self.adopt = bind(families.adopt, memory)
        self.close = bind(updates.close_topic, memory)
        self.add = bind(updates.add_report, memory)
        self.move = bind(updates.move_report, memory)
        self.redate = bind(updates.redate_report, memory)
        self.withdraw = bind(updates.withdraw_report, memory)
        self.retire = bind(updates.retire_report, memory)

    def read(self, text: Text, time: float, how: Scoring, replaces: int | None = None) -> Reading:
        """`replaces` is the report of an earlier version of the article."""
        return Reading(
            time,
            *self._read(
                text.terms,
                text.kinds,
                text.spellings.encode(),
                text.tokens,
                text.title_tokens,
                text.sentence_ends,
                text.sentence_hashes,
                time,
                -1 if replaces is None else replaces,
                *how,
            ),
        )

    def search(self, vector: bytes, time: float, how: Scoring) -> list[Match]:
        """The closest live topics, best first."""
        return _to_matches(self._search(vector, time, NO_REPORT, *how))

    def search_again(self, serial: int, how: Scoring) -> list[Match]:
        """As `search`, for a report that is already in a topic. It does not vote for itself."""
        return _to_matches(self._search(b"", 0.0, serial, *how))

    def stories(self, text: Text, time: float, how: Scoring) -> list[Story]:
        """The different topics that an article's parts would join if sent alone, heaviest first."""
        found = self._stories(
            text.terms,
            text.kinds,
            text.tokens,
            text.title_tokens,
            text.sentence_ends,
            text.sentence_hashes,
            time,
            *how,
        )
        return list(starmap(Story, found))

    def shared_words(self, text: Text, vector: bytes, slot: int) -> list[str]:
        return to_words(self._shared_words(text.terms, text.spellings.encode(), vector, slot))

    def central_words(self, slot: int, terms: bytes, words: bytes) -> list[str]:
        return to_words(self._central_words(slot, terms, words)[1])

    def breakaway(self, slot: int, serials: list[int]) -> list[int]:
        """Those of a topic's reports that are another story, if any are."""
        return list(map(int, self._breakaway(slot, array("q", serials).tobytes())))

    def freeze(self) -> image.FrozenMemory:
        return image.FrozenMemory(self._memory)

    @classmethod
    def thaw(cls, stored: image.Image) -> Self:
        return cls(image.thaw(stored))


def warm_up() -> None:
    """Load the kernels. That takes half a minute the first time, and then under a second."""
    Engine.thaw(Engine().freeze().image())


def _to_matches(packed: bytes) -> list[Match]:
    return [Match(slot, score, z) for slot, score, z, *_ in np.frombuffer(packed, MATCH).tolist()]


def to_words(lines: bytes) -> list[str]:
    return lines.decode().split("\n") if lines else []
