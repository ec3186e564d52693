"""A partition's snapshots in Kafka, and the trimming that they allow.

They are written outside transactions, since each holds committed state only. So a fenced process
can do no harm by finishing one, and a long write holds up no reader.
"""

import asyncio
import logging
import time
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.admin import RecordsToDelete

from tdtstream.errors import DamagedDataError
from tdtstream.kafka.client.connections import closing, start_admin, start_producer
from tdtstream.kafka.client.cursor import Cursor, GapError, place_of
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.kafka.client.writer import Outgoing, send
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.kafka.state import pieces
from tdtstream.kafka.state.pieces import Checkpoint, Piece

log = logging.getLogger(__name__)


class Snapshot(NamedTuple):
    """Where a good snapshot is stored."""

    checkpoint: Checkpoint
    offset: int
    size: int
    #: In epoch seconds.
    written_at: float


@dataclass
class Found:
    """What the Kafka topic holds."""

    #: Those with all their pieces, newest first.
    whole: list[tuple[Snapshot, list[Piece]]] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)


class SnapshotStore:
    def __init__(self, deployment: Deployment, partition: int) -> None:
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._source = TopicPartition(deployment.names.snapshots, partition)
        self._journal = TopicPartition(deployment.names.journal, partition)

    async def read(self, *, last_only: bool = False) -> Found:
        """With `last_only`, it reads no further back than the snapshot that was written last."""
        found = Found()
        parts: defaultdict[bytes, list[Piece]] = defaultdict(list)
        firsts: dict[bytes, tuple[int, float]] = {}
        for record in await self._read_records(last_only):
            try:
                piece = pieces.decode(record.value, place_of(record))
            except DamagedDataError as error:
                found.damage.append(str(error))
            else:
                parts[record.key].append(piece)
                firsts.setdefault(record.key, (record.offset, record.timestamp / 1000))
            await asyncio.sleep(0)  # Checking a large state would block the event loop.
        # An incomplete one is no fault: its writer was stopped, or is still at work.
        for key, some in parts.items():
            if pieces.are_whole(some):
                offset, written_at = firsts[key]
                size = sum(len(piece.data) for piece in some)
                found.whole.append((Snapshot(some[0].checkpoint, offset, size, written_at), some))
        found.whole.sort(key=lambda each: each[0].checkpoint.entry, reverse=True)
        return found

    async def _read_records(self, last_only: bool) -> list[ConsumerRecord]:
        async with Cursor.open(self._settings, self._source) as cursor:
            start, end = await cursor.bounds()
            try:
                if last_only and start < end:
                    start = max(start, await _start_of_last(cursor, end))
                cursor.seek(start)
                return [
                    each async for batch in cursor.read_until(end, 16) for each in batch.records
                ]
            except GapError as gap:
                raise SetbackError("the snapshots were trimmed as they were read") from gap

    async def write(self, checkpoint: Checkpoint, data: bytes) -> Snapshot:
        key = uuid.uuid4().hex.encode()
        offsets = []
        producer = await start_producer(self._settings, compression_type=None)
        async with closing(producer):
            for value in pieces.cut(checkpoint, data, self._deployment.tuning.piece_bytes):
                async with deadline(self._settings, "write a snapshot"):
                    offsets.append(await send(producer, self._source, [Outgoing(key, value)]))
        return Snapshot(checkpoint, max(offsets[0], 0), len(data), time.time())

    async def trim(self, keep: Snapshot) -> None:
        """Delete all that a restore from `keep`, or from a later snapshot, does not read."""
        before = {
            self._source: RecordsToDelete(keep.offset),
            self._journal: RecordsToDelete(keep.checkpoint.journal_offset),
        }
        try:
            async with (
                closing(await start_admin(self._settings)) as admin,
                deadline(self._settings, "trim the journal and snapshots"),
            ):
                await admin.delete_records(before)
        except BrokerError as error:
            self._deployment.metrics.errors.labels("detector", "trim").inc()
            log.warning("%s; they grow until the next snapshot tries again", error)


async def _start_of_last(cursor: Cursor, end: int) -> int:
    """Where the last snapshot starts, unless another writer's pieces lie among its own."""
    cursor.seek(end - 1)
    async for batch in cursor.read_until(end, 1):
        for record in batch.records:
            return end - 1 - pieces.decode(record.value, place_of(record)).index
    return end
