"""Keeps an analyser's partitions roughly level by date while they work off a backlog.

The detector does the fine ordering, but only among the records that it has room to hold.
"""

import asyncio
import math
from contextlib import suppress

#: A wild date or a stalled partition costs the others no more than this for each batch.
_LONGEST_WAIT_SECONDS = 1.0


class Pacer:
    def __init__(self) -> None:
        #: The date of the latest batch of each partition that has more to come.
        self._dates: dict[int, float] = {}
        self._changed = asyncio.Event()

    def expect(self, partition: int) -> None:
        """The partition may hold older articles than any other."""
        self._dates[partition] = -math.inf

    async def take_turn(self, partition: int, date: float) -> None:
        """Wait until no other partition has an older batch to send."""
        self._dates[partition] = date
        self._announce()
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                while date > min(self._dates.values()):
                    await self._changed.wait()

    def step_aside(self, partition: int) -> None:
        """The partition has caught up, or is not being read."""
        if self._dates.pop(partition, None) is not None:
            self._announce()

    def _announce(self) -> None:
        self._changed.set()
        self._changed.clear()
