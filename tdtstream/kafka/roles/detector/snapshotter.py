"""When a working detector takes a snapshot, and how that is written beside the stream."""

import asyncio
import logging
import time

from tdtstream.detection import FrozenState
from tdtstream.kafka.client.failures import BrokerError
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.stage.step import Output
from tdtstream.kafka.state.pieces import Checkpoint
from tdtstream.kafka.state.replica import Replica, State

log = logging.getLogger(__name__)

#: The longest time between snapshots. Only a snapshot lets the journal be trimmed, and with it
#: the text of removed articles.
_LONGEST_SECONDS = 86_400


class Snapshotter:
    def __init__(self, deployment: Deployment, replica: Replica, state: State) -> None:
        self._metrics = deployment.metrics
        self._tuning = deployment.tuning
        self._replica = replica
        self._state = state
        self._partition = replica.journal.partition
        self._committed: asyncio.Queue[tuple[Checkpoint, FrozenState]] = asyncio.Queue()
        self._is_writing = False
        self._last_at = state.snapshot.written_at if state.snapshot else time.time()
        self._show()

    def is_due(self) -> bool:
        """Never while the one before is still waiting for its commit, or being written."""
        state, tuning = self._state, self._tuning
        self._metrics.journal_size.labels(self._partition).set(state.journal_bytes)
        last_size = state.snapshot.size if state.snapshot else 0
        enough = max(tuning.snapshot_growth * last_size, tuning.least_journal_bytes)
        overdue = time.time() - self._last_at > _LONGEST_SECONDS
        return not self._is_writing and (state.journal_bytes >= enough or overdue)

    def write_after(self, output: Output, checkpoint: Checkpoint, frozen: FrozenState) -> None:
        """`frozen` is the state that `output` leads to, so it must wait for that commit."""
        self._is_writing, self._last_at, self._state.journal_bytes = True, time.time(), 0
        output.after_commit.append(lambda _: self._committed.put_nowait((checkpoint, frozen)))

    async def run(self) -> None:
        while True:
            try:
                await self._write(*await self._committed.get())
            except BrokerError as error:
                self._metrics.errors.labels("detector", "snapshot").inc()
                log.warning("%s; the journal still holds everything", error)
            self._is_writing = False

    async def _write(self, checkpoint: Checkpoint, frozen: FrozenState) -> None:
        store, previous = self._replica.snapshots, self._state.snapshot
        data = await asyncio.to_thread(frozen.encode)
        self._state.snapshot = await store.write(checkpoint, data)
        # The one before is kept, in case this one turns out to be damaged.
        if previous is not None:
            await store.trim(keep=previous)
        self._metrics.snapshots.inc()
        self._show()

    def _show(self) -> None:
        if snapshot := self._state.snapshot:
            self._metrics.snapshot_size.labels(self._partition).set(snapshot.size)
            self._metrics.snapshot_time.labels(self._partition).set(snapshot.written_at)
