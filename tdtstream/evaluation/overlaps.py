"""Two ways of grouping the same articles, compared by B-cubed (Bagga and Baldwin, 1998)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple, TypeVar

Outer = TypeVar("Outer", bound=Hashable)
Inner = TypeVar("Inner", bound=Hashable)


class BCubed(NamedTuple):
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def b_cubed(gold: Sequence[Hashable], found: Sequence[Hashable]) -> BCubed:
    """Each sequence names a group for every article."""

    def mean_purity(outer: Sequence[Hashable], inner: Sequence[Hashable]) -> float:
        lost = sum(impurity(parts.values()) for parts in overlaps(outer, inner).values())
        return 1 - lost / len(outer)

    return BCubed(precision=mean_purity(found, gold), recall=mean_purity(gold, found))


def overlaps(outer: Sequence[Outer], inner: Sequence[Inner]) -> dict[Outer, Counter[Inner]]:
    """For each outer group, how many of its articles are in each inner group."""
    parts: dict[Outer, Counter[Inner]] = defaultdict(Counter)
    for group, part in zip(outer, inner, strict=True):
        parts[group][part] += 1
    return parts


def impurity(part_sizes: Collection[int]) -> float:
    """The sum, over a group's articles, of the share of the group that is in other parts."""
    size = sum(part_sizes)
    return sum(part * (size - part) for part in part_sizes) / size
