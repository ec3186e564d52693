"""Tells the detector of time passing, which it cannot see while a stream has no articles."""

import time
from collections.abc import Iterable

from tdtstream.detection import Detector
from tdtstream.kafka.deployment.lag import LagMonitor
from tdtstream.records.events import Event, Placement


class Ticker:
    """Ages silent streams, but not while a stage lags: their articles may just be delayed."""

    def __init__(self, lag: LagMonitor, interval: float) -> None:
        self._lag = lag
        self._interval = interval
        self._since = time.monotonic()
        self._busy: set[str] = set()

    def is_due(self) -> bool:
        return time.monotonic() - self._since >= self._interval

    def note(self, events: Iterable[Event]) -> None:
        """Only an article that is placed makes its stream busy. Resends and commands do not."""
        self._busy.update(event.stream for event in events if isinstance(event, Placement))

    def tick(self, detector: Detector, *, behind: bool) -> list[Event]:
        """Age the streams that have not been busy since the last call, unless a stage lagged."""
        now = time.monotonic()
        seconds, busy = now - self._since, self._busy
        self._since, self._busy = now, set()
        if behind or self._lag.kept_up_for() < seconds:
            return []
        return detector.tick(seconds, busy)
