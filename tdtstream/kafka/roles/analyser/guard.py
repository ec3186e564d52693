"""Tells when an input partition is about to drain into dead letters."""

import logging
import math
import time
from collections.abc import Sequence

from tdtstream.records.articles import Rejection
from tdtstream.steps.pool import Encoded
from tdtstream.steps.rejections import RejectionWindow

log = logging.getLogger(__name__)

_LOG_SECONDS = 10


class RejectionGuard:
    """Raises one alarm for each bad stretch, and keeps rejections from flooding the log."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._window = RejectionWindow()
        self._armed = True
        self._logged_at = -math.inf

    def inspect(self, results: Sequence[Encoded | Rejection]) -> int | None:
        """On an alarm, return the index of the first rejection among `results`."""
        window, alarm = self._window, False
        rejections = []
        for index, result in enumerate(results):
            if isinstance(result, Encoded):
                window.add(None)
                continue
            window.add(result)
            rejections.append((index, result))
            if self._armed and window.alarmed:
                log.error("%s: %s", self._name, window.advice())
                self._armed, alarm = False, True
        self._armed = self._armed or not window.mostly_rejected
        if alarm:
            return rejections[0][0]
        if rejections and time.monotonic() - self._logged_at > _LOG_SECONDS:
            self._logged_at = time.monotonic()
            why = window.advice() if window.mostly_rejected else rejections[0][1].message
            log.warning("%s sends %d to dead letters: %s", self._name, len(rejections), why)
        return None
