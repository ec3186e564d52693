"""What the meaning signal is told besides what happens in the ledger. Journals store these."""

import numpy as np
from msgspec import Struct

from tdtstream.detection.change import Change
from tdtstream.records.analysed import Meaning


class Point(Struct, frozen=True, array_like=True, gc=False):
    """A `Meaning` as the detector keeps it, in half the room."""

    model: str
    #: int8, of any length but zero.
    vector: bytes
    anchors: bytes


def point_of(meaning: Meaning) -> Point:
    vector = np.frombuffer(meaning.vector, "<f2").astype(np.float32)
    vector *= 127 / np.abs(vector).max()
    return Point(meaning.model, np.rint(vector).astype(np.int8).tobytes(), meaning.anchors)


class Plot(Change, tag=200):
    """An original article, just admitted, can be found from other languages."""

    article_id: str
    point: Point


class PlotExample(Change, tag=201):
    """A followed topic can be found by one of its examples, for as long as it lasts."""

    topic_id: str
    lang: str
    point: Point
