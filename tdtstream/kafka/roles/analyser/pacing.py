"""Keeps an analyser's partitions roughly level by date while they work off a backlog.

The detector does the fine ordering, but only among the records that it has room to hold.
"""

import asyncio
import math
from typing import NamedTuple

from tdtstream.kafka.roles.archives import turns_back

#: A wild date or a stalled partition costs the others no more than this for each batch.
_LONGEST_WAIT_SECONDS = 1.0


class _Place(NamedTuple):
    #: Grows when the partition's dates turn back, so that it waits for the others to turn too.
    archive: int
    date: float


class Pacer:
    def __init__(self) -> None:
        #: The place of the latest batch of each partition that has more to come.
        self._places: dict[int, _Place] = {}
        self._changed = asyncio.Event()

    def expect(self, partition: int) -> None:
        """The partition may hold older articles than any other."""
        self._places[partition] = self._in_present_archive(-math.inf)

    async def take_turn(self, partition: int, date: float) -> None:
        """Wait until no other partition has an earlier batch to send."""
        last = self._places.get(partition) or self._in_present_archive(date)
        place = self._places[partition] = _Place(last.archive + turns_back(last.date, date), date)
        self._announce()
        try:
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                while place > min(self._places.values()):
                    await self._changed.wait()
        except TimeoutError:
            # If it alone has turned back, it must not wait again at every batch.
            self._places[partition] = self._in_present_archive(date)

    def step_aside(self, partition: int) -> None:
        """The partition has caught up, or is not being read."""
        if self._places.pop(partition, None) is not None:
            self._announce()

    def _in_present_archive(self, date: float) -> _Place:
        return _Place(min((place.archive for place in self._places.values()), default=0), date)

    def _announce(self) -> None:
        self._changed.set()
        self._changed.clear()
