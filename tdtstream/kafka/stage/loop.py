"""The work on one partition: take it over, then read, run the step and commit."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.structs import OffsetAndMetadata

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.admin import group_offsets
from tdtstream.kafka.client.connections import closing, start_admin, start_producer
from tdtstream.kafka.client.cursor import Batch, Cursor, GapError
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of, producer_id_of
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.stage.markers import Markers
from tdtstream.kafka.stage.membership import Membership
from tdtstream.kafka.stage.settling import LONGEST_TRANSACTION_MS, settle
from tdtstream.kafka.stage.step import FirstOffsets, Output, Step, part_name
from tdtstream.kafka.stage.transactions import commit
from tdtstream.kafka.tasks import cancel, race

log = logging.getLogger(__name__)

#: Outputs that may wait for a commit. When it is full the step stops, and so does fetching.
_OUTBOX = 8
#: A transaction costs as much as a hundred records. So in a backlog, each one waits until it has
#: this many outputs, but no longer than this many seconds.
_GATHERED_OUTPUTS = 16
_GATHER_SECONDS = 0.5
#: Just under the least `max.message.bytes` that the daemon accepts.
_BATCH_BYTES = 990_000
#: How long a commit may go on after a stop. Left open, it would hide later records from readers.
_GRACE_SECONDS = 3


class PartitionLoop:
    def __init__(
        self, deployment: Deployment, membership: Membership, partition: int, step: Step
    ) -> None:
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._metrics = deployment.metrics
        self._membership = membership
        self._stage = membership.stage
        self._source = TopicPartition(membership.topic, partition)
        self._step = step

    async def run(self) -> None:
        """Work until cancelled. After a failure, calling it again starts from what Kafka holds."""
        start, partition = time.monotonic(), self._source.partition
        health, part = self._deployment.health, part_name(self._stage, partition)
        await self._membership.confirm(partition)
        # Starting the producer fences the last owner and settles its transaction. Only then do
        # offsets and state stand still.
        async with (
            closing(await self._start_producer()) as producer,
            Cursor.open(self._settings, self._source) as cursor,
        ):
            health.block(part, "recovering")
            cursor.seek(await self._step.recover(cursor, await self._committed_offset()))
            health.clear(part)
            seconds = time.monotonic() - start
            self._metrics.recovery_time.labels(self._stage).observe(seconds)
            log.info(
                "%s is working from offset %d",
                part,
                cursor.position,
                extra={"stage": self._stage, "partition": partition, "seconds": round(seconds, 3)},
            )
            outbox: asyncio.Queue[Output] = asyncio.Queue(_OUTBOX)
            await race(
                self._step.run(partial(self._read, cursor), outbox.put),
                self._commit_all(producer, outbox),
            )

    async def _start_producer(self) -> AIOKafkaProducer:
        name = self._deployment.names.transactional_id(self._stage, self._source.partition)
        targets = await self._step.find_targets()
        await settle(self._settings, name, self._membership.group, self._source, targets)
        timeout_ms = min(int(self._settings.timeout_seconds * 1000), LONGEST_TRANSACTION_MS)
        return await start_producer(
            self._settings,
            transactional_id=name,
            transaction_timeout_ms=timeout_ms,
            max_batch_size=_BATCH_BYTES,
            # Uncompressed events need no codec in the client. The broker can still compress them.
            compression_type=None,
            # The pause while the broker is still finishing the transaction before.
            retry_backoff_ms=20,
        )

    async def _committed_offset(self) -> OffsetAndMetadata | None:
        async with closing(await start_admin(self._settings)) as admin:
            offsets = await group_offsets(admin, self._settings, self._membership.group)
        return offsets.get(self._source)

    async def _read(self, cursor: Cursor, limit: int, *, briefly: bool = False) -> Batch:
        try:
            return await cursor.read(limit, briefly=briefly)
        except GapError as gap:
            if self._settings.on_gap == "stop":
                raise TdtstreamError(f"{gap}: to go on regardless, set kafka.on_gap: skip") from gap
            log.error("%s: going on from offset %d", gap, gap.start)
            self._metrics.skipped.labels(self._stage).inc(gap.missed)
            cursor.seek(gap.start)
            return Batch([], gap.start)

    async def _commit_all(self, producer: AIOKafkaProducer, outbox: asyncio.Queue[Output]) -> None:
        markers = Markers(link_of(producer), self._membership.group, self._source)
        async for outputs in _gather(outbox):
            committing = asyncio.create_task(self._commit(producer, outputs))
            try:
                written = await asyncio.shield(committing)
            except asyncio.CancelledError:
                await asyncio.wait([committing], timeout=_GRACE_SECONDS)
                await cancel([committing])
                raise
            # `settling` relies on this: no transaction begins while the last has records in doubt.
            async with deadline(self._settings, "see the last commit take effect"):
                await markers.written(producer_id_of(producer), written.keys())

    async def _commit(self, producer: AIOKafkaProducer, outputs: list[Output]) -> FirstOffsets:
        with self._metrics.commit_time.labels(self._stage).time():
            async with deadline(self._settings, "commit"):
                first_offsets = await commit(
                    producer, self._membership.group, self._source, outputs
                )
        for output in outputs:
            for callback in output.after_commit:
                callback(first_offsets)
        self._metrics.records.labels(self._stage).inc(sum(each.consumed for each in outputs))
        if timestamps := [each.timestamp for each in outputs if each.timestamp is not None]:
            age = time.time() - min(timestamps) / 1000
            self._metrics.latency.labels(self._stage).observe(max(age, 0))
        return first_offsets


async def _gather(outbox: asyncio.Queue[Output]) -> AsyncIterator[list[Output]]:
    """The outputs for each transaction: whatever is ready, and in a backlog what soon will be."""
    behind_since = None
    while True:
        outputs = [await outbox.get()]
        behind_since = behind_since or time.monotonic()
        # The wait grows with the backlog's age, so that a short burst is hardly delayed.
        with suppress(TimeoutError):
            async with asyncio.timeout(min(time.monotonic() - behind_since, _GATHER_SECONDS)):
                while outputs[-1].behind and len(outputs) < _GATHERED_OUTPUTS:
                    outputs.append(await outbox.get())
        outputs += [outbox.get_nowait() for _ in range(outbox.qsize())]
        if not outputs[-1].behind:
            behind_since = None
        yield outputs
