"""Python's way in to the kernels."""

from array import array
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Concatenate, ParamSpec, TypeVar

from tdtstream.detection.signals.words.engine import (
    image,
    keywords,
    outlines,
    questions,
    structure,
    updates,
)
from tdtstream.detection.signals.words.engine.layout import Memory, new_memory
from tdtstream.jit import bind
from tdtstream.text.everyday_words import everyday_terms
from tdtstream.text.languages import ENGLISH

P = ParamSpec("P")
R = TypeVar("R")


class Engine:
    """The articles and topics of one language in one stream. The first one loads its kernels."""

    def __init__(self, stored: image.Image | None = None, lang: str = ENGLISH) -> None:
        self._memory = memory = new_memory() if stored is None else image.thaw(stored)
        bind(updates.prime, memory)(_everyday(lang))
        self._bound: dict[object, Any] = {}

        self.read = bind(questions.read, memory)
        self.recall = bind(questions.recall, memory)
        self.parts = bind(questions.parts, memory)
        self.shared_words = bind(questions.shared_words, memory)
        self.vocabulary = bind(questions.vocabulary, memory)
        self.uses = bind(questions.uses, memory)
        self.next_ordinal = bind(questions.next_ordinal, memory)
        self.overhang = bind(questions.overhang, memory)
        self.central_words = bind(keywords.central, memory)
        self.breakaway = bind(structure.breakaway, memory)
        self.centralities = bind(structure.centralities, memory)
        self.standing = bind(outlines.standing, memory)
        self.figures = bind(outlines.figures_of, memory)

        # Only these change the memory.
        self.open = bind(updates.open_topic, memory)
        self.seed = bind(updates.seed_topic, memory)
        self.pin = bind(updates.pin_topic, memory)
        self.park = bind(updates.park_topic, memory)
        self.close = bind(updates.close_topic, memory)
        self.add = bind(updates.add_article, memory)
        self.move = bind(updates.move_article, memory)
        self.redate = bind(updates.redate_article, memory)
        self.withdraw = bind(updates.withdraw_article, memory)
        self.retire = bind(updates.retire_article, memory)
        self.assign = bind(outlines.assign, memory)
        self.unite = bind(outlines.unite, memory)
        self.prune = bind(updates.prune, memory)

    def lend(self, kernel: Callable[Concatenate[Memory, P], R]) -> Callable[P, R]:
        """A rule's kernel, with this memory to read."""
        bound: Callable[P, R] | None = self._bound.get(kernel)
        if bound is None:
            bound = self._bound[kernel] = bind(kernel, self._memory)
        return bound

    def freeze(self) -> image.Image:
        return image.freeze(self._memory)


@lru_cache(maxsize=256)
def _everyday(lang: str) -> bytes:
    return array("I", everyday_terms(lang)).tobytes()
