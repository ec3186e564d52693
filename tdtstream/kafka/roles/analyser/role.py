"""Passes each input partition that this process owns through its pool of workers."""

import asyncio
import logging
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from aiokafka.structs import OffsetAndMetadata

from tdtstream.kafka.client.cursor import Batch, Cursor
from tdtstream.kafka.client.reader import to_input_record
from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.charter import Origin
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.topics import BOOKMARK_PARTITION
from tdtstream.kafka.roles.analyser.bookmarks import Bookmarks, provenance
from tdtstream.kafka.roles.analyser.guard import RejectionGuard
from tdtstream.kafka.roles.analyser.pacing import Pacer
from tdtstream.kafka.stage.dead_letters import add_dead_letter
from tdtstream.kafka.stage.echoes import add_echo
from tdtstream.kafka.stage.step import Emit, Output, Read, part_name
from tdtstream.kafka.stage.supervisor import Stage
from tdtstream.kafka.tasks import race
from tdtstream.records import wire
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.sources.registry import RegistryDecoder, RegistryError
from tdtstream.steps.pool import AnalysedBatch, AnalyserPool, Encoded

log = logging.getLogger(__name__)

STAGE = "analyser"

_DATES_SAMPLED = 5
_REGISTRY_PAUSE_SECONDS = 1


class AnalyserRole:
    """What the partitions of one process share."""

    def __init__(self, deployment: Deployment, origin: Origin, pool: AnalyserPool) -> None:
        self.deployment = deployment
        self.origin = origin
        self.pool = pool
        self.registry = RegistryDecoder(deployment.settings.input)
        self.pacer = Pacer()
        self.resumed = asyncio.Event()
        self._deaths = 0

    async def run(self) -> None:
        with self.deployment.health.blocked(STAGE, "starting its workers"):
            await asyncio.wrap_future(self.pool.ready)
        topic = self.deployment.names.articles
        await Stage(self.deployment, STAGE, topic, lambda each: _AnalyserStep(self, each)).run()

    def resume(self) -> None:
        """Let the paused partitions go on."""
        self.resumed.set()
        self.resumed.clear()

    def count_deaths(self) -> None:
        deaths = self.pool.deaths
        self.deployment.metrics.errors.labels(STAGE, "worker").inc(deaths - self._deaths)
        self._deaths = deaths


class _Job(NamedTuple):
    batch: Batch
    #: ``None`` if the batch has no records.
    analysis: asyncio.Future[AnalysedBatch] | None


