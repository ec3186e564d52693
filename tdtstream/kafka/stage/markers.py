"""Asks each partition whether a producer's last transaction has really ended there."""

import asyncio
from collections import defaultdict
from collections.abc import Collection

from aiokafka import AIOKafkaClient, TopicPartition, errors
from aiokafka.client import CoordinationType

from tdtstream.kafka.client.failures import UNSUPPORTED
from tdtstream.kafka.client.metadata import locate
from tdtstream.kafka.client.protocol import DescribeProducersRequest, StableOffsetFetchRequest

_UNSTABLE_OFFSET_COMMIT = 88
_FIRST_PAUSE_SECONDS = 0.004
_LONGEST_PAUSE_SECONDS = 0.2


class Markers:
    """Its calls wait for partitions that have no leader, so they need a deadline."""

    def __init__(self, link: AIOKafkaClient, group: str, source: TopicPartition) -> None:
        """The transactions commit the offset of `source` for `group`."""
        self._link = link
        self._group = group
        self._source = source
        self._leaders: dict[str, dict[int, int]] = {}
        self._coordinator: int | None = None

    async def written(self, producer_id: int, targets: Collection[TopicPartition]) -> None:
        """Wait for the markers, which the broker writes after it has acknowledged the commit."""
        pause = _FIRST_PAUSE_SECONDS
        await asyncio.sleep(pause)
        while await self.are_missing(producer_id, targets):
            await asyncio.sleep(pause := min(2 * pause, _LONGEST_PAUSE_SECONDS))

    async def are_missing(self, producer_id: int, targets: Collection[TopicPartition]) -> bool:
        """Whether the offset, or a record in one of `targets`, is neither committed nor aborted."""
        while True:
            try:
                return await self._has_open(producer_id, targets) or await self._is_offset_open()
            except UNSUPPORTED:
                return False  # A broker that lacks these requests is too old to skip markers.
            except errors.KafkaError as error:
                if not error.retriable:
                    raise
                self._leaders, self._coordinator = {}, None
                await asyncio.sleep(_LONGEST_PAUSE_SECONDS)

    async def _has_open(self, producer_id: int, targets: Collection[TopicPartition]) -> bool:
        by_leader: defaultdict[int, dict[str, list[int]]] = defaultdict(dict)
        for topic, partition in targets:
            if topic not in self._leaders:
                self._leaders[topic] = (await locate(self._link, topic)).leaders
            if (leader := self._leaders[topic].get(partition, -1)) < 0:
                raise errors.LeaderNotAvailableError
            by_leader[leader].setdefault(topic, []).append(partition)
        for leader, topics in by_leader.items():
            reply = await self._link.send(leader, DescribeProducersRequest(list(topics.items())))
            for topic, partitions in reply.topics:
                for _partition, code, _message, producers in partitions:
                    if code:
                        raise errors.for_code(code)(topic)
                    if any(each == producer_id and since >= 0 for each, *_, since in producers):
                        return True
        return False

    async def _is_offset_open(self) -> bool:
        if self._coordinator is None:
            kind = CoordinationType.GROUP
            self._coordinator = await self._link.coordinator_lookup(kind, self._group)
        offset = [(self._source.topic, [self._source.partition])]
        request = StableOffsetFetchRequest(self._group, offset, True)
        reply = await self._link.send(self._coordinator, request)
        if reply.error_code:
            raise errors.for_code(reply.error_code)(self._group)
        codes = [code for _, partitions in reply.topics for *_, code in partitions]
        return _UNSTABLE_OFFSET_COMMIT in codes
