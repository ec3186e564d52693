"""Reading a partition's journal: one entry for each batch that the detector has committed."""

from typing import NamedTuple

from aiokafka import TopicPartition

from tdtstream.errors import DamagedDataError
from tdtstream.kafka import pieces
from tdtstream.kafka.cursor import Cursor, GapError, place_of
from tdtstream.kafka.deployment import Deployment
from tdtstream.kafka.pieces import Checkpoint, Piece

_BATCH_RECORDS = 256


class Entry(NamedTuple):
    checkpoint: Checkpoint
    data: bytes
    #: The journal offset just past it.
    end: int
    stored_bytes: int


class JournalReader:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._pieces: list[Piece] = []
        self._bytes = 0

    async def read(self) -> list[Entry]:
        """The next whole entries, if there are any within half a second."""
        try:
            batch = await self._cursor.read(_BATCH_RECORDS)
        except GapError as gap:
            raise DamagedDataError(str(gap)) from gap
        entries = []
        for record in batch.records:
            piece = pieces.decode(record.value, place_of(record))
            self._pieces.append(piece)
            self._bytes += record.serialized_value_size
            if piece.index == piece.count - 1:
                if not pieces.are_whole(self._pieces):
                    raise DamagedDataError(f"{place_of(record)} ends an incomplete entry")
                data = pieces.join(self._pieces)
                entries.append(Entry(piece.checkpoint, data, record.offset + 1, self._bytes))
                self._pieces, self._bytes = [], 0
        return entries


async def check_layout(deployment: Deployment) -> None:
    """Refuse a changed layout before any role writes a record that would not fit the state."""
    for partition in range(deployment.partitions):
        source = TopicPartition(deployment.names.journal, partition)
        async with Cursor.open(deployment.settings.kafka, source) as cursor:
            start, end = await cursor.bounds()
            cursor.seek(start)
            try:
                while cursor.position < end:
                    for record in (await cursor.read(1)).records:
                        piece = pieces.decode(record.value, place_of(record))
                        return deployment.layout.require(piece.checkpoint.layout)
            except (DamagedDataError, GapError):
                continue  # Trimmed just now, or damaged. The detector checks what it does load.
    return None
