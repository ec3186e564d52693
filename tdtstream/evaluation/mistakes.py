"""The wrong merges and splits that cost most, with headlines to judge them by."""

import heapq
from collections.abc import Hashable, Sequence

from msgspec import Struct

from tdtstream.evaluation.corpus import Corpus, key_of
from tdtstream.evaluation.figures import scored
from tdtstream.evaluation.grouping import Grouping
from tdtstream.evaluation.overlaps import impurity, overlaps


class Part(Struct, frozen=True):
    """The articles that one gold topic and one found topic have in common."""

    gold_topic: str
    articles: int
    #: The id and the headline of the first of them.
    article_id: str
    headline: str


class Mistake(Struct, frozen=True):
    """A found topic that merges gold topics, or a gold topic that is split among found ones."""

    #: What it takes off B-cubed precision, for a merge, or off recall, for a split.
    loss: float
    #: Largest first.
    parts: list[Part]


def worst_mistakes(
    corpus: Corpus, grouping: Grouping, count: int
) -> tuple[list[Mistake], list[Mistake]]:
    """Up to `count` merges and as many splits, worst first."""
    hidden = scored(corpus.answers)
    keys = list(hidden)
    headlines = {key_of(each): each.headline for each in corpus.articles if not each.deleted}
    gold = [answer.topic for answer in hidden.values()]
    found = [grouping.final[key] for key in keys]

    def worst(outer: Sequence[Hashable], inner: Sequence[Hashable]) -> list[Mistake]:
        firsts = {(outer[i], inner[i]): keys[i] for i in reversed(range(len(keys)))}
        mixed = {group: parts for group, parts in overlaps(outer, inner).items() if len(parts) > 1}
        losses = {group: impurity(parts.values()) / len(keys) for group, parts in mixed.items()}
        mistakes = []
        for group in heapq.nlargest(count, losses, key=losses.__getitem__):
            sizes = [(firsts[group, part], size) for part, size in mixed[group].most_common()]
            parts = [Part(hidden[k].topic, size, k[1], headlines.get(k, "")) for k, size in sizes]
            mistakes.append(Mistake(losses[group], parts))
        return mistakes

    return worst(found, gold), worst(gold, found)
