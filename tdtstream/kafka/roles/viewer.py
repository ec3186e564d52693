"""The viewer's two ties to Kafka: it reads the events, and it sends commands."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

from aiokafka import TopicPartition

from tdtstream.errors import RejectedError
from tdtstream.kafka.client.connections import closing, start_admin, start_producer
from tdtstream.kafka.client.cursor import Cursor, GapError
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.writer import Outgoing, send
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import persevere
from tdtstream.kafka.stage.step import part_name
from tdtstream.kafka.tasks import race
from tdtstream.records import wire
from tdtstream.records.commands import AnyCommand

log = logging.getLogger(__name__)

STAGE = "viewer"

_BATCH_RECORDS = 1000


class EventSink(Protocol):
    """The read model, which keeps its own positions."""

    def positions(self) -> dict[int, int]: ...

    def set_behind(self, partition: int, behind: bool) -> None: ...

    async def take(self, events: Sequence[bytes], positions: Mapping[int, int]) -> None: ...


class ViewerRole:
    """Every viewer reads all the events, so it needs no group."""

    def __init__(self, deployment: Deployment, sink: EventSink) -> None:
        self._deployment = deployment
        self._sink = sink
        self._lags: dict[int, int] = {}
        self._partitions = range(deployment.topics[deployment.names.events].partitions)
        for partition in self._partitions:
            sink.set_behind(partition, True)

    @property
    def lag(self) -> int | None:
        return sum(self._lags.values()) if self._lags else None

    async def run(self) -> None:
        deployment = self._deployment
        await race(
            *(
                persevere(deployment, STAGE, part_name(STAGE, each), partial(self._follow, each))
                for each in self._partitions
            )
        )

    async def _follow(self, partition: int) -> None:
        deployment = self._deployment
        source = TopicPartition(deployment.names.events, partition)
        part = part_name(STAGE, partition)
        async with Cursor.open(deployment.settings.kafka, source) as cursor:
            start, end = await cursor.bounds()
            cursor.seek(self._sink.positions().get(partition, start))
            deployment.health.block(part, "reading past events")
            while True:
                if cursor.position >= end:
                    deployment.health.clear(part)
                    self._sink.set_behind(partition, False)
                try:
                    batch = await cursor.read(_BATCH_RECORDS)
                except GapError as gap:
                    log.warning("%s: the viewer goes on from offset %d", gap, gap.start)
                    deployment.metrics.skipped.labels(STAGE).inc(gap.missed)
                    cursor.seek(gap.start)
                    continue
                self._lags[partition] = batch.waiting
                deployment.metrics.lag.labels(STAGE, partition).set(batch.waiting)
                if batch.records:
                    events = [record.value for record in batch.records if record.value]
                    await self._sink.take(events, {partition: batch.position})
                    deployment.metrics.records.labels(STAGE).inc(len(events))


async def events_origin(deployment: Deployment) -> str:
    """Tells these events from another deployment's, or another cluster's of the same name."""
    settings = deployment.settings.kafka
    async with (
        closing(await start_admin(settings)) as admin,
        deadline(settings, "describe the cluster"),
    ):
        cluster = await admin.describe_cluster()
    return f"{cluster['cluster_id']}/{deployment.names.events}"


async def send_command(deployment: Deployment, command: AnyCommand) -> None:
    """Put a command in order with its stream's articles. Few are sent, so no producer is kept."""
    settings, topic = deployment.settings.kafka, deployment.names.analysed
    record = Outgoing(command.stream.encode(), wire.encode(command))
    if len(record.value or b"") > deployment.room(topic):
        raise RejectedError("too_large", f"the command exceeds max.message.bytes of {topic}")
    async with (
        closing(await start_producer(settings)) as producer,
        deadline(settings, "send the command"),
    ):
        await send(producer, deployment.place(topic, command.stream), [record])
