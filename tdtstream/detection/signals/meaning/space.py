"""The points that one model made. Those of different models cannot be compared."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tdtstream.detection.signals.meaning import search
from tdtstream.detection.signals.meaning.search import GAP, Vector
from tdtstream.jit import kernel

#: A language's mean starts as if from this many articles at the origin, so that its first few
#: articles are not mistaken for what is usual.
MEAN_PRIOR = 20
#: Sums are kept in whole numbers of this part of 1, so that removing a point undoes adding it.
_GRAIN = 2.0**-20


class Entry(Struct, frozen=True, array_like=True, gc=False):
    #: ``None`` for an example of a followed topic.
    article_id: str | None
    topic_id: str
    lang: str
    anchors: bytes


class Space:
    """Points in order of arrival. A row's number lasts only until the next point is added."""

    def __init__(self, dimensions: int) -> None:
        self.entries: list[Entry | None] = []
        self.rows = np.zeros(0, search.ROW)
        self.vectors = np.zeros((0, dimensions), np.int8)

        # All of these follow from the above.
        self.row_of: dict[str, int] = {}
        #: The rows of each followed topic's examples.
        self.examples: dict[str, list[int]] = {}
        #: How many points there are, in all and with each anchor.
        self.size = 0
        self._holders: Counter[int] = Counter()
        self._languages: dict[str, int] = {}
        #: For each language, the sum of its unit vectors, and then their number.
        self._sums = np.zeros((0, dimensions + 1), np.int64)
        self._buckets = np.zeros(0, np.int32)

    def speaks_besides(self, lang: str) -> bool:
        own = self._languages.get(lang)
        return self.size > (0 if own is None else int(self._sums[own, -1]))

    def rarity(self, anchor: int) -> float:
        """As inverse document frequency, but steady in a new stream and bounded in a long one."""
        return math.log((self.size + 200) / (self._holders[anchor] + 1 + self.size / 2000))

    def centred(self, vector: bytes, lang: str) -> Vector:
        """A unit vector, less what all articles in its language have in common."""
        own = self._languages.get(lang)
        sums = np.zeros(len(vector) + 1, np.int64) if own is None else self._sums[own]
        return _centred(np.frombuffer(vector, np.int8), sums)

    def points(self, rows: Sequence[int]) -> NDArray[np.float32]:
        """Each row's vector, centred."""
        return _points(self.rows, self.vectors, self._sums, np.array(rows, np.int64))

    def nearest(self, vector: Vector, lang: str, topics: int) -> list[int]:
        """For the topics nearest to a centred vector, their nearest row in another language."""
        rows, own = self.rows[: len(self.entries)], self._languages.get(lang, GAP)
        among = search.candidates(rows, self._buckets, vector, own)
        if self.examples:
            examples = np.array([row for each in self.examples.values() for row in each])
            among = np.concatenate([among, examples[rows["language"][examples] != own]])
        found: list[int] = search.nearest(rows, self.vectors, among, vector, topics).tolist()
        return found

    def entry(self, row: int) -> Entry:
        entry = self.entries[row]
        assert entry is not None
        return entry

    def held(self) -> tuple[list[Entry], NDArray[np.int8], NDArray[np.uint16]]:
        """A copy of every point: its entry, its vector and its peaks."""
        kept = self._kept()
        return list(filter(None, self.entries)), self.vectors[kept], self.rows["peaks"][kept]

    def load(
        self, entries: list[Entry], vectors: NDArray[np.int8], peaks: NDArray[np.uint16]
    ) -> None:
        """Fill a new space with what `held` gave."""
        self.rows, self.vectors = np.zeros(len(entries), search.ROW), vectors.copy()
        self.rows["peaks"] = peaks
        for entry in entries:
            self._enter(entry)
        self._make_room()

    def add(self, entry: Entry, vector: bytes) -> None:
        if len(self.entries) == len(self.rows):
            self._make_room()
        row, heights = len(self.entries), search.heights_of(self.centred(vector, entry.lang))
        self.vectors[row] = np.frombuffer(vector, np.int8)
        self.rows["peaks"][row] = search.peaks_of(heights, search.PEAKS)
        self._enter(entry)
        search.file(self.rows, self._buckets, row, row + 1)

    def amend(self, row: int, article_id: str, topic_id: str) -> None:
        """An article's point passes to another topic, or to another article."""
        old = self.entry(row)
        del self.row_of[old.article_id or ""]
        self.row_of[article_id] = row
        self.entries[row] = Entry(article_id, topic_id, old.lang, old.anchors)
        self.rows["topic"][row] = _key(topic_id)

    def remove_article(self, article_id: str) -> None:
        self._remove(self.row_of.pop(article_id))

    def remove_examples(self, topic_id: str) -> None:
        for row in self.examples.pop(topic_id, ()):
            self._remove(row)

    def _enter(self, entry: Entry) -> None:
        """Count the point that has been written to the next row."""
        row, language = len(self.entries), self._number(entry.lang)
        _occupy(self.rows, self.vectors, self._sums, row, _key(entry.topic_id), language)
        self._list(entry)
        self.size += 1
        self._holders.update(memoryview(entry.anchors).cast("I"))

    def _remove(self, row: int) -> None:
        for anchor in memoryview(self.entry(row).anchors).cast("I"):
            self._holders[anchor] -= 1
            if not self._holders[anchor]:
                del self._holders[anchor]
        _vacate(self.rows, self.vectors, self._sums, row)
        self.entries[row] = None
        self.size -= 1

    def _list(self, entry: Entry) -> None:
        if entry.article_id is None:
            self.examples.setdefault(entry.topic_id, []).append(len(self.entries))
        else:
            self.row_of[entry.article_id] = len(self.entries)
        self.entries.append(entry)

    def _kept(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.rows["language"][: len(self.entries)] != GAP)

    def _make_room(self) -> None:
        """Close the gaps, and leave room for half as many points again."""
        kept, capacity = self._kept(), 8 + self.size * 3 // 2
        rows = np.zeros(capacity, search.ROW)
        vectors = np.zeros((capacity, self.vectors.shape[1]), np.int8)
        rows[: self.size], vectors[: self.size] = self.rows[kept], self.vectors[kept]
        self.rows, self.vectors = rows, vectors
        if self.size < len(self.entries):
            entries, self.entries, self.examples = self.entries, [], {}
            for entry in filter(None, entries):
                self._list(entry)
        self._buckets = np.zeros(search.BUCKETS if capacity > search.RECENT else 0, np.int32)
        search.file(rows, self._buckets, 0, self.size)

    def _number(self, lang: str) -> int:
        if lang not in self._languages:
            self._languages[lang] = len(self._sums)
            self._sums = np.pad(self._sums, ((0, 1), (0, 0)))
        return self._languages[lang]


