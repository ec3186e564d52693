"""Keeps an outline for each `parent_id`: a storyline's, or that of a topic which is in none."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from tdtstream.detection.change import Change
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.ledger.stream import Ledger, Listener
from tdtstream.detection.signals.outlines import terms

#: From this many articles on, an outline has anchors, and is found even after its topics close.
ANCHORED_SIZE = 4
#: An anchor leads to this many outlines, those that took it last.
PER_ANCHOR = 4
#: A topic's nth article counts for n to this power, so no large topic drowns out the others.
DAMPING = -0.8


class Sketch(Change, tag=300):
    """An independent article, just admitted, adds to the outline of its topic's parent."""

    article_id: str
    #: As in `terms.Gist`.
    terms: bytes
    figures: float
    time: float


class Outline(Struct, array_like=True, gc=False):
    """Snapshots store these by position: add a field at the end, with a default."""

    terms: bytes
    figures: float
    #: The time of its latest article, and the stream's article count then.
    time: float
    count: int
    articles: int = 1
    #: uint32: the terms under which it is listed.
    anchors: bytes = b""


class Outlines(Struct, array_like=True):
    """Those of one language."""

    by_parent: dict[str, Outline] = {}
    by_anchor: dict[int, list[str]] = {}

    def add(self, parent_id: str, addition: Outline, weight: float) -> None:
        outline = self.by_parent.get(parent_id)
        if outline is None:
            outline = self.by_parent[parent_id] = addition
            if outline.articles < ANCHORED_SIZE:
                return
            outline.anchors = b""
            anchors = terms.add(outline.terms, b"", 1.0)[1]
        else:
            outline.terms, anchors = terms.add(outline.terms, addition.terms, weight)
            outline.articles += addition.articles
            share = addition.articles / outline.articles
            outline.figures += share * (addition.figures - outline.figures)
            if addition.count > outline.count:
                outline.time, outline.count = addition.time, addition.count
        if outline.articles >= ANCHORED_SIZE and anchors != outline.anchors:
            self._unlist(parent_id, outline)
            outline.anchors = anchors
            for anchor in memoryview(anchors).cast("I"):
                listed = self.by_anchor.get(anchor, [])
                self.by_anchor[anchor] = [*listed[1 - PER_ANCHOR :], parent_id]

    def remove(self, parent_id: str) -> Outline | None:
        outline = self.by_parent.pop(parent_id, None)
        if outline and outline.anchors:
            self._unlist(parent_id, outline)
        return outline

    def _unlist(self, parent_id: str, outline: Outline) -> None:
        for anchor in memoryview(outline.anchors).cast("I"):
            listed = self.by_anchor.get(anchor, [])
            if listed == [parent_id]:
                del self.by_anchor[anchor]
            elif parent_id in listed:
                listed.remove(parent_id)


class OutlinesSignal(Listener):
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.languages: dict[str, Outlines] = {}

    def superseded(self, parent_id: str, by: str | None) -> None:
        for outlines in self.languages.values():
            if (outline := outlines.remove(parent_id)) and by is not None:
                outlines.add(by, outline, 1.0)

    def ended(self, topic: Topic) -> None:
        # With no anchors and no live topic, nothing leads to an outline any more.
        if topic.size < ANCHORED_SIZE and topic.parent_id not in self._ledger.storylines:
            self.superseded(topic.parent_id, None)

    def _sketch(self, change: Sketch) -> None:
        ledger = self._ledger
        article = ledger.articles[change.article_id]
        topic = ledger.topics[article.topic_id]
        outlines = self.languages.get(article.lang)
        if outlines is None:
            outlines = self.languages[article.lang] = Outlines()
        addition = Outline(change.terms, change.figures, change.time, ledger.count)
        outlines.add(topic.parent_id, addition, topic.size**DAMPING)


EFFECTS: dict[type[Change], Callable[[OutlinesSignal, Any], None]] = {
    Sketch: OutlinesSignal._sketch
}
