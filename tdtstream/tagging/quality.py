"""How well given tags agree with true ones."""

from collections import Counter
from collections.abc import Collection, Iterable

from msgspec import Struct


class TagQuality(Struct, frozen=True):
    tag: str
    #: Articles that truly have the tag, that were given it, and both.
    true: int
    given: int
    hits: int

    @property
    def precision(self) -> float:
        return self.hits / self.given if self.given else 0.0

    @property
    def recall(self) -> float:
        return self.hits / self.true if self.true else 0.0

    @property
    def f1(self) -> float:
        return _f1(self.hits, self.true, self.given)


class Quality(Struct, frozen=True):
    articles: int
    #: The mean over articles. One that has no tags and is given none scores 1.
    article_f1: float
    #: Commonest first.
    tags: list[TagQuality]

    @classmethod
    def of(cls, articles: Iterable[tuple[Collection[str], Collection[str]]]) -> "Quality":
        """Compare the true tags and the given tags of at least one article."""
        true, given, hits = Counter[str](), Counter[str](), Counter[str]()
        scores = []
        for true_tags, given_tags in articles:
            both = [tag for tag in given_tags if tag in true_tags]
            true.update(true_tags)
            given.update(given_tags)
            hits.update(both)
            scores.append(_f1(len(both), len(true_tags), len(given_tags)))
        names = sorted(true | given, key=lambda tag: (-true[tag], tag))
        tags = [TagQuality(tag, true[tag], given[tag], hits[tag]) for tag in names]
        return cls(len(scores), sum(scores) / len(scores), tags)

    @property
    def micro_f1(self) -> float:
        return _f1(
            sum(tag.hits for tag in self.tags),
            sum(tag.true for tag in self.tags),
            sum(tag.given for tag in self.tags),
        )

    @property
    def macro_f1(self) -> float:
        """The mean over the tags that some article truly has."""
        scores = [tag.f1 for tag in self.tags if tag.true]
        return sum(scores) / len(scores) if scores else self.micro_f1


def _f1(hits: int, true: int, given: int) -> float:
    return 2 * hits / (true + given) if true or given else 1.0
