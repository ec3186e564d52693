"""Reading a partition's journal: one entry for each batch that the detector has committed."""

from collections.abc import AsyncGenerator
from typing import NamedTuple

from aiokafka import TopicPartition

from tdtstream.errors import DamagedDataError
from tdtstream.kafka.client.cursor import Cursor, GapError, place_of
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.state import pieces
from tdtstream.kafka.state.pieces import Checkpoint, Layout, Piece
from tdtstream.settings.kafka import KafkaSettings

_BATCH_RECORDS = 256


class Entry(NamedTuple):
    checkpoint: Checkpoint
    data: bytes
    #: The journal offset just past it.
    end: int
    stored_bytes: int


async def read_entries(
    settings: KafkaSettings, journal: TopicPartition, start: int, *, follow: bool
) -> AsyncGenerator[list[Entry], None]:
    """Whole entries from offset `start`: up to the present end, or with `follow` for ever."""
    parts: list[Piece] = []
    stored_bytes = 0
    async with Cursor.open(settings, journal) as cursor:
        _, end = await cursor.bounds()
        if end < start:
            raise DamagedDataError(f"{journal.topic} ends before the state that it led to")
        cursor.seek(start)
        try:
            async for batch in cursor.read_until(None if follow else end, _BATCH_RECORDS):
                entries = []
                for record in batch.records:
                    parts.append(last := pieces.decode(record.value, place_of(record)))
                    stored_bytes += record.serialized_value_size
                    if last.index < last.count - 1:
                        continue
                    if not pieces.are_whole(parts):
                        raise DamagedDataError(f"{place_of(record)} ends an incomplete entry")
                    data = pieces.join(parts)
                    entries.append(Entry(last.checkpoint, data, record.offset + 1, stored_bytes))
                    parts, stored_bytes = [], 0
                if entries:
                    yield entries
        except GapError as gap:
            raise DamagedDataError(str(gap)) from gap


async def check_layout(deployment: Deployment) -> None:
    """Refuse a changed layout before any role writes a record that would not fit the state."""
    if stored := await read_layout(deployment):
        Layout(deployment.partitions).require(stored)


async def read_layout(deployment: Deployment) -> Layout | None:
    """The layout that the state was made with, if there is any state."""
    for partition in range(deployment.partitions):
        source = TopicPartition(deployment.names.journal, partition)
        async with Cursor.open(deployment.settings.kafka, source) as cursor:
            try:
                async for batch in cursor.read_all(1):
                    for record in batch.records:
                        return pieces.decode(record.value, place_of(record)).checkpoint.layout
            except (DamagedDataError, GapError):
                continue  # Trimmed just now, or damaged. The detector checks what it does load.
    return None
