"""``NAME.watches``, where detectors list their watches for the viewers.

The events would not do, since they expire. This Kafka topic is compacted, and has one partition.
Each detector lists all its watches under the keys ``PARTITION:NAME``, and the latest record of a
name holds.
"""

from collections.abc import Iterable, Iterator

import msgspec
from aiokafka import ConsumerRecord, TopicPartition

from tdtstream.kafka.client.cursor import Cursor, GapError
from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.records.watches import WatchRecord, WatchRecords, decode, encode

BATCH_RECORDS = 1000


def place_of_list(deployment: Deployment) -> TopicPartition:
    return TopicPartition(deployment.names.watches, 0)


def to_outgoing(partition: int, name: str, watch: WatchRecord | None) -> Outgoing:
    return Outgoing(f"{partition}:{name}".encode(), encode(watch) if watch else None)


async def read_list(cursor: Cursor, partition: int | None = None) -> WatchRecords:
    """What one detector has listed, or all of them. The cursor ends up pinned, at the end."""
    await cursor.pin()
    start, end = await cursor.bounds()
    cursor.seek(start)
    listed: WatchRecords = {}
    while cursor.position < end:
        listed |= await read_changes(cursor, partition, briefly=True)
    return listed


async def read_changes(
    cursor: Cursor, partition: int | None = None, briefly: bool = False
) -> WatchRecords:
    try:
        batch = await cursor.read(BATCH_RECORDS, briefly=briefly)
    except GapError as gap:
        raise SetbackError(f"{cursor.source.topic} was emptied as it was read") from gap
    return dict(_decoded(batch.records, partition))


def _decoded(
    records: Iterable[ConsumerRecord], partition: int | None
) -> Iterator[tuple[str, WatchRecord | None]]:
    for record in records:
        owner, _, name = (record.key or b"").decode(errors="replace").partition(":")
        if name and (partition is None or owner == str(partition)):
            try:
                yield name, decode(record.value) if record.value else None
            except msgspec.DecodeError:
                continue  # No detector wrote it.
