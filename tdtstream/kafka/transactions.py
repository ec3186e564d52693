"""The one place where outputs, journal and offsets are committed."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from aiokafka import AIOKafkaProducer, TopicPartition

from tdtstream.kafka.clients import BrokerError
from tdtstream.kafka.cursor import Batch

#: Safely under the 1 MiB that a Kafka topic takes by default.
BATCH_BYTES = 768 << 10

#: The offset of the first record that a transaction wrote to each partition.
FirstOffsets = Mapping[TopicPartition, int]


class Outgoing(NamedTuple):
    key: bytes | None
    value: bytes | None
    headers: list[tuple[str, bytes | None]] | None = None


@dataclass
class Output:
    """All that follows from some input records. It is committed whole or not at all."""

    #: The input offset just past those records.
    position: int
    consumed: int = 0
    #: The Kafka timestamp of the first of them, in epoch milliseconds.
    timestamp: int | None = None
    records: defaultdict[TopicPartition, list[Outgoing]] = field(
        default_factory=lambda: defaultdict(list)
    )
    after_commit: list[Callable[[FirstOffsets], None]] = field(default_factory=list)

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """The output for a batch, with nothing in it yet."""
        records = batch.records
        return cls(batch.position, len(records), records[0].timestamp if records else None)


async def commit(
    producer: AIOKafkaProducer, group: str, source: TopicPartition, outputs: Sequence[Output]
) -> FirstOffsets:
    """Write consecutive outputs, and the input offset that they reach, as one transaction.

    After an error or a timeout the transaction may still commit. The producer must then be
    dropped: starting the next one settles the matter.
    """
    records: defaultdict[TopicPartition, list[Outgoing]] = defaultdict(list)
    for output in outputs:
        for target, some in output.records.items():
            records[target] += some

    try:
        # 1. Open the transaction. All computing is done, so it holds up readers only briefly.
        await producer.begin_transaction()
        # 2. Write everything, and wait for each acknowledgement: aiokafka would commit the
        #    offset even though the broker had refused a record.
        *first_offsets, _ = await asyncio.gather(
            *(send(producer, target, some) for target, some in records.items()),
            producer.send_offsets_to_transaction({source: outputs[-1].position}, group),
        )
        # 3. Make it all visible at once.
        await producer.commit_transaction()
    except AssertionError as error:  # How aiokafka reports a producer that failed while idle.
        raise BrokerError("cannot commit: the producer has failed") from error
    return dict(zip(records, first_offsets, strict=True))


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
