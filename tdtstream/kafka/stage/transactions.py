"""The one place where outputs, journal and offsets are committed."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from aiokafka import AIOKafkaProducer, TopicPartition

from tdtstream.kafka.client.failures import BrokerError
from tdtstream.kafka.client.writer import Outgoing, send
from tdtstream.kafka.stage.step import FirstOffsets, Output


async def commit(
    producer: AIOKafkaProducer, group: str, source: TopicPartition, outputs: Sequence[Output]
) -> FirstOffsets:
    """Write consecutive outputs, and the input offset that they reach, as one transaction.

    The detector's state is a part of it, since each output holds its own journal entry. So no
    crash can separate the events from the state or the offset, whichever is written first.

    After an error or a timeout the transaction may still commit. The producer must then be
    dropped: starting the next one settles the matter.
    """
    records: defaultdict[TopicPartition, list[Outgoing]] = defaultdict(list)
    for output in outputs:
        for target, some in output.records.items():
            records[target] += some
    offset = outputs[-1].position, outputs[-1].note

    try:
        # 1. Open the transaction. All computing is done, so it holds up readers only briefly.
        await producer.begin_transaction()
        # 2. Write everything, and wait for each acknowledgement: aiokafka would commit the
        #    offset even though the broker had refused a record.
        *first_offsets, _ = await asyncio.gather(
            *(send(producer, target, some) for target, some in records.items()),
            producer.send_offsets_to_transaction({source: offset}, group),
        )
        # 3. Make it all visible at once.
        await producer.commit_transaction()
    except AssertionError as error:  # How aiokafka reports a producer that failed while idle.
        raise BrokerError("cannot commit: the producer has failed") from error
    return dict(zip(records, first_offsets, strict=True))
