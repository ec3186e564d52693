"""What a deployment settles once and must then remember, whatever becomes of Kafka's groups.

Charters are JSON records in one partition of the register. Processes may propose different ones at
the same time, and the first of each revision holds.
"""

import uuid
from collections.abc import Callable, Mapping

import msgspec
from aiokafka import TopicPartition
from msgspec import Struct
from msgspec.structs import replace

from tdtstream.errors import DamagedDataError, IncompatibleDataError, SettingsError
from tdtstream.kafka.client.admin import TopicError, TopicFacts, group_offsets
from tdtstream.kafka.client.connections import closing, start_admin, start_producer
from tdtstream.kafka.client.cursor import Cursor, find_very_end, place_of
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.writer import Outgoing, send
from tdtstream.kafka.deployment.topics import CHARTER_PARTITION, Names
from tdtstream.settings import Settings

FORMAT_VERSION = 1

_BATCH_RECORDS = 100


class Origin(Struct, frozen=True):
    """Where the deployment began to read its input. Partitions that came later begin at 0."""

    input_id: str
    offsets: dict[int, int]


class Charter(Struct, frozen=True):
    input_topic: str
    #: For each output with keys, the partitions that it had at first. Keys stay spread over those,
    #: since a key that moved would lose its order.
    spread: dict[str, int] = {}
    #: Set by the first analyser to start, from its `kafka.start_from`.
    origin: Origin | None = None
    #: Whether the deployment had been at work before it had a charter.
    is_inherited: bool = False
    revision: int = 0
    format: int = FORMAT_VERSION


class _Format(Struct):
    format: int


async def ensure_charter(settings: Settings, topics: Mapping[str, TopicFacts]) -> Charter:
    """Write the charter of a new deployment, or refuse settings that contradict a stored one."""
    draft = await draft_charter(settings, topics)
    return await amend_charter(settings, lambda held: _fit(held or draft, settings, topics))


async def draft_charter(settings: Settings, topics: Mapping[str, TopicFacts]) -> Charter:
    """The charter that these settings would run under. It writes nothing."""
    held = await _read(settings) if Names(settings).register in topics else None
    return _fit(held or await _infer(settings, topics), settings, topics)


async def amend_charter(settings: Settings, amend: Callable[[Charter | None], Charter]) -> Charter:
    """Store what `amend` makes of the charter, until it finds nothing more to change."""
    kafka, target = settings.kafka, _partition(settings)
    while (wanted := amend(held := await _read(settings))) != held:
        proposal = replace(wanted, revision=held.revision + 1 if held else 1)
        # Processes may race to write a revision. Each proposal has its own key, so that compaction
        # cannot replace the one that won with one that lost.
        record = Outgoing(uuid.uuid4().hex.encode(), msgspec.json.encode(proposal))
        async with (
            closing(await start_producer(kafka, compression_type=None)) as producer,
            deadline(kafka, f"write to {target.topic}"),
        ):
            await send(producer, target, [record])
    return wanted


def _fit(charter: Charter, settings: Settings, topics: Mapping[str, TopicFacts]) -> Charter:
    """The charter, brought up to date with the settings and Kafka topics. Raises if they clash."""
    kafka = settings.kafka
    if charter.input_topic != kafka.input_topic:
        if charter.input_topic != kafka.previous_input_topic:
            raise SettingsError(
                f"a deployment named {settings.name} already reads {charter.input_topic}: to read "
                f"{kafka.input_topic} beside it, choose another `name`; to move it there with its "
                f"state, set kafka.previous_input_topic: {charter.input_topic}"
            )
        charter = replace(charter, input_topic=kafka.input_topic, origin=None, is_inherited=False)
    present = {name: topics[name].partitions for name in Names(settings).keyed if name in topics}
    for name, count in present.items():
        if count < charter.spread.get(name, count):
            raise TopicError(
                f"the Kafka topic {name} has {count} partition(s), and its records are spread "
                f"over {charter.spread[name]}: give it that many again"
            )
    return replace(charter, spread=present | charter.spread)


async def _infer(settings: Settings, topics: Mapping[str, TopicFacts]) -> Charter:
    """A charter for a deployment that has none, because it is new or was run by release 0.1.0.

    The analysers' offsets tell which input it read, and a journal shows that it has been at work.
    """
    kafka, names = settings.kafka, Names(settings)
    if names.journal not in topics:
        return Charter(names.articles)
    async with closing(await start_admin(kafka)) as admin:
        inputs = {each.topic for each in await group_offsets(admin, kafka, names.group("analyser"))}
    journals = [TopicPartition(names.journal, n) for n in range(topics[names.journal].partitions)]
    ends = [await find_very_end(kafka, journal) for journal in journals]
    is_same = not inputs or names.articles in inputs
    return Charter(names.articles if is_same else min(inputs), is_inherited=any(ends))


async def _read(settings: Settings) -> Charter | None:
    held = None
    async with Cursor.open(settings.kafka, _partition(settings)) as cursor:
        async for batch in cursor.read_all(_BATCH_RECORDS):
            for record in batch.records:
                charter = _decode(record.value or b"", place_of(record))
                if held is None or charter.revision > held.revision:
                    held = charter
    return held


def _decode(value: bytes, where: str) -> Charter:
    try:
        if (number := msgspec.json.decode(value, type=_Format).format) > FORMAT_VERSION:
            raise IncompatibleDataError(
                f"{where} has format {number}, and this release reads up to {FORMAT_VERSION}: "
                "upgrade"
            )
        return msgspec.json.decode(value, type=Charter)
    except msgspec.DecodeError as error:
        raise DamagedDataError(f"{where} was not written by tdtstream: {error}") from None


def _partition(settings: Settings) -> TopicPartition:
    return TopicPartition(Names(settings).register, CHARTER_PARTITION)
