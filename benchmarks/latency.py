"""Article-to-event latency, and the bare transactional copy that it is compared with."""

import asyncio
import json
import sys
import time
from collections.abc import Sequence

import msgspec
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from tdtstream.kafka.client.connections import closing, start_consumer, start_producer
from tools.rig.deployment import Rig

_SENDS_A_SECOND = 200


class _Subject(msgspec.Struct):
    """An event, or an article that was only copied, which has no `type`."""

    id: str
    type: str | None = None
    article_id: str | None = None


_decode = msgspec.json.Decoder(_Subject).decode


async def latencies(rig: Rig, articles: Sequence[dict], per_second: float) -> list[float]:
    """For each article, the seconds until a read-committed consumer has a record about it."""
    values = [json.dumps(article).encode() for article in articles]
    sent: list[float] = []
    arrived: dict[str | None, float] = {}

    async def feed(producer: AIOKafkaProducer) -> None:
        start = time.monotonic()
        while len(sent) < len(values):
            now = time.monotonic()
            for value in values[len(sent) : int((now - start) * per_second)]:
                partition = len(sent) % rig.input_partitions
                sent.append(now)
                await producer.send(rig.names.articles, value, partition=partition)
            await asyncio.sleep(1 / _SENDS_A_SECOND)

    async def watch(consumer: AIOKafkaConsumer) -> None:
        while len(arrived) < len(values):
            for records in (await consumer.getmany(timeout_ms=1000)).values():
                now = time.monotonic()
                for subject in map(_decode, (record.value for record in records)):
                    arrived.setdefault(subject.article_id if subject.type else subject.id, now)
                arrived.pop(None, None)

    async with (
        closing(await start_producer(rig.settings.kafka)) as producer,
        closing(await start_consumer(rig.settings.kafka, auto_offset_reset="earliest")) as consumer,
    ):
        consumer.assign([TopicPartition(rig.names.events, 0)])
        await asyncio.gather(feed(producer), watch(consumer))
    return [arrived[each["id"]] - start for each, start in zip(articles, sent, strict=True)]


async def _copy(servers: str, source: str, target: str) -> None:
    async with (
        AIOKafkaConsumer(
            source,
            bootstrap_servers=servers,
            isolation_level="read_committed",
            auto_offset_reset="earliest",
        ) as consumer,
        AIOKafkaProducer(
            bootstrap_servers=servers,
            transactional_id=target,
            max_batch_size=990_000,
            # As in the daemon. The default would make this peer slower than it need be.
            retry_backoff_ms=20,
        ) as producer,
    ):
        print("ready", flush=True)
        while True:
            for partition, records in (await consumer.getmany(timeout_ms=1000)).items():
                async with producer.transaction():
                    for record in records:
                        await producer.send(target, record.value)
                    offsets = {partition: records[-1].offset + 1}
                    await producer.send_offsets_to_transaction(offsets, target)


async def _copy_twice(servers: str, first: str, second: str, third: str) -> None:
    await asyncio.gather(_copy(servers, first, second), _copy(servers, second, third))


if __name__ == "__main__":
    asyncio.run(_copy_twice(*sys.argv[1:]))
