"""Reads a Kafka topic and leaves no trace: no group, no commit, no output."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterator, Mapping

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from tdtstream.kafka.client.admin import find_partitions
from tdtstream.kafka.client.connections import closing, start_consumer
from tdtstream.kafka.client.failures import deadline
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.settings.kafka import KafkaSettings

STREAM_HEADER = "stream"

_BATCH_RECORDS = 500
_POLL_MS = 200


def to_input_record(record: ConsumerRecord) -> InputRecord:
    return InputRecord(
        value=record.value,
        key=record.key,
        stream=dict(record.headers).get(STREAM_HEADER) if record.headers else None,
        timestamp=record.timestamp / 1000 if record.timestamp and record.timestamp > 0 else None,
        partition=record.partition,
    )


class _TopicBatch(RecordBatch, frozen=True):
    def where(self, index: int) -> str:
        return f"{self.origin}[{self.records[index].partition}]:{self.positions[index]}"


def read_topic(
    settings: KafkaSettings, topic: str, *, follow: bool = False
) -> Iterator[RecordBatch]:
    """`read_records` as input, for callers that have no event loop."""
    batches = read_records(settings, topic, follow=follow)

    async def read_next() -> list[ConsumerRecord] | None:
        return await anext(batches, None)

    # Leaving the runner closes the generator, and with it the consumer.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        while (records := runner.run(read_next())) is not None:
            if records:
                offsets = [record.offset for record in records]
                yield _TopicBatch(f"kafka:{topic}", list(map(to_input_record, records)), offsets)


async def read_records(
    settings: KafkaSettings,
    topic: str,
    *,
    starts: Mapping[TopicPartition, int] | None = None,
    follow: bool = False,
) -> AsyncGenerator[list[ConsumerRecord], None]:
    """Yield the committed records that are there now, with partitions merged by timestamp.

    `starts` gives the first offset of some partitions, counted from the end if negative. With
    `follow`, new records then come as they arrive, and an empty list whenever there is a pause.
    """
    partitions = await find_partitions(settings, topic)
    # The merge leaves some partitions unread for a while, which must not hold up the others.
    consumer = await start_consumer(settings, auto_offset_reset="earliest", consumer_timeout_ms=1)
    async with closing(consumer):
        consumer.assign(partitions)
        async with deadline(settings, f"read the Kafka topic {topic}"):
            ends = await consumer.end_offsets(partitions)
        for partition, offset in (starts or {}).items():
            consumer.seek(partition, offset if offset >= 0 else max(ends[partition] + offset, 0))
        backlog = _Backlog(consumer, ends)
        while True:
            async with deadline(settings, f"read the Kafka topic {topic}"):
                records = await backlog.take()
            if not records:
                break
            yield records
        while follow:
            async with deadline(settings, f"read the Kafka topic {topic}"):
                fetched = await consumer.getmany(timeout_ms=_POLL_MS, max_records=_BATCH_RECORDS)
            yield [record for records in fetched.values() for record in records]


class _Backlog:
    """Merges partitions up to fixed ends, in an order that does not depend on fetch timing."""

    def __init__(self, consumer: AIOKafkaConsumer, ends: Mapping[TopicPartition, int]) -> None:
        self._consumer = consumer
        #: The partitions that have more to fetch, and where each ends.
        self._ends = dict(ends)
        self._queues: dict[TopicPartition, deque[ConsumerRecord]] = {
            partition: deque() for partition in sorted(ends)
        }

    async def take(self) -> list[ConsumerRecord]:
        """The next records, or none at the end."""
        while dry := [partition for partition in self._ends if not self._queues[partition]]:
            await self._fetch(dry)
        merged: list[ConsumerRecord] = []
        while len(merged) < _BATCH_RECORDS and any(self._queues.values()):
            partition, queue = min(
                (item for item in self._queues.items() if item[1]),
                key=lambda item: item[1][0].timestamp,
            )
            merged.append(queue.popleft())
            if not queue and partition in self._ends:
                break
        return merged

    async def _fetch(self, partitions: list[TopicPartition]) -> None:
        fetched = await self._consumer.getmany(*partitions, timeout_ms=_POLL_MS)
        for partition in partitions:
            end = self._ends[partition]
            self._queues[partition] += (r for r in fetched.get(partition, ()) if r.offset < end)
            # By position, since the last offset may be a transaction's marker.
            if await self._consumer.position(partition) >= end:
                self._consumer.seek(partition, end)
                del self._ends[partition]
