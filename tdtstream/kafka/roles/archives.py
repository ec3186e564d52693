"""Tells where one archive ends in an input partition, and the next one begins."""

import math

#: A feed's ordinary disorder is shorter than this.
_TURN_SECONDS = 2 * 86_400


def turns_back(reached: float, date: float) -> bool:
    """Whether `date` is far before the date that a partition has reached. ``-inf`` is no date."""
    return -math.inf < date < reached - _TURN_SECONDS
