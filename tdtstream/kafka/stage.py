"""The transactional loop that both stages run, once for each partition that they own."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Protocol

from aiokafka import AIOKafkaProducer, TopicPartition

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.clients import closing, deadline, start_admin, start_producer
from tdtstream.kafka.cursor import Batch, Cursor, GapError
from tdtstream.kafka.deployment import Deployment
from tdtstream.kafka.membership import Membership, committed_offsets
from tdtstream.kafka.tasks import cancel, race
from tdtstream.kafka.transactions import BATCH_BYTES, Output, commit

log = logging.getLogger(__name__)

#: Outputs that may wait for a commit. When it is full the step stops, and so does fetching.
_OUTBOX = 6
#: An open transaction hides later records from readers, so a commit is given time to end.
_GRACE_SECONDS = 3
_LONGEST_TRANSACTION_SECONDS = 60


class Read(Protocol):
    async def __call__(self, limit: int, *, wait: bool = True) -> Batch: ...


Emit = Callable[[Output], Awaitable[None]]


class Step(Protocol):
    """What a stage does with one partition. It lasts while the partition is in this process."""

    async def recover(self, cursor: Cursor, committed: int | None) -> int:
        """Return the offset to read from. All earlier owners have been fenced."""

    async def run(self, read: Read, emit: Emit) -> None:
        """Turn records into outputs until cancelled. Outputs are committed in order."""

    async def stand_by(self) -> None:
        """Keep ready to take the partition over, until cancelled."""

    def close(self) -> None:
        """The partition has left this process."""


class Stage:
    def __init__(
        self, deployment: Deployment, name: str, topic: str, make_step: Callable[[int], Step]
    ) -> None:
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._metrics = deployment.metrics
        self._name = name
        self._topic = topic
        self._make_step = make_step
        self._membership = Membership(deployment, name, topic)
        self._steps: dict[int, Step] = {}

    async def run(self) -> None:
        """Work until cancelled, or until a fault that needs a person."""
        self._deployment.health.block(self._membership.part, "starting")
        # In this order, the group is left only after the last commit.
        attending = asyncio.create_task(self._membership.run())
        try:
            await race(self._supervise(), asyncio.shield(attending))
        finally:
            await cancel([attending])

    async def _supervise(self) -> None:
        """Keep one task for each partition that is owned or stood by for."""
        tasks: dict[tuple[int, bool], asyncio.Task[None]] = {}
        rebalance = asyncio.create_task(self._membership.shares.get())
        try:
            while True:
                watched = [rebalance, *tasks.values()]
                for task in (await asyncio.wait(watched, return_when=asyncio.FIRST_COMPLETED))[0]:
                    task.result()
                share = rebalance.result()
                rebalance = asyncio.create_task(self._membership.shares.get())
                duties = {(each, each in share.owned) for each in share.owned + share.standby}
                await self._reassign(tasks, duties)
                self._deployment.health.clear(self._membership.part)
                self._metrics.owned.labels(self._name).set(len(share.owned))
                log.info("the %s owns partitions %s", self._name, sorted(share.owned))
        finally:
            await cancel([rebalance, *tasks.values()])
            for step in self._steps.values():
                step.close()

    async def _reassign(
        self, tasks: dict[tuple[int, bool], asyncio.Task[None]], duties: set[tuple[int, bool]]
    ) -> None:
        await cancel([tasks.pop(duty) for duty in tasks.keys() - duties])
        for partition in self._steps.keys() - {partition for partition, _ in duties}:
            self._steps.pop(partition).close()
        for partition, owned in duties - tasks.keys():
            if partition not in self._steps:
                self._steps[partition] = self._make_step(partition)
            self._deployment.health.block(self._part(partition), "starting")
            attempt = partial(self._own if owned else self._stand_by, partition)
            tasks[partition, owned] = asyncio.create_task(
                self._deployment.persevere(self._name, self._part(partition), attempt)
            )

    def _part(self, partition: int) -> str:
        return part_name(self._name, partition)

    async def _stand_by(self, partition: int) -> None:
        await self._steps[partition].stand_by()

    async def _own(self, partition: int) -> None:
        """Take the partition over and work on it. Any failure leads back here."""
        start = time.monotonic()
        source, step = TopicPartition(self._topic, partition), self._steps[partition]
        async with closing(await start_admin(self._settings)) as admin:
            await self._membership.confirm(admin, partition)
        # Starting the producer fences the last owner and settles its transaction. Only then do
        # offsets and state stand still.
        async with (
            closing(await self._start_producer(partition)) as producer,
            Cursor.open(self._settings, source) as cursor,
        ):
            self._deployment.health.block(self._part(partition), "recovering")
            cursor.seek(await step.recover(cursor, await self._committed(source)))
            self._deployment.health.clear(self._part(partition))
            seconds = time.monotonic() - start
            self._metrics.recovery_time.labels(self._name).observe(seconds)
            log.info(
                "%s is working from offset %d",
                self._part(partition),
                cursor.position,
                extra={"stage": self._name, "partition": partition, "seconds": round(seconds, 3)},
            )
            outbox: asyncio.Queue[Output] = asyncio.Queue(_OUTBOX)
            await race(
                step.run(partial(self._read, cursor), outbox.put),
                self._commit_all(producer, source, outbox),
            )

    async def _start_producer(self, partition: int) -> AIOKafkaProducer:
        seconds = min(self._settings.timeout_seconds, _LONGEST_TRANSACTION_SECONDS)
        return await start_producer(
            self._settings,
            transactional_id=self._deployment.names.transactional_id(self._name, partition),
            transaction_timeout_ms=int(seconds * 1000),
            max_batch_size=BATCH_BYTES,
            # Any client can then read the events. A Kafka topic can still be set to compress.
            compression_type=None,
            # The pause while the broker is still finishing the transaction before.
            retry_backoff_ms=20,
        )

    async def _committed(self, source: TopicPartition) -> int | None:
        async with closing(await start_admin(self._settings)) as admin:
            group = self._membership.group
            return (await committed_offsets(admin, self._settings, group, [source]))[source]

    async def _read(self, cursor: Cursor, limit: int, *, wait: bool = True) -> Batch:
        try:
            return await cursor.read(limit, wait=wait)
        except GapError as gap:
            if self._settings.on_gap == "stop":
                raise TdtstreamError(f"{gap}: to go on regardless, set kafka.on_gap: skip") from gap
            log.error("%s: going on from offset %d", gap, gap.start)
            self._metrics.skipped.labels(self._name).inc(gap.missed)
            cursor.seek(gap.start)
            return Batch([], gap.start)

    async def _commit_all(
        self, producer: AIOKafkaProducer, source: TopicPartition, outbox: asyncio.Queue[Output]
    ) -> None:
        """Commit whatever is ready: one record when idle, thousands under load."""
        while True:
            outputs = [await outbox.get()]
            outputs += [outbox.get_nowait() for _ in range(outbox.qsize())]
            committing = asyncio.create_task(self._commit(producer, source, outputs))
            try:
                await asyncio.shield(committing)
            except asyncio.CancelledError:
                await asyncio.wait([committing], timeout=_GRACE_SECONDS)
                await cancel([committing])
                raise

    async def _commit(
        self, producer: AIOKafkaProducer, source: TopicPartition, outputs: list[Output]
    ) -> None:
        with self._metrics.commit_time.labels(self._name).time():
            async with deadline(self._settings, "commit"):
                first_offsets = await commit(producer, self._membership.group, source, outputs)
        for output in outputs:
            for callback in output.after_commit:
                callback(first_offsets)
        self._metrics.records.labels(self._name).inc(sum(each.consumed for each in outputs))
        if timestamps := [each.timestamp for each in outputs if each.timestamp is not None]:
            age = time.time() - min(timestamps) / 1000
            self._metrics.latency.labels(self._name).observe(max(age, 0))


def part_name(stage: str, partition: int) -> str:
    """How logs and readiness name one partition's work."""
    return f"{stage} {partition}"
