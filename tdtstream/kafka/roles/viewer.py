"""The viewer's tie to Kafka: it reads the events and the topic records."""

import asyncio
import logging
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from itertools import islice
from typing import Protocol

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from tdtstream.errors import RejectedError
from tdtstream.kafka.client.connections import closing, start_admin, start_producer
from tdtstream.kafka.client.cursor import Batch, Cursor, GapError
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.writer import Outgoing, send
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import SetbackError, persevere
from tdtstream.kafka.roles.continuity import Continuity
from tdtstream.kafka.stage.step import part_name
from tdtstream.kafka.tasks import race
from tdtstream.records import removals, wire
from tdtstream.records.commands import AnyCommand
from tdtstream.records.removals import RemovalNote

log = logging.getLogger(__name__)

STAGE = "viewer"

_BATCH_RECORDS = 1000
_RECORDS_PART = f"{STAGE} of topic records"


class Sink(Protocol):
    """The read model, which keeps its own positions in the events."""

    def positions(self) -> dict[int, int]: ...

    def set_behind(self, source: Hashable, behind: bool) -> None: ...

    async def take(
        self,
        events: Sequence[bytes],
        positions: Mapping[int, int],
        records: Mapping[str, bytes | None] = ...,
    ) -> None: ...

    async def recorded_keys(self) -> list[str]: ...

    async def seqs(self) -> dict[str, int]: ...

    async def removals_id(self) -> str | None: ...

    async def set_removals_id(self, topic_id: str) -> None: ...

    async def bridge_gap(self, streams: Collection[str], missed: Sequence[RemovalNote]) -> None: ...

    async def forget(self, streams: Collection[str]) -> None: ...


