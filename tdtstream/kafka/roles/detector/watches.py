"""Keeps a detector's part of ``NAME.watches`` equal to the watches that it holds."""

import asyncio

from tdtstream.detection import Detector
from tdtstream.kafka.client.cursor import Cursor
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.kafka.stage.step import Emit, Output
from tdtstream.kafka.state.replica import Replica, State
from tdtstream.kafka.state.watches import BATCH_RECORDS, place_of_list, read_list, to_outgoing
from tdtstream.records.watches import WatchRecords

_GUARD_SECONDS = 3.0


class WatchLister:
    def __init__(self, deployment: Deployment, replica: Replica) -> None:
        self.target = place_of_list(deployment)
        self._settings = deployment.settings
        self._replica = replica
        self._partition = replica.journal.partition
        self._edition = ("", 0)

    async def ensure_target(self) -> None:
        """Create the Kafka topic again if it was deleted. The state has all that it held."""
        await ensure_topics(self._settings, [self.target.topic])

    async def fill(self, state: State, emit: Emit) -> None:
        """Write whatever differs: as a rule nothing, but all after an upgrade or an import."""
        async with Cursor.open(self._settings.kafka, self.target) as cursor:
            self._edition = await _edition_of(cursor)
            listed = await read_list(cursor, self._partition)
        differing = list((await self._replica.call(_differences, state.detector, listed)).items())
        for start in range(0, len(differing), BATCH_RECORDS):
            output = Output(state.checkpoint.position)
            self._add(output, dict(differing[start : start + BATCH_RECORDS]))
            await emit(output)

    def add_changes(self, output: Output, detector: Detector) -> None:
        """Runs on the replica's thread."""
        self._add(output, detector.take_watches())

    async def guard(self) -> None:
        """Raise once the Kafka topic has lost what was written. A producer would not notice."""
        await asyncio.sleep(_GUARD_SECONDS)
        async with Cursor.open(self._settings.kafka, self.target) as cursor:
            while await _edition_of(cursor) == self._edition:
                await asyncio.sleep(_GUARD_SECONDS)
        raise SetbackError(f"{self.target.topic} was emptied or made anew")

    def _add(self, output: Output, watches: WatchRecords) -> None:
        for name, watch in watches.items():
            output.records[self.target].append(to_outgoing(self._partition, name, watch))


async def _edition_of(cursor: Cursor) -> tuple[str, int]:
    """The Kafka topic's id and its start, which compaction does not move."""
    return await cursor.pin(), (await cursor.bounds())[0]


def _differences(detector: Detector, listed: WatchRecords) -> WatchRecords:
    detector.take_watches()  # Changes count from here.
    held = detector.watches()
    return {name: held.get(name) for name in held | listed if held.get(name) != listed.get(name)}
