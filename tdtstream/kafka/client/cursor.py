"""Reading one partition from a known offset."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple, Self

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.connections import closing, start_consumer
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.metadata import locate
from tdtstream.settings.kafka import KafkaSettings

_WAIT_MS = 500
_SHORT_WAIT_MS = 20
#: How often a pinned cursor on a quiet partition asks whether its Kafka topic is still the same.
_IDENTIFY_SECONDS = 2.0
#: A fetch usually ends inside a batch, which is then fetched again. Twice the largest batch that
#: the daemon writes keeps that waste small.
_FETCH_BYTES = 2 << 20


class Batch(NamedTuple):
    records: list[ConsumerRecord]
    #: Where reading goes on. Transaction markers move it even when there are no records.
    position: int
    #: How many offsets lie beyond it, as of the latest fetch.
    waiting: int = 0

    @property
    def behind(self) -> bool:
        """Whether more than a transaction's marker is waiting."""
        return self.waiting > 1


class GapError(TdtstreamError):
    """The records at the cursor are no longer in Kafka."""

    def __init__(self, source: TopicPartition, position: int, start: int, end: int) -> None:
        where = f"{source.topic} partition {source.partition}"
        super().__init__(
            f"offsets {position} to {start - 1} of {where} were deleted before they were read"
            if position < start
            else f"{where} ends at offset {end} but had been read to {position}, so it was replaced"
        )
        self.start = start
        self.missed = max(start - position, 0)


class Cursor:
    """Has a consumer to itself, so no rebalance moves it and no other partition holds it up."""

    def __init__(
        self, consumer: AIOKafkaConsumer, source: TopicPartition, settings: KafkaSettings
    ) -> None:
        self.source = source
        self.position = 0
        self._consumer = consumer
        self._settings = settings
        self._pinned_id = ""
        self._identified_at = 0.0
        self._last_fetch: int | None = None
        self._heard_at = time.monotonic()

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: KafkaSettings, source: TopicPartition, *, committed: bool = True
    ) -> AsyncIterator[Self]:
        """Nothing is fetched before the first `seek`."""
        consumer = await start_consumer(
            settings,
            isolation_level="read_committed" if committed else "read_uncommitted",
            # A fetch that waits at the broker delays the next request on its connection.
            fetch_max_wait_ms=200,
            max_partition_fetch_bytes=_FETCH_BYTES,
        )
        async with closing(consumer):
            yield cls(consumer, source, settings)

    def seek(self, position: int) -> None:
        self._consumer.assign([self.source])
        self._consumer.seek(self.source, position)
        self.position = position
        self._heard_at = time.monotonic()

    async def pin(self) -> str:
        """Return the Kafka topic's id. From now on, `read` refuses another topic of its name."""
        self._pinned_id = await self._topic_id()
        return self._pinned_id

    async def bounds(self) -> tuple[int, int]:
        """The first offset, and the one up to which all transactions are settled."""
        async with deadline(self._settings, f"find the ends of {self.source.topic}"):
            start = await self._consumer.beginning_offsets([self.source])
            end = await self._consumer.end_offsets([self.source])
        return start[self.source], end[self.source]

    async def read_all(self, limit: int) -> AsyncIterator[Batch]:
        """Batches from the partition's start to its present end."""
        start, end = await self.bounds()
        self.seek(start)
        async for batch in self.read_until(end, limit):
            yield batch

    async def read_until(self, end: int | None, limit: int) -> AsyncIterator[Batch]:
        """Batches up to offset `end`, or with ``None`` for ever."""
        # Waits are short, since markers at the end move the position but never end a wait.
        while end is None or self.position < end:
            yield await self.read(limit, briefly=end is not None)

    async def read(self, limit: int, *, briefly: bool = False) -> Batch:
        """Up to `limit` records. With none, it waits half a second, or 20 ms if `briefly`."""
        wait_ms = _SHORT_WAIT_MS if briefly else _WAIT_MS
        try:
            fetched = await self._consumer.getmany(timeout_ms=wait_ms, max_records=limit)
        except OffsetOutOfRangeError:
            await self._require_same_topic()
            start, end = await self.bounds()
            if not start <= self.position <= end:
                raise GapError(self.source, self.position, start, end) from None
            fetched = {}
        position = await self._consumer.position(self.source)
        # After the fetch, so that nothing from another Kafka topic is ever handed on.
        if position != self.position or time.monotonic() - self._identified_at > _IDENTIFY_SECONDS:
            await self._require_same_topic()
        self.position = position

        # aiokafka retries in silence for ever, which looks just like a quiet partition.
        last_fetch = self._consumer.last_poll_timestamp(self.source)
        if fetched or last_fetch != self._last_fetch:
            self._last_fetch, self._heard_at = last_fetch, time.monotonic()
        elif time.monotonic() - self._heard_at > self._settings.timeout_seconds:
            raise BrokerError(f"cannot read {self.source.topic}: no answer from Kafka")
        end = self._consumer.last_stable_offset(self.source) or 0
        return Batch(fetched.get(self.source, []), self.position, max(end - self.position, 0))

    async def _require_same_topic(self) -> None:
        if self._pinned_id and await self._topic_id() != self._pinned_id:
            raise BrokerError(f"the Kafka topic {self.source.topic} was deleted and made anew")

    async def _topic_id(self) -> str:
        link, self._identified_at = link_of(self._consumer), time.monotonic()
        async with deadline(self._settings, f"describe {self.source.topic}"):
            # Ask the leader, which served the fetch. Another broker may not know of a change yet.
            leader = link.cluster.leader_for_partition(self.source)
            return (await locate(link, self.source.topic, leader)).id


async def find_very_end(settings: KafkaSettings, source: TopicPartition) -> int:
    """The partition's end, past any open transaction.

    The end that `Cursor.bounds` gives stops at the first open transaction, so it can leave out
    what another producer has committed since.
    """
    async with Cursor.open(settings, source, committed=False) as cursor:
        return (await cursor.bounds())[1]


def place_of(record: ConsumerRecord) -> str:
    return f"offset {record.offset} of {record.topic} partition {record.partition}"
