"""One partition's detector in memory, and how it is rebuilt from Kafka."""

import asyncio
import gc
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import TypeVar

from aiokafka import TopicPartition
from msgspec.structs import replace

from tdtstream.detection import Detector
from tdtstream.errors import DamagedDataError
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.state import pieces
from tdtstream.kafka.state.journal import Entry, read_entries
from tdtstream.kafka.state.pieces import Checkpoint, Layout, Piece
from tdtstream.kafka.state.snapshots import Snapshot, SnapshotStore

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass
class State:
    """A detector and the point that it has reached. Only the replica's thread changes them."""

    detector: Detector
    checkpoint: Checkpoint
    #: The latest snapshot that this process has loaded or written, and the journal since then.
    snapshot: Snapshot | None = None
    journal_bytes: int = 0
    #: How many batches have changed it that Kafka may lack. After a failure with any, the state
    #: must be loaded again.
    unsettled: int = 0


class Replica:
    """Keeps the detector on a thread of its own, so that the event loop stays free."""

    def __init__(self, deployment: Deployment, partition: int, layout: Layout) -> None:
        self.state: State | None = None
        self.snapshots = SnapshotStore(deployment, partition)
        self.journal = TopicPartition(deployment.names.journal, partition)
        self._deployment = deployment
        self._partition = partition
        self._layout = layout
        self._thread = ThreadPoolExecutor(1, f"detector-{partition}")

    async def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Run on the detector's thread, after all earlier calls."""
        with self._deployment.health.computing():
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._thread, function, *arguments)

    def close(self) -> None:
        self.state = None
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def catch_up(self) -> State:
        """Reach the end of the journal, from the state in memory if that can be trusted."""
        if self.state is not None:
            await self.call(lambda: None)  # A cancelled call may still be running.
            # An empty state is loaded again, since another process may have stored `--state`.
            if self.state.checkpoint.entry and not self.state.unsettled:
                try:
                    await self._replay(self.state)
                    return self.state
                except DamagedDataError as error:
                    log.warning("loading a snapshot, since %s", error)
            self.state = None
            await self.call(gc.collect)  # Free the old state before the new one is loaded.
        self.state = await self._load_last() or await self._load_any()
        return self.state

    async def follow(self, state: State) -> None:
        """Apply the owner's journal as it is committed, until cancelled."""
        await self._replay(state, follow=True)

    async def seed(self, state: State, data: bytes) -> State:
        """Replace an empty state with this partition's streams from `--state`."""
        deployment = self._deployment

        def is_here(stream: str) -> bool:
            return bool(deployment.place(self.journal.topic, stream) == self.journal)

        self.state = None
        detector = await self.call(
            Detector.restore, data, deployment.settings.detector, True, is_here
        )
        # The seed counts as entry 1. If its snapshot is lost, the journal then shows a gap.
        checkpoint = replace(state.checkpoint, entry=1)
        encoded = await self.call(lambda: detector.freeze().encode())
        self.state = State(detector, checkpoint, await self.snapshots.write(checkpoint, encoded))
        return self.state

    async def _load_last(self) -> State | None:
        """Start from the snapshot that was written last, without reading the one before it.

        Returns ``None`` if it is unfinished or damaged, or is a stale one from a fenced process.
        """
        with suppress(DamagedDataError):
            for snapshot, parts in (await self.snapshots.read(last_only=True)).whole:
                state = await self.call(self._restore, snapshot, parts)
                await self._replay(state)
                return state
        return None

    async def _load_any(self) -> State:
        """Start from the newest snapshot that opens, or else from the journal's first entry."""
        found = await self.snapshots.read()
        empty = Detector(self._deployment.settings.detector, journal=True)
        state, damage = State(empty, Checkpoint(self._layout)), found.damage
        for snapshot, parts in found.whole:
            try:
                state = await self.call(self._restore, snapshot, parts)
                break
            except DamagedDataError as error:
                damage.append(f"the snapshot at offset {snapshot.offset}: {error}")
        found.whole.clear()
        for fault in damage:
            self._deployment.metrics.errors.labels("detector", "snapshot").inc()
            log.error("a damaged snapshot is passed over: %s", fault)
        try:
            await self._replay(state)
        except DamagedDataError as error:
            raise self._lost([*damage, str(error)]) from error
        if damage and not state.checkpoint.entry:
            raise self._lost(damage)
        return state

    def _restore(self, snapshot: Snapshot, parts: list[Piece]) -> State:
        self._layout.require(snapshot.checkpoint.layout)
        data = pieces.join(parts)
        parts.clear()  # So that a large state is not held once more while it is unpacked.
        detector = Detector.restore(data, self._deployment.settings.detector, journal=True)
        return State(detector, snapshot.checkpoint, snapshot)

    async def _replay(self, state: State, *, follow: bool = False) -> None:
        settings, start = self._deployment.settings.kafka, state.checkpoint.journal_offset
        async with aclosing(read_entries(settings, self.journal, start, follow=follow)) as journal:
            async for entries in journal:
                await self.call(_apply, state, entries)

    def _lost(self, causes: list[str]) -> DamagedDataError:
        return DamagedDataError(
            f"the state of detector {self._partition} cannot be rebuilt, since "
            f"{' and '.join(causes[-2:])}: start anew under another `name`, from a backup if "
            "you have one (see docs/operating.md)"
        )


def _apply(state: State, entries: list[Entry]) -> None:
    for entry in entries:
        have, number = state.checkpoint.entry, entry.checkpoint.entry
        if number <= have:
            continue
        state.checkpoint.layout.require(entry.checkpoint.layout)
        if number > have + 1:
            raise DamagedDataError(f"journal entries {have + 1} to {number - 1} are missing")
        state.unsettled += 1
        state.detector.apply_journal(entry.data)
        state.unsettled -= 1
        state.checkpoint = replace(entry.checkpoint, journal_offset=entry.end)
        state.journal_bytes += entry.stored_bytes
