"""Comparing titles, which are all the text that the viewer has."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import hypot, log

import numpy as np

from tdtstream.web.store.database import Database
from tdtstream.web.store.search import respell

#: The weight of each word in a title, or in several together.
Vector = dict[str, float]

#: Words are cut to this many letters, which stands in for stemming in any language.
_STEM = 5
_TITLES_SAMPLED = 3000


class Background:
    """The latest titles before a period, which show what words and what titles are usual."""

    def __init__(self, database: Database, since: int) -> None:
        rows = database.column(
            f"""SELECT json_array(topic, title) AS found FROM (
                SELECT key FROM topics WHERE first_at < :since
                ORDER BY first_at DESC LIMIT {_TITLES_SAMPLED}
            ) t CROSS JOIN articles ON topic = t.key AND at < :since AND duplicate_of IS NULL
            LIMIT {_TITLES_SAMPLED}""",
            {"since": since},
            nested=True,
        )
        words = [_words(title) for _, title in rows]
        self._total = len(rows)
        self._counts = Counter(chain.from_iterable(words))
        self._topics = np.array([topic for topic, _ in rows])
        # The titles' vectors as a sparse matrix, with a row for each and a column for each word.
        self._column_of = {word: column for column, word in enumerate(self._counts)}
        self._rows = np.array([row for row, each in enumerate(words) for _ in each], int)
        self._columns = np.array([self._column_of[word] for each in words for word in each], int)
        self._weights = np.array([w for each in words for w in self._vector(each).values()])

    def share_like(self, titles: Vector, likeness: float, but: Sequence[int]) -> float:
        """The share whose cosine with `titles` is over `likeness`, outside the topics `but`."""
        by_column = np.zeros(len(self._column_of))
        for word in titles.keys() & self._column_of.keys():
            by_column[self._column_of[word]] = titles[word]
        products = np.bincount(self._rows, self._weights * by_column[self._columns], self._total)
        alike = self._topics[products > likeness * hypot(*titles.values())]
        return int(np.isin(alike, but, invert=True).sum()) / max(self._total, 1)

    def read(self, title: str) -> Vector:
        """A vector of unit length, in which rare words weigh most."""
        return self._vector(_words(title))

    def _vector(self, words: list[str]) -> Vector:
        rarity = [log((self._total + 2) / (self._counts.get(word, 0) + 1)) for word in words]
        length = hypot(*rarity)
        return {word: weight / length for word, weight in zip(words, rarity, strict=True)}


def total(vectors: Iterable[Vector]) -> Vector:
    summed: Vector = {}
    for vector in vectors:
        for word, weight in vector.items():
            summed[word] = summed.get(word, 0.0) + weight
    return summed


def dot(short: Vector, long: Vector) -> float:
    return sum(weight * long.get(word, 0.0) for word, weight in short.items())


def cosine(one: Vector, other: Vector) -> float:
    product = dot(one, other)
    return product and product / (hypot(*one.values()) * hypot(*other.values()))


def _words(title: str) -> list[str]:
    """Scripts without spaces come as pairs of characters."""
    words = re.findall(r"\w+", (respell(title) or title).casefold())
    stems = (word.removesuffix("s")[:_STEM] for word in words if len(word) > 1 + word.isascii())
    return list(dict.fromkeys(stems))
