"""What a role plugs into the loop, and what it hands back."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self

from aiokafka import TopicPartition
from aiokafka.structs import OffsetAndMetadata

from tdtstream.kafka.client.cursor import Batch, Cursor
from tdtstream.kafka.client.writer import Outgoing

#: The offset of the first record that a transaction wrote to each partition.
FirstOffsets = Mapping[TopicPartition, int]


@dataclass
class Output:
    """All that follows from some input records. It is committed whole or not at all."""

    #: The input offset just past those records.
    position: int
    #: How many records they are.
    consumed: int = 0
    #: The Kafka timestamp of the first of them, in epoch milliseconds.
    timestamp: int | None = None
    #: Whether more input was waiting, so that another output will follow at once.
    behind: bool = False
    #: Stored with the group's offset.
    note: str = ""
    records: defaultdict[TopicPartition, list[Outgoing]] = field(
        default_factory=lambda: defaultdict(list)
    )
    after_commit: list[Callable[[FirstOffsets], None]] = field(default_factory=list)

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """The output for a batch, with nothing in it yet."""
        records = batch.records
        timestamp = records[0].timestamp if records else None
        return cls(batch.position, len(records), timestamp, batch.behind)


class Read(Protocol):
    async def __call__(self, limit: int, *, briefly: bool = False) -> Batch: ...


Emit = Callable[[Output], Awaitable[None]]


class Step(Protocol):
    """What a stage does with one partition. It lasts while the partition is in this process."""

    async def find_targets(self) -> dict[str, list[int]]:
        """The partitions of each Kafka topic that its outputs may go to."""

    async def recover(self, cursor: Cursor, committed: OffsetAndMetadata | None) -> int:
        """Return the offset to read from. All earlier owners have been fenced."""

    async def run(self, read: Read, emit: Emit) -> None:
        """Turn records into outputs until cancelled. Outputs are committed in order."""

    async def stand_by(self) -> None:
        """Keep ready to take the partition over, until cancelled."""

    def close(self) -> None:
        """The partition has left this process."""


def part_name(stage: str, partition: int) -> str:
    """How logs and readiness name one partition's work."""
    return f"{stage} {partition}"
