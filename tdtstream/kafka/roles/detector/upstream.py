"""Asks Kafka how far the analysers are, so that a merger waits only for what is on its way."""

import time
from contextlib import AsyncExitStack
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

from tdtstream.kafka.client.admin import group_offsets
from tdtstream.kafka.client.connections import closing, start_admin, start_consumer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.metadata import locate
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.roles.detector.merging import Merger


class _Goal(NamedTuple):
    """Where an input partition ended, at a moment when the merger had read up to `read_to`."""

    end: int
    read_to: int


class Upstream:
    def __init__(self, deployment: Deployment, partition: int, merger: Merger) -> None:
        names = deployment.names
        self._settings = deployment.settings.kafka
        self._group = names.group("analyser")
        self._analysed = TopicPartition(names.analysed, partition)
        self._input = names.articles
        self._merger = merger
        self._stall_seconds = deployment.tuning.stall_seconds
        #: Started when first needed, which with one input partition is never.
        self._clients: tuple[AIOKafkaAdminClient, AIOKafkaConsumer] | None = None
        self._stack = AsyncExitStack()
        self._goals: dict[TopicPartition, _Goal] = {}
        #: For each partition that is short of its goal: its offset, and since when it has had it.
        self._standing: dict[TopicPartition, tuple[int, float]] = {}
        #: The next argument of `Merger.clear`. It holds only once the merger has read up to
        #: `_answer_from`, since the records of a finished partition may lie before that.
        self._answer: dict[int, int] = {}
        self._answer_from = 0

    async def clear_finished(self) -> None:
        """Let records pass each partition that has delivered all that was sent before them."""
        if not self._answer:
            await self._ask()
        if self._merger.read_to >= self._answer_from:
            self._merger.clear(self._answer)
            self._answer = {}

    async def aclose(self) -> None:
        await self._stack.aclose()

    async def _ask(self) -> None:
        admin, reader = self._clients = self._clients or await self._connect()
        committed = await group_offsets(admin, self._settings, self._group)
        # Asked second, so that the end of the analysed records covers all the committed input.
        async with deadline(self._settings, "find how far the analysers are"):
            # Asked each time, since the input may grow, or be made anew with fewer partitions.
            present = (await locate(link_of(admin), self._input)).leaders
            inputs = [TopicPartition(self._input, partition) for partition in present]
            ends = await reader.end_offsets([self._analysed, *inputs])
        self._answer_from = ends[self._analysed]
        self._answer = dict.fromkeys(self._merger.partitions - present.keys(), self._merger.read_to)
        for source in inputs:
            offset = committed[source].offset if source in committed else 0
            goal = self._goals.setdefault(source, _Goal(ends[source], self._merger.read_to))
            if not self._is_on_its_way(source, offset, goal):
                self._answer[source.partition] = self._goals.pop(source).read_to

    def _is_on_its_way(self, source: TopicPartition, offset: int, goal: _Goal) -> bool:
        now = time.monotonic()
        last_offset, since = self._standing.pop(source, (offset, now))
        if offset >= goal.end:
            return False
        since = since if offset == last_offset else now
        self._standing[source] = offset, since
        return now - since < self._stall_seconds

    async def _connect(self) -> tuple[AIOKafkaAdminClient, AIOKafkaConsumer]:
        admin = await self._stack.enter_async_context(closing(await start_admin(self._settings)))
        # Uncommitted, since one analyser's open transaction can hide another's finished one.
        reader = await start_consumer(self._settings, isolation_level="read_uncommitted")
        return admin, await self._stack.enter_async_context(closing(reader))
