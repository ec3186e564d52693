"""Writes records to one partition a batch at a time. aiokafka's `send` costs a future for each."""

import asyncio
import time
from collections.abc import Sequence

from aiokafka import AIOKafkaProducer, TopicPartition
from msgspec import Struct

Headers = list[tuple[str, bytes | None]]


class Outgoing(Struct, frozen=True, gc=False):
    key: bytes | None
    value: bytes | None
    headers: Headers | None = None


async def send(
    producer: AIOKafkaProducer, target: TopicPartition, records: Sequence[Outgoing]
) -> int:
    """Return the first record's offset once all are stored, or -1 if the broker does not say."""
    now = round(time.time() * 1000)
    batches = [producer.create_batch()]
    for record in records:
        key, value, headers = record.key, record.value, record.headers
        # An empty batch takes a record of any size.
        while not batches[-1].append(key=key, value=value, headers=headers, timestamp=now):
            batches.append(producer.create_batch())
    deliveries = [
        await producer.send_batch(batch, target.topic, partition=target.partition)
        for batch in batches
    ]
    first, *_ = await asyncio.gather(*deliveries)
    return int(first.offset)
