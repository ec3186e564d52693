"""Comparing titles, which are all the text that the viewer has."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from math import hypot, log

from tdtstream.web.store.database import Database
from tdtstream.web.store.search import respell

#: The weight of each word in a title, or in several together.
Vector = dict[str, float]

#: Words count as one if they begin alike this far, which stands in for stemming in any language.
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
        self._counts = Counter(word for _, title in rows for word in _words(title))
        self._total = len(rows)
        self._titles = [(topic, self.read(title)) for topic, title in rows]

    def share_like(self, titles: Vector, likeness: float, but: Container[int]) -> float:
        """The share whose cosine with `titles` is over `likeness`, outside the topics `but`."""
        least = likeness * hypot(*titles.values())
        alike = (topic not in but and dot(vector, titles) > least for topic, vector in self._titles)
        return sum(alike) / max(self._total, 1)

    def read(self, title: str) -> Vector:
        """Of unit length, in which rare words weigh most."""
        rarity = {w: log((self._total + 2) / (self._counts[w] + 1)) for w in _words(title)}
        length = hypot(*rarity.values())
        return {word: weight / length for word, weight in rarity.items()}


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
