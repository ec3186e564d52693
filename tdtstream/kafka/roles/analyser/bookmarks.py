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

from tdtstream.errors import DamagedDataError
from tdtstream.kafka.client.admin import group_offsets
from tdtstream.kafka.client.connections import closing, start_admin
from tdtstream.kafka.client.cursor import Cursor, find_very_end, place_of
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.metadata import Location, locate
from tdtstream.kafka.client.writer import Headers, Outgoing
from tdtstream.kafka.deployment.charter import Origin
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.topics import BOOKMARK_PARTITION
from tdtstream.kafka.stage.step import Output
from tdtstream.kafka.state.backup import InputPosition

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
    """Reads and writes the bookmarks of one input partition."""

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
        end = await find_very_end(self._settings, self._register)
        last = None
        async with Cursor.open(self._settings, self._register) as cursor:
            start, _ = await cursor.bounds()
            cursor.seek(start)
            async for batch in cursor.read_until(end, _BATCH_RECORDS):
                last = next((r for r in reversed(batch.records) if r.key == self._key), last)
        if last is None:
            return None
        try:
            return msgspec.json.decode(last.value or b"", type=Bookmark)
        except msgspec.DecodeError as error:
            raise DamagedDataError(f"{place_of(last)} is no bookmark: {error}") from None


def provenance(record: ConsumerRecord) -> Headers:
    """The headers by which an analysed record names its input record."""
    return [(_PROVENANCE, b"%d:%d" % (record.partition, record.offset))]


def read_provenance(analysed: ConsumerRecord) -> tuple[int, int] | None:
    """The partition and offset of its input record. Release 0.1.0 did not say."""
    if (header := dict(analysed.headers).get(_PROVENANCE)) is None:
        return None
    partition, offset = header.split(b":")
    return int(partition), int(offset)


async def find_position(deployment: Deployment) -> InputPosition | None:
    """How far the analysers have got, if that can be told."""
    topic, origin = deployment.names.articles, deployment.charter.origin
    if topic not in deployment.topics:
        return None
    location, committed = await look_at_input(deployment)
    if origin is None:  # Only release 0.1.0 has run, which kept no bookmarks.
        offsets = {partition: each.offset for partition, each in committed.items()}
    else:
        offsets = {
            each: await Bookmarks(deployment, origin, each).find(location.id, committed.get(each))
            for each in location.leaders
        }
    return InputPosition(topic, location.id, offsets) if offsets else None


async def look_at_input(deployment: Deployment) -> tuple[Location, dict[int, OffsetAndMetadata]]:
    """The input as it is now, and by partition what the analysers' group has committed of it."""
    settings, topic = deployment.settings.kafka, deployment.names.articles
    async with closing(await start_admin(settings)) as admin:
        async with deadline(settings, f"describe {topic}"):
            location = await locate(link_of(admin), topic)
        offsets = await group_offsets(admin, settings, deployment.names.group("analyser"))
    return location, {each.partition: at for each, at in offsets.items() if each.topic == topic}
