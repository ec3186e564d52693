"""Keeps the points of live topics in step with the ledger."""

from collections.abc import Callable
from typing import Any

from tdtstream.detection.change import Change
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.ledger.stream import Ledger, Listener
from tdtstream.detection.signals.meaning import changes
from tdtstream.detection.signals.meaning.space import Entry, Space


class MeaningSignal(Listener):
    """It passes over any article that it does not hold, so it may start from nothing.

    It listens only from its first point on, so a stream without meanings pays nothing for it.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        #: By model. After a change of model, the old space empties as its topics close.
        self.spaces: dict[str, Space] = {}

    def space_for(self, model: str, dimensions: int) -> Space:
        if model not in self.spaces:
            self.spaces[model] = Space(dimensions)
            if self not in self._ledger.listeners:
                self._ledger.listeners.append(self)
        return self.spaces[model]

    def moved(self, article: Article, into: Topic) -> None:
        if space := self._holder(article.id):
            space.amend(space.row_of[article.id], article.id, into.id)

    def succeeded(self, article: Article, heir: Article) -> None:
        if (space := self._holder(article.id)) and heir.lang == article.lang:
            space.amend(space.row_of[article.id], heir.id, heir.topic_id)

    def withdrawn(self, article: Article) -> None:
        self._release(article.id)

    def forgotten(self, article: Article, topic: Topic) -> None:
        self._release(article.id)

    def ended(self, topic: Topic) -> None:
        for article_id in topic.articles:
            self._release(article_id)
        if topic.followed:
            for space in self.spaces.values():
                space.remove_examples(topic.id)
            self._drop_empty_spaces()

    def _plot(self, change: changes.Plot) -> None:
        article, point = self._ledger.articles[change.article_id], change.point
        entry = Entry(article.id, article.topic_id, article.lang, point.anchors)
        self.space_for(point.model, len(point.vector)).add(entry, point.vector)

    def _plot_example(self, change: changes.PlotExample) -> None:
        point = change.point
        entry = Entry(None, change.topic_id, change.lang, point.anchors)
        self.space_for(point.model, len(point.vector)).add(entry, point.vector)

    def _holder(self, article_id: str) -> Space | None:
        return next((each for each in self.spaces.values() if article_id in each.row_of), None)

    def _release(self, article_id: str) -> None:
        if space := self._holder(article_id):
            space.remove_article(article_id)
            if not space.size:
                self._drop_empty_spaces()

    def _drop_empty_spaces(self) -> None:
        self.spaces = {model: space for model, space in self.spaces.items() if space.size}


def warm_up() -> None:
    """Load the kernels."""
    space, vector = Space(2), b"\1\2"
    space.add(Entry("", "", "en", b""), vector)
    space.points(space.nearest(space.centred(vector, "fr"), "fr", 1))
    space.remove_article("")


EFFECTS: dict[type[Change], Callable[[MeaningSignal, Any], None]] = {
    changes.Plot: MeaningSignal._plot,
    changes.PlotExample: MeaningSignal._plot_example,
}