def _key(topic_id: str) -> int:
    return xxh3_64_intdigest(topic_id.encode()) >> 1


@kernel
def _scale(vector: NDArray[np.int8]) -> float:
    squares = 0
    for value in vector:
        squares += int(value) * int(value)
    return 1 / math.sqrt(squares)


@kernel
def _centred(vector: NDArray[np.int8], sums: NDArray[np.int64]) -> Vector:
    centred = vector * _scale(vector) - sums[:-1] * (_GRAIN / (sums[-1] + MEAN_PRIOR))
    unit: Vector = (centred * (1 / math.sqrt((centred * centred).sum()))).astype(np.float32)
    return unit


@kernel
def _points(
    rows: search.Rows, vectors: NDArray[np.int8], sums: NDArray[np.int64], which: NDArray[np.int64]
) -> NDArray[np.float32]:
    points = np.empty((len(which), vectors.shape[1]), np.float32)
    for place, row in enumerate(which):
        for i, value in enumerate(_centred(vectors[row], sums[rows[row]["language"]])):
            points[place, i] = value
    return points


@kernel
def _occupy(
    rows: search.Rows,
    vectors: NDArray[np.int8],
    sums: NDArray[np.int64],
    row: int,
    topic: int,
    language: int,
) -> None:
    own, vector = rows[row], vectors[row]
    own["topic"], own["language"], own["scale"] = topic, language, _scale(vector)
    _count(vector, sums[language], 1)


@kernel
def _vacate(
    rows: search.Rows, vectors: NDArray[np.int8], sums: NDArray[np.int64], row: int
) -> None:
    _count(vectors[row], sums[rows[row]["language"]], -1)
    rows[row]["language"] = GAP


@kernel
def _count(vector: NDArray[np.int8], sums: NDArray[np.int64], change: int) -> None:
    grains = _scale(vector) / _GRAIN
    for i in range(len(vector)):
        sums[i] += change * int(vector[i] * grains)
    sums[-1] += change
