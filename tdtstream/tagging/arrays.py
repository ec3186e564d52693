"""Names for the flat arrays that the tagger's kernels pass around."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
#: Where each row of a ragged array begins, and then where the last one ends.
Starts = NDArray[np.int64]
Flags = NDArray[np.bool_]


def starts_of(lengths: Sequence[int] | NDArray[np.int64]) -> Starts:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=starts[1:])
    return starts


def select_rows(starts: Starts, rows: NDArray[np.int64]) -> tuple[Starts, NDArray[np.int64]]:
    """The starts of some rows of a ragged array, and where their entries were."""
    lengths = np.diff(starts)[rows]
    selected = starts_of(lengths)
    return selected, np.arange(selected[-1]) + np.repeat(starts[rows] - selected[:-1], lengths)


class TagSets(NamedTuple):
    """Some tags for each of several articles, by their numbers."""

    starts: Starts
    tags: Ints

    @classmethod
    def of(cls, sets: Sequence[Sequence[int]]) -> "TagSets":
        tags = np.array([tag for tags in sets for tag in tags], np.int32)
        return cls(starts_of([len(tags) for tags in sets]), tags)

    def select(self, articles: NDArray[np.int64]) -> "TagSets":
        starts, entries = select_rows(self.starts, articles)
        return TagSets(starts, self.tags[entries])

    def lists(self) -> list[list[int]]:
        tags, starts = self.tags.tolist(), self.starts.tolist()
        return [tags[start:end] for start, end in zip(starts, starts[1:], strict=False)]