class ViewerRole:
    """Every viewer reads everything, so it needs no group."""

    def __init__(self, deployment: Deployment, sink: Sink) -> None:
        self._deployment = deployment
        self._sink = sink
        self._removals = TopicPartition(deployment.names.removals, 0)
        self._lags: dict[int, int] = {}
        partitions = range(deployment.topics[deployment.names.events].partitions)
        self._caught_up = {partition: asyncio.Event() for partition in partitions}
        self._records_lost = asyncio.Event()
        self._has_read_past_events = False
        for source in (*partitions, _RECORDS_PART):
            sink.set_behind(source, True)

    @property
    def lag(self) -> int | None:
        return sum(self._lags.values()) if self._lags else None

    async def run(self) -> None:
        parts = {part_name(STAGE, p): partial(self._follow_events, p) for p in self._caught_up}
        await race(
            *(persevere(self._deployment, STAGE, name, part) for name, part in parts.items()),
            persevere(self._deployment, STAGE, _RECORDS_PART, self._follow_records),
        )

    async def _follow_events(self, partition: int) -> None:
        deployment = self._deployment
        source = TopicPartition(deployment.names.events, partition)
        part = part_name(STAGE, partition)
        async with Cursor.open(deployment.settings.kafka, source) as cursor:
            start, end = await cursor.bounds()
            cursor.seek(self._sink.positions().get(partition, start))
            deployment.health.block(part, "reading past events")
            # Release 0.1.0, which stored no id, passed over the events that it did not know.
            is_exact = await self._sink.removals_id()
            continuity = Continuity(await self._stored_seqs(source) if is_exact else {})
            is_behind = True
            while True:
                try:
                    batch = await cursor.read(_BATCH_RECORDS, briefly=is_behind)
                except GapError as gap:
                    end, is_behind = await self._pass(gap, cursor, continuity), True
                    continue
                if stream := continuity.find_break(batch.records):
                    await self._bridge(f"{source.topic} lacks events of stream {stream!r}", source)
                    (_, end), is_behind = await cursor.bounds(), True
                await self._take_events(partition, batch)
                if is_behind and batch.position >= end:
                    is_behind = False
                    deployment.health.clear(part)
                    self._sink.set_behind(partition, False)
                    self._caught_up[partition].set()

    async def _take_events(self, partition: int, batch: Batch) -> None:
        metrics = self._deployment.metrics
        self._lags[partition] = batch.waiting
        metrics.lag.labels(STAGE, partition).set(batch.waiting)
        if batch.position != self._sink.positions().get(partition):
            events = [record.value for record in batch.records if record.value]
            await self._sink.take(events, {partition: batch.position})
            metrics.records.labels(STAGE).inc(len(events))

    async def _pass(self, gap: GapError, cursor: Cursor, continuity: Continuity) -> int:
        """Go on after events that are gone, and return the partition's end."""
        deployment, source = self._deployment, cursor.source
        _, end = await cursor.bounds()
        deployment.metrics.skipped.labels(STAGE).inc(gap.missed)
        # The last offset of a partition is a transaction's marker, and no event.
        only_a_marker = gap.missed == 1 and gap.start == end
        replaced_in_sight = not gap.missed and self._caught_up[source.partition].is_set()
        if only_a_marker or replaced_in_sight:
            log.warning("%s: the viewer goes on from offset %d", gap, gap.start)
        else:
            await self._bridge(str(gap), source)
            continuity.start_again()
        cursor.seek(gap.start)
        return end

    async def _stored_seqs(self, source: TopicPartition) -> dict[str, int]:
        place, held = self._deployment.place, await self._sink.seqs()
        return {stream: held[stream] for stream in held if place(source.topic, stream) == source}

    async def _bridge(self, gap: str, source: TopicPartition) -> None:
        """A missed event may have been a takedown, whose article must not stay in sight."""
        sink = self._sink
        sink.set_behind(source.partition, True)
        sink.set_behind(_RECORDS_PART, True)
        seqs = await self._stored_seqs(source)
        missed = await self._read_removals(seqs)
        if missed is None:
            log.warning(
                "%s, and %s may not list the removals among them: the viewer erases %d stream(s)",
                *(gap, self._removals.topic, len(seqs)),
            )
            await sink.forget(seqs)
        else:
            log.warning("%s: the viewer applies the %d removal(s) since then", gap, len(missed))
            await sink.bridge_gap(seqs, missed)
        self._records_lost.set()

    async def _read_removals(self, seqs: Mapping[str, int]) -> list[RemovalNote] | None:
        """Those of each stream after its `seq`, or ``None`` unless all are sure to be there."""
        missed = []
        async with Cursor.open(self._deployment.settings.kafka, self._removals) as cursor:
            topic_id = await cursor.pin()
            if not topic_id or topic_id != await self._sink.removals_id():
                return None
            _, end = await cursor.bounds()
            cursor.seek(0)
            try:
                async for batch in cursor.read_until(end, _BATCH_RECORDS):
                    notes = (removals.decode(record.value or b"") for record in batch.records)
                    missed += [note for note in notes if note.seq > seqs.get(note.stream, note.seq)]
            except (GapError, msgspec.DecodeError):
                return None
        return missed

    async def _wait_for_events(self) -> None:
        """Wait until the past events are read, and store the id of the Kafka topic of removals.

        That Kafka topic notes every removal from now on. If the id has changed by the next gap,
        it was made anew in between, and may lack some.
        """
        async with Cursor.open(self._deployment.settings.kafka, self._removals) as cursor:
            topic_id = await cursor.pin()
        for caught_up in self._caught_up.values():
            await caught_up.wait()
        await self._sink.set_removals_id(topic_id)
        self._has_read_past_events = True

    async def _follow_records(self) -> None:
        """Read them all at each start, since a tombstone is not kept for as long as an event."""
        deployment = self._deployment
        deployment.health.block(_RECORDS_PART, "reading topic records")
        # The events go first, so that topics are stored in the order in which they began.
        # Only once: after a later setback, events may have been missed before the id changed.
        if not self._has_read_past_events:
            await self._wait_for_events()
        self._records_lost.clear()
        name = deployment.names.topics
        async with AsyncExitStack() as stack:
            cursors = [
                await stack.enter_async_context(
                    Cursor.open(deployment.settings.kafka, TopicPartition(name, partition))
                )
                for partition in range(deployment.topics[name].partitions)
            ]
            try:
                await self._take_all_records(cursors)
                if not self._records_lost.is_set():
                    deployment.health.clear(_RECORDS_PART)
                    self._sink.set_behind(_RECORDS_PART, False)
                await race(self._records_lost.wait(), *map(self._take_new_records, cursors))
            except GapError as gap:
                raise SetbackError(f"{name} was emptied") from gap
        raise SetbackError("it has missed events, and reads its topic records again")

    async def _take_all_records(self, cursors: Iterable[Cursor]) -> None:
        """Only the last under each key is stored: an earlier one may hold a removed title."""
        records: dict[str, bytes | None] = {}
        for cursor in cursors:
            await cursor.pin()
            async for batch in cursor.read_all(_BATCH_RECORDS):
                records |= _by_key(batch.records)
        # No records at all means that the detector has yet to write them, so delete none.
        if records:
            records = dict.fromkeys(await self._sink.recorded_keys()) | records
        remaining = iter(records.items())
        while some := dict(islice(remaining, _BATCH_RECORDS)):
            await self._sink.take([], {}, some)

    async def _take_new_records(self, cursor: Cursor) -> None:
        async for batch in cursor.read_until(None, _BATCH_RECORDS):
            if batch.records:
                await self._sink.take([], {}, _by_key(batch.records))


def _by_key(records: Iterable[ConsumerRecord]) -> dict[str, bytes | None]:
    return {(record.key or b"").decode(errors="replace"): record.value for record in records}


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
