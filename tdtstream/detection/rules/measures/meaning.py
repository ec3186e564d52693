"""The evidence that an article tells the story of a topic in another language, weighed up."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from tdtstream.detection.ledger.clock import DAY
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.ledger.stream import Ledger
from tdtstream.detection.signals.meaning.changes import Point
from tdtstream.detection.signals.meaning.search import Vector
from tdtstream.detection.signals.meaning.space import Space
from tdtstream.records.analysed import ANCHOR_KINDS, AnchorKind

#: So many topics are sought, and the closest few scored. The others show what is mere likeness.
NEIGHBOURS, FINALISTS = 8, 3
#: A topic with no article this close is not scored.
MIN_COSINE = 0.3
#: A topic's side is the mean of this many of its latest points, among this many articles.
SIDE, LOOK_BACK = 8, 64
#: The cosine of the nearest unrelated topics in an ordinary stream.
USUAL_RIVAL, RIVALS = 0.3, 5
#: A topic that a person defined is never taken to be further back than this.
PERMANENT_DAYS = 2.0
#: With this many points, the means and rivals are half as telling as they will be.
YOUTH = 50


class Evidence(NamedTuple):
    """The pieces of evidence for one link, or the weight of each. docs/languages.md has them."""

    #: Always 1.
    bias: float
    meaning: float
    rivals: float
    outdone: float
    days_apart: float
    countries: float
    names: float
    numbers: float
    decimals: float
    youth: float
    same_language: float
    displaces: float


WEIGHTS = Evidence(
    bias=0.0,
    meaning=4.0,
    rivals=-1.0,
    outdone=-1.0,
    days_apart=-0.38,
    countries=1.3,
    names=1.2,
    numbers=1.1,
    decimals=-0.35,
    youth=-0.5,
    same_language=-0.4,
    displaces=-1.0,
)


class Link(Struct, gc=False):
    """A topic that has an article's story in another language, or may have."""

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


def links(ledger: Ledger, space: Space, arrival: Arrival, weights: Evidence) -> list[Link]:
    """The likeliest, best first."""
    vector, own = space.centred(arrival.point.vector, arrival.lang), arrival.topic
    rows = space.nearest(vector, arrival.lang, NEIGHBOURS)
    cosines = (space.points(rows) @ vector).tolist()
    if max(cosines, default=0) < MIN_COSINE:
        return []

    topics = [ledger.topics[space.entry(row).topic_id] for row in rows]
    days = [_days_apart(ledger, space, row, arrival.time) for row in rows]
    hopes = [
        c * weights.meaning + d * weights.days_apart for c, d in zip(cosines, days, strict=True)
    ]
    finalists = [
        place
        for place in sorted(range(len(rows)), key=hopes.__getitem__, reverse=True)
        if cosines[place] >= MIN_COSINE and topics[place].live and topics[place] is not own
    ][:FINALISTS]
    if not finalists:
        return []

    own_home, own_abroad = _sides(space, own, arrival.lang) if own else ([], [])
    side = _unit(vector + space.points(own_home).sum(axis=0))
    held = float(_mean(space, own_abroad) @ side) if own_abroad else 0.0
    languages, anchors = (
        {arrival.lang, *(own.languages if own else ())},
        _by_kind(arrival.point.anchors),
    )
    found = []
    for place in finalists:
        topic, row = topics[place], rows[place]
        home, abroad = _sides(space, topic, arrival.lang)
        other_side = _mean(space, list(dict.fromkeys([row, *abroad])))
        cosine = float(other_side @ side)
        others = [c for i, c in enumerate(cosines) if i != place and topics[i] is not own]
        rivals = [*sorted(others, reverse=True), *[USUAL_RIVAL] * RIVALS][:RIVALS]
        theirs = float(other_side @ _mean(space, home)) if home else 0.0
        other_anchors = _by_kind(space.entry(row).anchors)
        countries, names, numbers = (
            _agreement(space, mine, other, *norm)
            for mine, other, norm in zip(anchors, other_anchors, _NORMS, strict=False)
        )
        decimals, other_decimals = anchors[-1], other_anchors[-1]
        pieces = Evidence(
            bias=1.0,
            meaning=cosine - 0.5,
            rivals=max(sum(rivals) / RIVALS - USUAL_RIVAL, 0.0),
            outdone=max(rivals[0] - cosines[place], 0.0),
            days_apart=days[place],
            countries=countries,
            names=names,
            numbers=numbers,
            decimals=bool(decimals and other_decimals) and decimals.isdisjoint(other_decimals),
            youth=YOUTH / (YOUTH + space.size),
            same_language=bool(home) or not languages.isdisjoint(topic.languages),
            displaces=max(held - cosine, theirs - cosine, 0.0),
        )
        weighed = Evidence(*(a * b for a, b in zip(pieces, weights, strict=True)))
        found.append(Link(topic, weighed, 1 / (1 + math.exp(-4 * sum(weighed)))))
    return sorted(found, key=lambda link: -link.score)


def _days_apart(ledger: Ledger, space: Space, row: int, time: float) -> float:
    entry = space.entry(row)
    days = PERMANENT_DAYS
    if entry.article_id is not None:
        date = ledger.articles[entry.article_id].published_at
        days = abs(time - date) / DAY if date else 0.0
    return math.log1p(
        min(days, PERMANENT_DAYS) if ledger.topics[entry.topic_id].permanent else days
    )


def _sides(space: Space, topic: Topic, lang: str) -> tuple[list[int], list[int]]:
    """The rows of a topic's latest points in this language, and in all others."""
    latest = islice(reversed(topic.articles), LOOK_BACK)
    rows = [space.row_of[article_id] for article_id in latest if article_id in space.row_of]
    home: list[int] = []
    abroad: list[int] = []
    for row in [*space.examples.get(topic.id, ()), *rows]:
        (home if space.entry(row).lang == lang else abroad).append(row)
    return home[:SIDE], abroad[:SIDE]


def _mean(space: Space, rows: list[int]) -> Vector:
    return _unit(space.points(rows).sum(axis=0))


def _unit(vector: Vector) -> Vector:
    return vector / np.float32(math.sqrt(vector @ vector) or 1.0)


def _by_kind(anchors: bytes) -> tuple[set[int], set[int], set[int], set[int]]:
    """Countries, names, all numbers, and decimals."""
    kinds: list[set[int]] = [set() for _ in range(ANCHOR_KINDS)]
    for anchor in memoryview(anchors).cast("I"):
        kinds[anchor % ANCHOR_KINDS].add(anchor)
    decimals = kinds[AnchorKind.DECIMAL]
    return (
        kinds[AnchorKind.COUNTRY],
        kinds[AnchorKind.NAME],
        kinds[AnchorKind.WHOLE] | decimals,
        decimals,
    )


_NORMS = [(10.0, 0.25), (30.0, 0.15), (30.0, 0.15)]


def _agreement(space: Space, one: set[int], other: set[int], slack: float, usual: float) -> float:
    """The cosine of two sets of anchors, less what is usual. It is 0 if either has none."""
    if not one or not other:
        return 0.0
    weight = {
        anchor: math.log((space.size + 200) / (space.holders[anchor] + 1 + space.size / 2000)) ** 2
        for anchor in sorted(one | other)
    }
    shared, mine, theirs = (
        math.fsum(weight[a] for a in each) for each in (one & other, one, other)
    )
    least = min(mine, theirs)
    return shared / math.sqrt((mine + slack) * (theirs + slack)) - usual * least / (least + slack)
