"""Keeps a partition of ``NAME.topics`` equal to the records of the detector that owns it."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter

from aiokafka import TopicPartition

from tdtstream.detection import Detector
from tdtstream.kafka.client.admin import TopicError
from tdtstream.kafka.client.cursor import Cursor, GapError
from tdtstream.kafka.client.writer import Headers, Outgoing
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.kafka.deployment.topics import ensure_topics, find_shortage
from tdtstream.kafka.roles.detector.editions import find_edition, guard_edition
from tdtstream.kafka.stage.step import Emit, Output
from tdtstream.kafka.state.replica import Replica, State
from tdtstream.records.topics import AnyRecord, Tombstone, encode

#: Every record has these headers, since a tombstone has no value to say so. The `seq` is that of
#: the stream's latest event when the record was written.
STREAM_HEADER, SEQ_HEADER = "stream", "seq"

#: A large state is written in several transactions, so that none of them times out.
_OUTPUT_RECORDS = 1000


class Publisher:
    def __init__(self, deployment: Deployment, replica: Replica) -> None:
        self.target = TopicPartition(deployment.names.topics, replica.journal.partition)
        #: Known once `fill` has run.
        self.edition = ""
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._replica = replica

    async def ensure_target(self) -> None:
        """Create the Kafka topic again if it was deleted. The state has all that it held."""
        name, needed = self.target.topic, self._deployment.partitions
        found = await ensure_topics(self._deployment.settings, [name], needed)
        if shortage := find_shortage(self._deployment.names, found, needed):
            raise TopicError(shortage)

    async def fill(self, state: State, emit: Emit) -> None:
        """Write every record, unless the checkpoint shows that this edition already holds them."""
        detector = state.detector
        await self._replica.call(detector.track_records)
        async with Cursor.open(self._settings, self.target) as cursor:
            self.edition, end = await find_edition(cursor)
            if end and self.edition == state.checkpoint.edition:
                return
            left_over = await _read_keys(cursor)
        records = _replacing(left_over, detector)
        while some := await self._replica.call(_encode, islice(records, _OUTPUT_RECORDS), detector):
            output = Output(state.checkpoint.position)
            output.records[self.target] = some
            await emit(output)

    def add_changes(self, output: Output, detector: Detector) -> None:
        """Make the records that have changed a part of `output`. Runs on the replica's thread."""
        if changed := detector.take_records():
            output.records[self.target] += _encode(changed, detector)

    async def guard(self) -> None:
        await guard_edition(self._settings, self.target, self.edition)


async def _read_keys(cursor: Cursor) -> dict[str, str]:
    """The stream of each key that has a value."""
    streams = {}
    try:
        async for batch in cursor.read_all(_OUTPUT_RECORDS):
            for record in batch.records:
                key = (record.key or b"").decode(errors="replace")
                stream = dict(record.headers).get(STREAM_HEADER)
                if record.value and stream:
                    streams[key] = stream.decode(errors="replace")
                else:
                    streams.pop(key, None)
    except GapError as gap:
        raise SetbackError(f"{cursor.source.topic} was emptied as it was read") from gap
    return streams


def _replacing(left_over: dict[str, str], detector: Detector) -> Iterator[AnyRecord | Tombstone]:
    """All the detector's records, and a tombstone for each other key in `left_over`."""
    for record in detector.records():
        left_over.pop(record.key, None)
        yield record
    for key, stream in left_over.items():
        yield Tombstone(stream, key)


def _encode(records: Iterable[AnyRecord | Tombstone], detector: Detector) -> list[Outgoing]:
    seqs = detector.seqs()
    outgoing = []
    for stream, some in groupby(records, attrgetter("stream")):
        headers: Headers = [
            (STREAM_HEADER, stream.encode()),
            (SEQ_HEADER, b"%d" % seqs.get(stream, 0)),
        ]
        for record in some:
            value = None if isinstance(record, Tombstone) else encode(record)
            outgoing.append(Outgoing(record.key.encode(), value, headers))
    return outgoing
