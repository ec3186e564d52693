"""Version 1 of the words signal's section, which stored every vector and passage at full width."""

import numpy as np
from numpy.lib.recfunctions import require_fields

from tdtstream.detection.signals.words.engine.layout import ARTICLE, KEPT, PASSAGE, WEIGHT_SCALE
from tdtstream.detection.signals.words.engine.passages import MAX_COUNTED
from tdtstream.detection.storage.arrays import Arrays, Layouts, fields
from tdtstream.detection.storage.format1 import definition

#: Those of format 1, with storylines. They have been stored, so they may not change.
LAYOUTS: Layouts = definition.LAYOUTS | {
    "topics": fields(
        "norm:f4 permanent:i2 parked:i2 latest:i8 tokens:f4 size:i4 earliest_time:f8 "
        "latest_time:f8 outline:i8"
    ),
    "outlines": fields("length:i4 articles:i4 topics:i4 figures:f4 time:f8 latest:i8"),
    "outline_terms": fields("term:u4 weight:f4 articles:u4 kind:u1"),
    "anchors": np.dtype("<i4"),
}


def upgrade(old: Arrays) -> Arrays:
    """`entries` held the articles' vectors and then the profiles, and `lengths` the length of each.

    A profile that was an article's own vector had, for its length, -1 less that article's position.
    """
    entries, count = old["entries"], len(old["articles"])
    lengths = np.maximum(old["lengths"], 0)
    starts = np.cumsum(lengths) - lengths
    articles = require_fields(old["articles"], ARTICLE)
    articles["start"], articles["length"] = starts[:count], lengths[:count]

    vectors = entries[: lengths[:count].sum()]
    kept = require_fields(vectors[["term", "kind"]], KEPT)
    kept["weight"] = np.rint(vectors["weight"] * WEIGHT_SCALE).clip(1, WEIGHT_SCALE)
    kept["count"] = vectors["count"].clip(max=0xFF)

    sources = np.where(old["lengths"] < 0, -1 - old["lengths"], np.arange(len(lengths)))[count:]
    profiles = [entries[starts[i] : starts[i] + lengths[i]] for i in sources]
    passages = require_fields(old["passages"], PASSAGE)
    passages["articles"] = old["passages"]["articles"].clip(max=MAX_COUNTED)
    return old | {
        "articles": articles,
        "kept": kept,
        "profiles": np.concatenate([entries[:0], *profiles]),
        "lengths": lengths[sources],
        "passages": passages,
    }
