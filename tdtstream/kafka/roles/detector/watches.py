"""Keeps a detector's part of ``NAME.watches`` equal to the watches that it holds."""

from tdtstream.detection import Detector
from tdtstream.kafka.client.cursor import Cursor
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.kafka.roles.detector.editions import find_edition, guard_edition
from tdtstream.kafka.stage.step import Emit, Output
from tdtstream.kafka.state.replica import Replica, State
from tdtstream.kafka.state.watches import BATCH_RECORDS, place_of_list, read_list, to_outgoing
from tdtstream.records.watches import WatchRecords


class WatchLister:
    def __init__(self, deployment: Deployment, replica: Replica) -> None:
        self.target = place_of_list(deployment)
        self._settings = deployment.settings
        self._replica = replica
        self._partition = replica.journal.partition
        self._edition = ""

    async def ensure_target(self) -> None:
        """Create the Kafka topic again if it was deleted. The state has all that it held."""
        await ensure_topics(self._settings, [self.target.topic])

    async def fill(self, state: State, emit: Emit) -> None:
        """Write the watches that the list lacks or has wrong, as after an upgrade or `--state`."""
        async with Cursor.open(self._settings.kafka, self.target) as cursor:
            self._edition, _ = await find_edition(cursor)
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
        await guard_edition(self._settings.kafka, self.target, self._edition)

    def _add(self, output: Output, watches: WatchRecords) -> None:
        for name, watch in watches.items():
            output.records[self.target].append(to_outgoing(self._partition, name, watch))


def _differences(detector: Detector, listed: WatchRecords) -> WatchRecords:
    detector.take_watches()  # Changes count from here.
    held = detector.watches()
    return {name: held.get(name) for name in held | listed if held.get(name) != listed.get(name)}