class _AnalyserStep:
    def __init__(self, role: AnalyserRole, partition: int) -> None:
        self._role = role
        self._deployment = role.deployment
        self._metrics = role.deployment.metrics
        self._partition = partition
        self._name = part_name(STAGE, partition)
        self._bookmarks = Bookmarks(role.deployment, role.origin, partition)
        #: The input offset that the latest output reached.
        self._position: int | None = None

    async def find_targets(self) -> dict[str, list[int]]:
        names = self._deployment.names
        shared = self._deployment.every_partition(names.analysed, names.dead_letters)
        return shared | {names.register: [BOOKMARK_PARTITION]}

    async def recover(self, cursor: Cursor, committed: OffsetAndMetadata | None) -> int:
        # So the first output is committed even if empty, and gives the register a bookmark.
        self._position = None
        return await self._bookmarks.find(await cursor.pin(), committed)

    async def run(self, read: Read, emit: Emit) -> None:
        pool, pacer = self._role.pool, self._role.pacer
        jobs: asyncio.Queue[_Job] = asyncio.Queue()
        # One more than the workers, so that none of them waits for the event loop.
        room = asyncio.Semaphore(pool.size + 1)

        async def start_jobs() -> None:
            while await room.acquire():
                batch = await read(self._deployment.tuning.analyser_batch)
                records = await self._as_json([to_input_record(each) for each in batch.records])
                analysis = asyncio.wrap_future(pool.submit(records)) if records else None
                jobs.put_nowait(_Job(batch, analysis))

        async def finish_jobs() -> None:
            guard = RejectionGuard(self._name)
            while True:
                await self._finish(await jobs.get(), guard, emit)
                room.release()

        pacer.expect(self._partition)
        try:
            await race(start_jobs(), finish_jobs())
        finally:
            pacer.step_aside(self._partition)
            while not jobs.empty():
                if analysis := jobs.get_nowait().analysis:
                    analysis.cancel()

    async def stand_by(self) -> None:
        """There is no state to keep warm."""
        self._deployment.health.clear(self._name)
        await asyncio.Event().wait()

    def close(self) -> None:
        """There is no state to drop."""

    async def _as_json(self, records: list[InputRecord]) -> list[InputRecord]:
        """Waits for as long as the Schema Registry is needed and gives no answer."""
        registry, health = self._role.registry, self._deployment.health
        if not registry.is_needed(records):
            return records
        part, logged = f"{self._name}'s schemas", ""
        try:
            while True:
                try:
                    return await asyncio.to_thread(registry.decode, records)
                except RegistryError as error:
                    health.block(part, str(error))
                    self._metrics.errors.labels(STAGE, "registry").inc()
                    if str(error) != logged:
                        logged = str(error)
                        log.warning("%s waits: %s", self._name, error)
                self._role.pacer.step_aside(self._partition)
                await asyncio.sleep(_REGISTRY_PAUSE_SECONDS)
        finally:
            health.clear(part)

    async def _finish(self, job: _Job, guard: RejectionGuard, emit: Emit) -> None:
        analysis = await job.analysis if job.analysis else AnalysedBatch()
        self._role.count_deaths()
        batch, results = job.batch, self._within_limit(analysis.results)
        if (date := _typical_date(results)) is not None:
            await self._role.pacer.take_turn(self._partition, date)
        if date is None or not batch.behind:
            self._role.pacer.step_aside(self._partition)

        alarm = guard.inspect(results)
        if alarm is not None and self._deployment.settings.kafka.pause_on_rejections:
            # What precedes the trouble goes out. The rest stays in the input, for a restart.
            before = Batch(batch.records[:alarm], batch.records[alarm].offset)
            await self._emit(self._output(before, results[:alarm]), emit)
            await self._pause()
            batch, results = batch._replace(records=batch.records[alarm:]), results[alarm:]
        output = self._output(batch, results)
        output.after_commit.append(lambda _: self._count_tags(analysis))
        await self._emit(output, emit)

    async def _emit(self, output: Output, emit: Emit) -> None:
        """An empty output is emitted too, if transaction markers have moved its position."""
        if output.position != self._position:
            self._position = output.position
            self._bookmarks.add(output)
            await emit(output)

    def _output(self, batch: Batch, results: Sequence[Encoded | Rejection]) -> Output:
        deployment, output = self._deployment, Output.of(batch)
        for record, result in zip(batch.records, results, strict=True):
            if isinstance(result, Rejection):
                add_dead_letter(output, deployment, STAGE, record, result)
                continue
            target = deployment.place(deployment.names.analysed, result.stream)
            headers = provenance(record)
            output.records[target].append(Outgoing(result.stream.encode(), result.payload, headers))
            if record.value is None:
                tombstone = wire.decode(result.payload)
                if isinstance(tombstone, Analysed) and wire.needs_echo(tombstone):
                    add_echo(output, deployment, wire.Echo(tombstone), target.partition, headers)
        return output

    def _within_limit(self, results: list[Encoded | Rejection]) -> list[Encoded | Rejection]:
        topic = self._deployment.names.analysed
        room = self._deployment.room(topic)
        return [
            Rejection("too_large", f"once analysed it exceeds max.message.bytes of {topic}")
            if isinstance(result, Encoded) and len(result.payload) > room
            else result
            for result in results
        ]

    async def _pause(self) -> None:
        log.error(
            "%s is paused. Mend the settings and restart, or send SIGUSR1 to let these records "
            "become dead letters",
            self._name,
        )
        self._role.pacer.step_aside(self._partition)
        with self._metrics.paused.track_inprogress():
            await self._role.resumed.wait()
        log.info("%s is resumed", self._name)

    def _count_tags(self, analysis: AnalysedBatch) -> None:
        self._metrics.tagged.inc(len(analysis.tag_counts))
        self._metrics.tagging_time.inc(analysis.tagging_seconds)
        self._metrics.tags.inc(sum(analysis.tag_counts))
        self._metrics.untagged.inc(analysis.tag_counts.count(0))


def _typical_date(results: Sequence[Encoded | Rejection]) -> float | None:
    """The median date of a few articles, so that one wild date does not count."""
    sample = results[:: len(results) // _DATES_SAMPLED + 1]
    articles = [wire.decode(each.payload) for each in sample if isinstance(each, Encoded)]
    dates = [a.published_at for a in articles if isinstance(a, Analysed) and a.published_at]
    return statistics.median(dates) if dates else None
