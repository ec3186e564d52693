"""Compares two articles by the shares of their tags."""

import math
from collections.abc import Sequence

from tdtstream.records.analysed import Tag


def similarity(first: Sequence[Tag], second: Sequence[Tag]) -> float:
    """The cosine of two articles' shares: 1 for the same mix of subjects, 0 for none in common."""
    shares = {tag.tag: tag.share for tag in first}
    overlap = sum(shares.get(tag.tag, 0.0) * tag.share for tag in second)
    lengths = math.hypot(*shares.values()) * math.hypot(*(tag.share for tag in second))
    return overlap / lengths if overlap else 0.0
