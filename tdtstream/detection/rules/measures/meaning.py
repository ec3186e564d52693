"""The evidence that an article tells the story of a topic in another language, weighed up."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.signals.meaning.changes import Point
from tdtstream.detection.signals.meaning.search import Vector
from tdtstream.detection.signals.meaning.space import Space
from tdtstream.records.analysed import ANCHOR_KINDS, AnchorKind

#: So many topics are sought, and the likeliest few scored. The others show what is mere likeness.
NEIGHBOURS, FINALISTS, RIVALS = 8, 3, 5
#: The cosine of the nearest unrelated topics in an ordinary stream. A finalist must be closer.
UNRELATED = 0.3
#: A topic's side is made of this many of its latest points, sought among this many articles.
SIDE, LOOK_BACK = 8, 64
#: A topic that a person defined is never taken to be further back than this.
PERMANENT_DAYS = 2.0
#: Until a stream has about this many points, its means and rivals do not give look-alikes away.
YOUTH = 50


class Evidence(NamedTuple):
    """The pieces of evidence for one link, or the weight of each. See docs/languages.md."""

    #: Always 1, so that its weight counts for every topic.
    bias: float
    meaning: float
    rivals: float
    days_apart: float
    countries: float
    names: float
    numbers: float
    other_decimals: float
    unanchored: float
    youth: float
    same_language: float


WEIGHTS = Evidence(
    bias=0.2,
    meaning=4.0,
    rivals=-1.0,
    days_apart=-0.38,
    countries=1.3,
    names=2.0,
    numbers=2.0,
    other_decimals=-0.35,
    unanchored=-0.35,
    youth=-0.5,
    same_language=-0.4,
)


class Link(Struct, gc=False):
    """A topic that may have an article's story in another language."""

    topic: Topic
    #: What each piece of evidence adds to the score, or takes from it.
    weighed: Evidence
    #: From 0 to 1, with 0.5 where the evidence is even.
    score: float

    def evidence(self) -> dict[str, float]:
        return {name: round(piece, 3) for name, piece in self.weighed._asdict().items() if piece}


class Arrival(NamedTuple):
    point: Point
    lang: str
    time: float
    #: The topic that its words put it in, if any.
    topic: Topic | None


class _Neighbour(NamedTuple):
    """A topic's nearest point in another language."""

    topic: Topic
    row: int
    cosine: float
    days_apart: float


def links(ledger: Ledger, space: Space, arrival: Arrival, weights: Evidence) -> list[Link]:
    """The likeliest, best first."""
    vector = space.centred(arrival.point.vector, arrival.lang)
    neighbours = _neighbours(ledger, space, arrival, vector)
    finalists = sorted(
        (each for each in neighbours if each.cosine > UNRELATED),
        key=lambda each: -each.cosine * weights.meaning - each.days_apart * weights.days_apart,
    )[:FINALISTS]
    if not finalists:
        return []

    own, lang = arrival.topic, arrival.lang
    companions = [row for row in _rows(space, own) if space.entry(row).lang == lang] if own else []
    side = _side(np.vstack([vector, space.points(companions[:SIDE])]))
    languages, anchors = {lang, *(own.languages if own else ())}, _Anchors(arrival.point.anchors)
    found = []
    for finalist in finalists:
        rows = dict.fromkeys([finalist.row, *_rows(space, finalist.topic)])
        foreign = [row for row in rows if space.entry(row).lang != lang]
        rivals = sorted((each.cosine for each in neighbours if each is not finalist), reverse=True)
        other = _Anchors(space.entry(finalist.row).anchors)
        pieces = Evidence(
            bias=1.0,
            meaning=float(side @ _side(space.points(foreign[:SIDE]))) - 0.5,
            rivals=max(sum(cosine - UNRELATED for cosine in rivals[:RIVALS]) / RIVALS, 0.0),
            days_apart=finalist.days_apart,
            countries=_agreement(space, anchors.countries, other.countries, slack=10, usual=0.25),
            names=_agreement(space, anchors.names, other.names, slack=100, usual=0.3),
            numbers=_agreement(space, anchors.numbers, other.numbers, slack=100, usual=0.4),
            other_decimals=_conflict(anchors.decimals, other.decimals),
            unanchored=anchors.all.isdisjoint(other.all),
            youth=YOUTH / (YOUTH + space.size),
            same_language=not languages.isdisjoint(finalist.topic.languages),
        )
        weighed = Evidence(*(a * b for a, b in zip(pieces, weights, strict=True)))
        found.append(Link(finalist.topic, weighed, 1 / (1 + math.exp(-4 * sum(weighed)))))
    return sorted(found, key=lambda link: -link.score)


def _neighbours(ledger: Ledger, space: Space, arrival: Arrival, vector: Vector) -> list[_Neighbour]:
    rows, neighbours = space.nearest(vector, arrival.lang, NEIGHBOURS), []
    for row, cosine in zip(rows, (space.points(rows) @ vector).tolist(), strict=True):
        entry = space.entry(row)
        topic = ledger.topics[entry.topic_id]
        if topic.live and topic is not arrival.topic:
            days = math.inf
            if entry.article_id is not None:
                date = ledger.articles[entry.article_id].published_at
                days = abs(arrival.time - date) / DAY if date else 0.0
            days = min(days, PERMANENT_DAYS) if topic.permanent else days
            neighbours.append(_Neighbour(topic, row, cosine, math.log1p(days)))
    return neighbours


def _rows(space: Space, topic: Topic) -> list[int]:
    """Those of a topic's examples, and then of its latest articles."""
    latest = islice(reversed(topic.articles), LOOK_BACK)
    held = [space.row_of[article_id] for article_id in latest if article_id in space.row_of]
    return [*space.examples.get(topic.id, ()), *held]


def _side(points: NDArray[np.float32]) -> Vector:
    """The mean of some points, stretched only halfway to unit length.

    Averaging wears away detail, so at full length any two large disasters would look alike.
    """
    mean: Vector = points.sum(axis=0) / np.float32(len(points))
    return mean / np.float32((mean @ mean) ** 0.25 or 1)


class _Anchors:
    def __init__(self, packed: bytes) -> None:
        self.all = set(memoryview(packed).cast("I"))
        kinds: list[set[int]] = [set() for _ in AnchorKind]
        for anchor in self.all:
            kinds[anchor % ANCHOR_KINDS].add(anchor)
        self.countries, self.names = kinds[AnchorKind.COUNTRY], kinds[AnchorKind.NAME]
        self.decimals = kinds[AnchorKind.DECIMAL]
        self.numbers = kinds[AnchorKind.WHOLE] | self.decimals


def _agreement(space: Space, one: set[int], other: set[int], slack: float, usual: float) -> float:
    """The cosine of two sets of anchors, less what is `usual` in a close call.

    Rare anchors weigh most. A set that weighs less than `slack` says little either way.
    """
    if not one or not other:
        return 0.0
    shared, mine, theirs = (
        math.fsum(space.rarity(anchor) ** 2 for anchor in each)
        for each in (one & other, one, other)
    )
    least = min(mine, theirs)
    return shared / math.sqrt((mine + slack) * (theirs + slack)) - usual * least / (least + slack)


def _conflict(one: set[int], other: set[int]) -> bool:
    return bool(one and other) and one.isdisjoint(other)
