"""Reads a deployment's state out of Kafka, as a standby would. It writes nothing there."""

from collections.abc import AsyncIterator
from contextlib import closing, suppress
from typing import NamedTuple

from aiokafka import ConsumerRecord, TopicPartition
from msgspec.structs import replace

from tdtstream.detection import Detector
from tdtstream.errors import DamagedDataError, TdtstreamError
from tdtstream.kafka.client.cursor import Cursor, GapError, find_very_end
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import SetbackError
from tdtstream.kafka.roles.analyser.bookmarks import find_position, read_provenance
from tdtstream.kafka.state.backup import InputPosition
from tdtstream.kafka.state.journal import read_layout
from tdtstream.kafka.state.pieces import Layout
from tdtstream.kafka.state.replica import Replica, State
from tdtstream.records import wire
from tdtstream.records.analysed import Analysed
from tdtstream.settings import Settings

_BATCH_RECORDS = 1000


class Export(NamedTuple):
    #: Holds the streams of every partition.
    detector: Detector
    #: ``None`` if it cannot be told.
    position: InputPosition | None
    #: How many commands the detectors had yet to answer. The state lacks them.
    unanswered: int


async def export_state(settings: Settings) -> Export:
    deployment = await Deployment.inspect(settings)
    layout = await read_layout(deployment) or Layout(deployment.partitions)
    sources = [TopicPartition(deployment.names.analysed, n) for n in range(layout.partitions)]
    # The order matters. Each input record before `position` is then either in a state, or still
    # waits among the analysed records before one of the `ends`.
    position = await find_position(deployment)
    ends = [await find_very_end(settings.kafka, source) for source in sources]
    states = [await _load(deployment, source.partition, layout) for source in sources]
    if not any(state.checkpoint.entry for state in states):
        raise TdtstreamError(f"the deployment {settings.name} has no state yet")

    whole, unanswered = Detector(settings.detector), 0
    for source, end, state in zip(sources, ends, states, strict=True):
        try:
            async for record, content in _read_waiting(deployment, source, state, end):
                match content:
                    case (Analysed() as article) | wire.Echo(Analysed() as article):
                        if record.offset >= state.checkpoint.taken.get(article.partition, 0):
                            position = _moved_back(position, record)
                    case wire.Echo():  # Its command has been answered, so it must hold.
                        state.detector.process(content)
                    case _:
                        unanswered += 1
        except GapError:
            position = None
        whole.absorb(state.detector)
    return Export(whole, position, unanswered)


async def _load(deployment: Deployment, partition: int, layout: Layout) -> State:
    with closing(Replica(deployment, partition, layout)) as replica:
        with suppress(SetbackError, DamagedDataError):  # The owner may have trimmed meanwhile.
            return await replica.catch_up()
        return await replica.catch_up()


async def _read_waiting(
    deployment: Deployment, source: TopicPartition, state: State, end: int
) -> AsyncIterator[tuple[ConsumerRecord, wire.DetectorInput]]:
    """The analysed records before `end` that the detector had not passed."""
    async with Cursor.open(deployment.settings.kafka, source) as cursor:
        cursor.seek(state.checkpoint.position)
        async for batch in cursor.read_until(end, _BATCH_RECORDS):
            for record in batch.records:
                with suppress(DamagedDataError):
                    if record.offset < end:
                        yield record, wire.decode(record.value or b"")


def _moved_back(position: InputPosition | None, analysed: ConsumerRecord) -> InputPosition | None:
    """A position from which the input of this record is read again."""
    if position is None or (provenance := read_provenance(analysed)) is None:
        return None
    partition, offset = provenance
    if offset >= position.offsets.get(partition, 0):
        return position
    return replace(position, offsets=position.offsets | {partition: offset})
