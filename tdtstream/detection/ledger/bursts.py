"""Tells a burst of reports from a stream's usual flow."""

import math

from msgspec import Struct

from tdtstream.detection.ledger.clock import HOUR
from tdtstream.detection.ledger.model import Topic

#: The time in which a topic's heat falls to 1/e.
COOLING = 12 * HOUR
#: No burst is smaller than this many fresh reports, however quiet the stream.
MIN_HEAT = 4.0
#: A burst stands this many deviations above the usual heat, on a log scale.
DEVIATIONS = 1.5
#: The usual heat is an average over about this many reports.
MEMORY = 2000
#: A new stream is taken to have had this many lone reports.
PRIOR = 50


class UsualHeat(Struct, array_like=True):
    """Running moments of the log heat of the topics that reports join."""

    reports: int = PRIOR
    mean: float = 0.0
    square: float = 0.0

    def warm(self, topic: Topic, time: float) -> None:
        """Add a report to a topic's heat. A late report counts for as much as is left of it."""
        elapsed = (time - topic.heat_at) / COOLING
        if not topic.heat:
            topic.heat, topic.heat_at = 1.0, time
        elif elapsed >= 0:
            topic.heat, topic.heat_at = topic.heat * math.exp(-elapsed) + 1, time
        else:
            topic.heat += math.exp(elapsed)
        level = math.log(topic.heat)
        if self.reports < MEMORY:
            self.reports += 1
        self.mean += (level - self.mean) / self.reports
        self.square += (level * level - self.square) / self.reports

    def is_burst(self, topic: Topic) -> bool:
        """A burst lasts until its heat has halved, so that it is announced once."""
        heat = 2 * topic.heat if topic.trending else topic.heat
        if heat < MIN_HEAT:
            return False
        deviation = math.sqrt(max(self.square - self.mean**2, 0.0))
        return math.log(heat) > self.mean + DEVIATIONS * deviation
