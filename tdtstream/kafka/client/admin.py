"""Asks the cluster about its Kafka topics and its groups' offsets."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from aiokafka import TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.structs import OffsetAndMetadata

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.connections import MAX_RECORD_BYTES, closing, start_admin
from tdtstream.kafka.client.failures import COORDINATOR_AWAY, deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.settings.kafka import KafkaSettings

_KAFKA_DEFAULT_RECORD_BYTES = 1 << 20
#: Room for Kafka's framing, and for compression that makes a record larger.
_FRAMING_BYTES = 1024
_SECOND_CHANCE_SECONDS = 1.0
_PAUSE_SECONDS = 0.1


class TopicError(TdtstreamError):
    """A Kafka topic is missing, or is set up in a way that would lose data."""


@dataclass(frozen=True)
class TopicFacts:
    partitions: int
    replicas: int
    #: Empty without the right to describe configs.
    config: Mapping[str, str]

    @property
    def max_record_bytes(self) -> int:
        limit = int(self.config.get("max.message.bytes", _KAFKA_DEFAULT_RECORD_BYTES))
        return min(limit, MAX_RECORD_BYTES)

    def can_hold(
        self, key: bytes | None, value: bytes | None, headers: Sequence[tuple[str, bytes | None]]
    ) -> bool:
        """Whether a record fits. An idempotent producer cannot go on once one is refused."""
        parts = [key, value, *(name.encode() + (text or b"") for name, text in headers)]
        return sum(len(part or b"") for part in parts) + _FRAMING_BYTES <= self.max_record_bytes


async def describe_topics(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, names: Collection[str]
) -> dict[str, TopicFacts]:
    """Those of `names` that exist, as far as this client may see."""
    async with deadline(settings, "describe the Kafka topics"):
        # Asking for them by name could make the broker create them, with its own defaults.
        topics = [topic for topic in await admin.describe_topics() if topic["topic"] in names]
        responses = await admin.describe_configs(
            [ConfigResource(ConfigResourceType.TOPIC, topic["topic"]) for topic in topics]
        )
    configs = {
        name: {key: value for key, value, *_ in entries}
        for response in responses
        for _code, _message, _type, name, entries in response.resources
    }
    return {
        topic["topic"]: TopicFacts(
            partitions=len(topic["partitions"]),
            replicas=min(len(partition["replicas"]) for partition in topic["partitions"]),
            config=configs[topic["topic"]],
        )
        for topic in topics
        if topic["partitions"]
    }


async def find_partitions(settings: KafkaSettings, topic: str) -> list[TopicPartition]:
    async with closing(await start_admin(settings)) as admin:
        found = await describe_topics(admin, settings, [topic])
    if topic not in found:
        raise TopicError(
            f"Kafka at {settings.bootstrap_servers} has no topic {topic!r} that this client may see"
        )
    return [TopicPartition(topic, number) for number in range(found[topic].partitions)]


async def group_offsets(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, group: str
) -> dict[TopicPartition, OffsetAndMetadata]:
    """All that the group has committed."""
    async with deadline(settings, f"read the offsets of {group}"):
        try:
            return await _read_offsets(admin, group)
        except errors.KafkaError:  # One failure may be no more than an expired login.
            await asyncio.sleep(_SECOND_CHANCE_SECONDS)
            return await _read_offsets(admin, group)


async def _read_offsets(
    admin: AIOKafkaAdminClient, group: str
) -> dict[TopicPartition, OffsetAndMetadata]:
    """aiokafka's own call ignores an error about the whole group, and returns no offsets."""
    while True:
        with suppress(*COORDINATOR_AWAY):
            coordinator = await admin.find_coordinator(group)
            reply = await link_of(admin).send(coordinator, OffsetFetchRequest(group, None))
            entries = [(topic, *each) for topic, partitions in reply.topics for each in partitions]
            if code := reply.error_code or next((code for *_, code in entries if code), 0):
                raise errors.for_code(code)(group)
            return {
                TopicPartition(topic, partition): OffsetAndMetadata(offset, note)
                for topic, partition, offset, note, _ in entries
                if offset >= 0
            }
        await asyncio.sleep(_PAUSE_SECONDS)
