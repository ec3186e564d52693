"""One deployment: its processes, its input, and what it has written."""

import asyncio
import json
import sys
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from pathlib import Path
from typing import Any, Self

import httpx
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, RecordsToDelete
from aiokafka.protocol.admin import DeleteGroupsRequest

from tdtstream.kafka.client.connections import (
    closing,
    start_admin,
    start_consumer,
    start_producer,
)
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.metadata import locate
from tdtstream.kafka.client.writer import Outgoing, send
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.creating import create_topic
from tdtstream.kafka.deployment.topics import Names, ensure_topics, plan_topics
from tdtstream.records import wire
from tdtstream.records.commands import AnyCommand
from tdtstream.settings import Settings
from tools.broker import free_port
from tools.rig.process import Process, until

OUTCOMES = {"topic.new", "topic.tracked", "article.skipped", "article.updated", "article.removed"}

Sections = Mapping[str, Any]
Event = dict[str, Any]


def is_outcome(event: Event) -> bool:
    """Whether it is the one answer to an input record."""
    return event["type"] in OUTCOMES and "command_id" not in event and "echo" not in event


class Rig:
    """An async context manager, which creates the Kafka topics and in the end deletes them."""

    def __init__(
        self, servers: str, folder: Path, input_partitions: int = 1, **sections: Sections
    ) -> None:
        """`sections` are settings, as in a configuration file."""
        name = f"rig-{uuid.uuid4().hex[:12]}"
        own = {"name": name, "kafka": {"bootstrap_servers": servers, "input_topic": f"{name}-in"}}
        self._config = _merged(own, sections)
        self.settings = Settings(**self._config)
        self.names = Names(self.settings)
        self.folder = folder.resolve() / name
        self.processes: list[Process] = []
        self.input_partitions = input_partitions
        #: Whether the input has only ever had one partition.
        self.is_ordered = input_partitions == 1
        #: What earlier Kafka topics of the input's name held.
        self.deleted_input: list[ConsumerRecord] = []
        self._kafka = self.settings.kafka
        self._http = httpx.AsyncClient(timeout=120, trust_env=False)

    async def __aenter__(self) -> Self:
        self.folder.mkdir(parents=True)
        await self._create_like_input(self.names.articles, self.input_partitions)
        self._topics = set(await ensure_topics(self.settings))
        return self

    async def __aexit__(self, *_: object) -> None:
        self.halt()
        await self._http.aclose()
        async with await self.admin() as admin:
            await admin.delete_topics(list(self._topics))

    def halt(self) -> None:
        """End every process, as before a long audit: a quiet stream would close topics."""
        for process in self.processes:
            process.kill()

    async def admin(self) -> AbstractAsyncContextManager[AIOKafkaAdminClient]:
        return closing(await start_admin(self._kafka))

    def config_file(self) -> Path:
        file = self.folder / "config.yaml"
        file.write_text(json.dumps(self._config))
        return file

    def start(
        self,
        *roles: str,
        arguments: Sequence[str] = (),
        fork: bool = True,
        python: Path | None = None,
        **sections: Sections,
    ) -> Process:
        """Start a daemon on an empty disk.

        With `fork` it starts quickly, and also takes the arguments of `tools.rig.launcher`.
        `python` is that of another installation, such as an earlier release.
        """
        folder, port = (
            self.folder / f"{len(self.processes)}-{'-'.join(roles) or 'all'}",
            free_port(),
        )
        folder.mkdir()
        config = folder / "config.yaml"
        config.write_text(json.dumps(_merged(self._config, {**sections, "http": {"port": port}})))
        command = ["run", f"--config={config}", *(f"--role={role}" for role in roles), *arguments]
        python = python or (None if fork else Path(sys.executable))
        self.processes.append(Process(command, folder, port, self._http, python))
        return self.processes[-1]

    async def send(
        self,
        records: Iterable[Mapping[str, Any] | bytes | Outgoing],
        partition: int = 0,
        topic: str | None = None,
    ) -> None:
        """Put articles, raw values or whole records on the input, or on another Kafka topic."""
        target = TopicPartition(topic or self.names.articles, partition)
        async with (
            closing(await start_producer(self._kafka)) as producer,
            deadline(self._kafka, "send"),
        ):
            await send(producer, target, [_outgoing(record) for record in records])

    async def command(self, command: AnyCommand) -> None:
        """Send a command as a viewer does."""
        deployment = await Deployment.inspect(self.settings)
        topic, partition = deployment.place(self.names.analysed, command.stream)
        await self.send([Outgoing(command.stream.encode(), wire.encode(command))], partition, topic)

    async def send_at_once(self, *partitions: Iterable[Mapping[str, Any]]) -> float:
        """Make a backlog appear on the input in one instant, and return that as epoch seconds."""
        transactional_id = self.names.transactional_id("rig", 0)
        async with closing(
            await start_producer(self._kafka, transactional_id=transactional_id)
        ) as producer:
            await producer.begin_transaction()
            for partition, records in enumerate(partitions):
                target = TopicPartition(self.names.articles, partition)
                await send(producer, target, [_outgoing(record) for record in records])
            start = time.time()
            await producer.commit_transaction()
        return start

    async def grow(self, topic: str, partitions: int) -> None:
        async with await self.admin() as admin:
            await admin.create_partitions({topic: NewPartitions(partitions)})
        await self._shows(topic, partitions)
        if topic == self.names.articles:
            self.input_partitions, self.is_ordered = partitions, False

    async def trim(self, topic: str, offset: int, partition: int = 0) -> None:
        """Delete the records before `offset`, as retention would."""
        async with await self.admin() as admin:
            await admin.delete_records({TopicPartition(topic, partition): RecordsToDelete(offset)})

    async def recreate_input(self, partitions: int = 1) -> None:
        self.deleted_input += await self.read(self.names.articles)
        await self.delete(self.names.articles)
        await self._create_like_input(self.names.articles, partitions)
        self.input_partitions = partitions

    async def delete(self, topic: str) -> None:
        async with await self.admin() as admin:
            await admin.delete_topics([topic])

    async def go_back_to_first_release(self) -> None:
        """Delete the Kafka topics that release 0.1.0 did not have. No daemon may be running."""
        later = {self.names.register, self.names.topics, self.names.watches, self.names.removals}
        async with await self.admin() as admin:
            await admin.delete_topics(list(later))

            async def are_gone() -> bool:
                return later.isdisjoint(await admin.list_topics())

            await until(are_gone, "the Kafka topics to go")

    async def move_offset(self, stage: str, offset: int) -> None:
        """Commit an offset of partition 0 with no note, as 0.1.0 and Kafka's own tools do."""
        topic = self.names.articles if stage == "analyser" else self.names.analysed
        consumer = await start_consumer(self._kafka, group_id=self.names.group(stage))
        async with closing(consumer):
            consumer.assign([source := TopicPartition(topic, 0)])
            await consumer.commit({source: offset})

    async def delete_group(self, stage: str) -> None:
        """As when its offsets expire. The stage's processes must have ended."""

        async def is_deleted() -> bool:
            group = self.names.group(stage)
            async with await self.admin() as admin:
                coordinator = await admin.find_coordinator(group)
                reply = await link_of(admin).send(coordinator, DeleteGroupsRequest([group]))
            return not reply.results[0][1]

        await until(is_deleted, f"the {stage} group to be deleted")

    async def drained(self) -> None:
        """Wait until both stages have committed all their input."""
        await until(self.is_drained, f"{self.folder} to drain")

    async def is_drained(self) -> bool:
        try:
            # The detectors twice, since one may have sent another an echo as they were asked.
            for stage in "analyser", "detector", *["detector"] * (self._kafka.partitions > 1):
                if await self.lag(stage):
                    return False
        except BrokerError:
            return False
        return True

    async def lag(self, stage: str) -> int:
        topic = self.names.articles if stage == "analyser" else self.names.analysed
        ends = await self.ends(topic)
        async with await self.admin() as admin, deadline(self._kafka, "read offsets"):
            done = await admin.list_consumer_group_offsets(self.names.group(stage))
        return sum(
            abs(end - (done[each].offset if each in done else 0)) for each, end in ends.items()
        )

    async def ends(self, topic: str) -> dict[TopicPartition, int]:
        """The end of each partition, open transactions included."""
        consumer = await start_consumer(
            self._kafka, isolation_level="read_uncommitted", retry_backoff_ms=10
        )
        async with closing(consumer), deadline(self._kafka, "find the ends"):
            partitions = sorted((await locate(link_of(consumer), topic)).leaders)
            sources = [TopicPartition(topic, each) for each in partitions]
            return dict(await consumer.end_offsets(sources))

    async def read(self, topic: str) -> list[ConsumerRecord]:
        """All that a read-committed consumer sees now."""
        sources, records = list(await self.ends(topic)), []
        consumer = await start_consumer(
            self._kafka, auto_offset_reset="earliest", fetch_max_wait_ms=20
        )
        async with closing(consumer):
            consumer.assign(sources)
            for source, end in (await consumer.end_offsets(sources)).items():
                while await consumer.position(source) < end:
                    records += (await consumer.getmany(source, timeout_ms=50)).get(source, [])
        return records

    async def events(self) -> list[Event]:
        return [json.loads(record.value) for record in await self.read(self.names.events)]

    async def records(self) -> dict[str, Event]:
        """By key, what the compacted ``NAME.topics`` comes to."""
        latest = {each.key.decode(): each.value for each in await self.read(self.names.topics)}
        return {key: json.loads(value) for key, value in latest.items() if value}

    async def group_is_empty(self, stage: str) -> None:
        """Wait until the sessions of the stage's killed processes have expired."""

        async def is_empty() -> bool:
            async with await self.admin() as admin:
                (response,) = await admin.describe_consumer_groups([self.names.group(stage)])
            return bool(response.groups[0][2] == "Empty")

        await until(is_empty, f"the {stage} group to empty")

    async def replay_of(self, articles: Iterable[Event], *options: str) -> list[Event]:
        file = self.folder / "articles.jsonl"
        file.write_text("".join(f"{json.dumps(article)}\n" for article in articles))
        return await self.replay(str(file), *options)

    async def replay_input(self) -> list[Event]:
        """The events of all that was ever sent, in Kafka topics since deleted too."""
        if not self.deleted_input:
            return await self.replay(f"kafka:{self.names.articles}")
        self._topics.add(whole := f"{self.names.articles}-whole")
        await self._create_like_input(whole, 1)
        records = [*self.deleted_input, *await self.read(self.names.articles)]
        await self.send([Outgoing(r.key, r.value, list(r.headers)) for r in records], topic=whole)
        return await self.replay(f"kafka:{whole}")

    async def replay(self, *arguments: str) -> list[Event]:
        """The events of `tdtstream replay` under the same settings."""
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tdtstream", "replay", f"--config={self.config_file()}"),
            *arguments,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        output, errors = await child.communicate()
        if not output:
            raise ChildProcessError(errors.decode())
        return [json.loads(line) for line in output.splitlines()]

    async def _create_like_input(self, topic: str, partitions: int) -> None:
        plan = plan_topics(self.names)[self.names.articles]
        async with await self.admin() as admin:
            await create_topic(admin, self._kafka, topic, plan, partitions)
        await self._shows(topic, partitions)

    async def _shows(self, topic: str, partitions: int) -> None:
        async def is_shown() -> bool:
            with suppress(BrokerError):
                return len(await self.ends(topic)) >= partitions
            return False

        await until(is_shown, f"{partitions} partitions of {topic}")


def _merged(base: Sections, changes: Sections) -> dict[str, Any]:
    return {**base, **{key: {**base.get(key, {}), **value} for key, value in changes.items()}}


def _outgoing(record: Mapping[str, Any] | bytes | Outgoing) -> Outgoing:
    if isinstance(record, Outgoing):
        return record
    return Outgoing(None, record if isinstance(record, bytes) else json.dumps(record).encode())
