"""Notices when a compacted output has lost its records, so that the detector writes them again.

A partition's *edition* is its Kafka topic's id and its first offset. Making the Kafka topic anew
changes the id, and emptying it moves the offset. Compaction changes neither.
"""

import asyncio

from aiokafka import TopicPartition

from tdtstream.kafka.client.cursor import Cursor
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.settings.kafka import KafkaSettings

_GUARD_SECONDS = 3.0


async def find_edition(cursor: Cursor) -> tuple[str, int]:
    """The partition's edition, and its end."""
    topic_id = await cursor.pin()
    start, end = await cursor.bounds()
    return f"{topic_id}@{start}", end


async def guard_edition(settings: KafkaSettings, target: TopicPartition, edition: str) -> None:
    """Raise once `target` has another edition. A producer would write on without noticing."""
    reached = 0
    await asyncio.sleep(_GUARD_SECONDS)
    async with Cursor.open(settings, target, committed=False) as cursor:
        while True:
            present, end = await find_edition(cursor)
            # Where the broker keeps no ids, only the end shows that the Kafka topic is new.
            if present != edition or end < reached:
                raise SetbackError(f"{target.topic} was emptied or made anew")
            reached = end
            await asyncio.sleep(_GUARD_SECONDS)
