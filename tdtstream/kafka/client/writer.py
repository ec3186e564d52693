"""Writes records to one partition a batch at a time. aiokafka's `send` costs a future for each."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from aiokafka import AIOKafkaProducer, TopicPartition


class Outgoing(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes | None]] | None = None


async def send(
    producer: AIOKafkaProducer, target: TopicPartition, records: Sequence[Outgoing]
) -> int:
    """Return the first record's offset once all are stored, or -1 if the broker does not say."""
    batches = [producer.create_batch()]
    for key, value, headers in records:
        # An empty batch takes a record of any size.
        while not batches[-1].append(key=key, value=value, headers=headers, timestamp=None):
            batches.append(producer.create_batch())
    deliveries = [
        await producer.send_batch(batch, target.topic, partition=target.partition)
        for batch in batches
    ]
    first, *_ = await asyncio.gather(*deliveries)
    return int(first.offset)
