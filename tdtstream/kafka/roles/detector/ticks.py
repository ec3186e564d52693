"""Tells the detector of time passing, which it cannot see while a stream has no articles."""

import time
from typing import NamedTuple

from tdtstream.kafka.client.cursor import Batch
from tdtstream.kafka.deployment.lag import LagMonitor

_TICK_SECONDS = 120.0


class Tick(NamedTuple):
    seconds: float
    #: The streams that had a record in those seconds.
    busy: set[str]


class Ticker:
    """Time counts only while nothing lags: a late article is no sign of a quiet story."""

    def __init__(self, lag: LagMonitor) -> None:
        self._lag = lag
        self._since = time.monotonic()
        self._keys: set[bytes | None] = set()

    def after(self, batch: Batch) -> Tick | None:
        """The tick that is due once `batch` has been processed."""
        self._keys.update(record.key for record in batch.records)
        seconds = time.monotonic() - self._since
        if seconds < _TICK_SECONDS:
            return None
        busy = {key.decode(errors="replace") for key in self._keys if key}
        self._since, self._keys = time.monotonic(), set()
        is_level = self._lag.level_for() >= seconds and not batch.behind
        return Tick(seconds, busy) if is_level else None
