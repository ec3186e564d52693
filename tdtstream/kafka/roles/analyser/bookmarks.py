"""How far each input partition has been read, and in which Kafka topic of that name.

A group's offsets expire, and go with their Kafka topic when it is deleted. So each transaction also
leaves a bookmark in the register. The group is asked first: that is quick, and an operator may have
moved its offset.
"""

import logging

import msgspec
from aiokafka import ConsumerRecord, TopicPartition
from aiokafka.structs import OffsetAndMetadata
from msgspec import Struct
from msgspec.structs import replace

from tdtstream.errors import DamagedDataError, TdtstreamError
from tdtstream.kafka.client.admin import group_offsets
from tdtstream.kafka.client.connections import closing, start_admin, start_consumer
from tdtstream.kafka.client.cursor import Cursor, place_of
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.metadata import locate
from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.deployment.charter import Origin, amend_charter
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.topics import BOOKMARK_PARTITION
from tdtstream.kafka.stage.step import Output

log = logging.getLogger(__name__)

_BATCH_RECORDS = 5000
#: Begins the note on a group's offset. Other tools leave no note, or one of their own.
_NOTE = "tdtstream input "
_PROVENANCE = "input"


class Bookmark(Struct, frozen=True):
    offset: int
    #: Empty if it is not known.
    input_id: str


class Bookmarks:
    """Those of one input partition."""

    def __init__(self, deployment: Deployment, origin: Origin, partition: int) -> None:
        self._settings = deployment.settings.kafka
        self._source = TopicPartition(deployment.names.articles, partition)
        self._register = TopicPartition(deployment.names.register, BOOKMARK_PARTITION)
        self._key = f"{self._source.topic}/{partition}".encode()
        self._first = Bookmark(origin.offsets.get(partition, 0), origin.input_id)
        self._input_id = ""

    async def find(self, input_id: str, committed: OffsetAndMetadata | None) -> int:
        """Where to go on in the input that has this id. Earlier owners have been fenced."""
        self._input_id = input_id
        if committed is None:
            last = await self._read_last() or self._first
        else:
            note = committed.metadata or ""
            known = note.removeprefix(_NOTE) if note.startswith(_NOTE) else ""
            last = Bookmark(committed.offset, known)
        if input_id and last.input_id and last.input_id != input_id:
            log.warning("%s partition %d was made anew, and is read from its start", *self._source)
            return 0
        return last.offset

    def add(self, output: Output) -> None:
        """Make the position that `output` reaches a part of it."""
        output.note = _NOTE + self._input_id
        value = msgspec.json.encode(Bookmark(output.position, self._input_id))
        output.records[self._register].append(Outgoing(self._key, value))

    async def _read_last(self) -> Bookmark | None:
        # To the very end, since another analyser's open transaction may hide this one's last.
        async with Cursor.open(self._settings, self._register, committed=False) as cursor:
            start, end = await cursor.bounds()
        last = None
        async with Cursor.open(self._settings, self._register) as cursor:
            cursor.seek(start)
            async for batch in cursor.read_until(end, _BATCH_RECORDS):
                last = next((r for r in reversed(batch.records) if r.key == self._key), last)
        if last is None:
            return None
        try:
            return msgspec.json.decode(last.value or b"", type=Bookmark)
        except msgspec.DecodeError as error:
            raise DamagedDataError(f"{place_of(last)} is no bookmark: {error}") from None


def provenance(record: ConsumerRecord) -> tuple[str, bytes]:
    """The header by which an analysed record names its input record."""
    return _PROVENANCE, b"%d:%d" % (record.partition, record.offset)


def read_provenance(analysed: ConsumerRecord) -> tuple[int, int] | None:
    """The partition and offset of its input record. Release 0.1.0 did not say."""
    if (header := dict(analysed.headers).get(_PROVENANCE)) is None:
        return None
    partition, offset = header.split(b":")
    return int(partition), int(offset)


async def ensure_origin(deployment: Deployment) -> Origin:
    """Where the deployment began to read, which the first analyser to start decides."""
    charter = deployment.charter
    if charter.origin is not None:
        return charter.origin
    origin = await _choose_origin(deployment)
    charter = await amend_charter(
        deployment.settings,
        lambda held: held if held and held.origin else replace(held or charter, origin=origin),
    )
    return charter.origin or origin


async def _choose_origin(deployment: Deployment) -> Origin:
    settings, topic = deployment.settings.kafka, deployment.names.articles
    group = deployment.names.group("analyser")
    async with closing(await start_admin(settings)) as admin:
        async with deadline(settings, f"describe {topic}"):
            location = await locate(link_of(admin), topic)
        offsets = await group_offsets(admin, settings, group)
    if done := {each.partition: at.offset for each, at in offsets.items() if each.topic == topic}:
        return Origin(location.id, done)
    if deployment.charter.is_inherited and settings.on_gap == "stop":
        raise TdtstreamError(
            f"the group {group} has lost its offsets, so it is not known how much of {topic} was "
            "read: set them with kafka-consumer-groups --reset-offsets, or, to go on from the "
            f"{settings.start_from} record, set kafka.on_gap: skip"
        )
    log.info("the deployment starts from the %s record of %s", settings.start_from, topic)
    sources = [TopicPartition(topic, partition) for partition in location.leaders]
    async with (
        closing(await start_consumer(settings)) as reader,
        deadline(settings, f"find the ends of {topic}"),
    ):
        find = reader.beginning_offsets if settings.start_from == "earliest" else reader.end_offsets
        starts = await find(sources)
    return Origin(location.id, {source.partition: offset for source, offset in starts.items()})
