"""The flat arrays that the tagger's kernels pass around."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tdtstream.jit import inlined

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Hashes = NDArray[np.uint32]
#: The numbers of some articles.
Selection = NDArray[np.int64]
#: Where each row of a ragged array begins, and then where the last one ends.
Starts = NDArray[np.int64]

Part = TypeVar("Part", bound=tuple[Any, ...])

#: No article is given more tags than this.
MAX_GIVEN = 32


def read_only(part: Part) -> Part:
    """A loaded model's arrays are read-only, and numba would compile again for writable ones."""
    for array in part:
        array.flags.writeable = False
    return part


def starts_of(lengths: Sequence[int] | NDArray[np.int64]) -> Starts:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def select_rows(starts: Starts, rows: Selection) -> tuple[Starts, NDArray[np.int64]]:
    """The starts of some rows of a ragged array, and where their entries were."""
    lengths = np.diff(starts)[rows]
    selected = starts_of(lengths)
    return selected, np.arange(selected[-1]) + np.repeat(starts[rows] - selected[:-1], lengths)


def rows_of(starts: Starts) -> NDArray[np.int64]:
    """The row that each entry of a ragged array is in."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


@inlined
def find_sorted(values: Ints | Hashes, start: int, end: int, wanted: int) -> int:
    """The index of `wanted` in an ascending run of `values`, or -1."""
    length = end - start
    while length > 1:
        half = length >> 1
        start += half * (values[start + half] <= wanted)
        length -= half
    return start if length and values[start] == wanted else -1


class TagSets(NamedTuple):
    """Some tags for each of several articles, by their numbers."""

    starts: Starts
    tags: Ints

    @classmethod
    def of(cls, sets: Sequence[Sequence[int]]) -> "TagSets":
        tags = np.array([tag for tags in sets for tag in tags], np.int32)
        return cls(starts_of([len(tags) for tags in sets]), tags)

    def select(self, articles: Selection) -> "TagSets":
        starts, entries = select_rows(self.starts, articles)
        return TagSets(starts, self.tags[entries])

    def lists(self) -> list[list[int]]:
        tags = self.tags.tolist()
        return [tags[start:end] for start, end in itertools.pairwise(self.starts.tolist())]

    def within(self, other: "TagSets") -> NDArray[np.bool_]:
        """For each of these tags, whether `other` has it for the same article."""
        ours, theirs = ((rows_of(sets.starts) << 32) + sets.tags for sets in (self, other))
        return np.isin(ours, theirs)
