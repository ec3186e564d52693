"""Asks the cluster about its Kafka topics and its groups' offsets."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.connections import MAX_RECORD_BYTES, closing, start_admin
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.settings.kafka import KafkaSettings

_KAFKA_DEFAULT_RECORD_BYTES = 1 << 20
#: Room for Kafka's framing, and for compression that makes a record larger.
_FRAMING_BYTES = 1024
_SECOND_CHANCE_SECONDS = 1.0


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
        """Ask before sending: an idempotent producer cannot go on after the broker refuses."""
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


async def committed_offsets(
    admin: AIOKafkaAdminClient,
    settings: KafkaSettings,
    group: str,
    sources: Collection[TopicPartition],
) -> dict[TopicPartition, int | None]:
    try:
        return await _read_offsets(admin, settings, group, sources)
    except BrokerError:  # One failure may be no more than an expired login.
        await asyncio.sleep(_SECOND_CHANCE_SECONDS)
        return await _read_offsets(admin, settings, group, sources)


async def _read_offsets(
    admin: AIOKafkaAdminClient,
    settings: KafkaSettings,
    group: str,
    sources: Collection[TopicPartition],
) -> dict[TopicPartition, int | None]:
    async with deadline(settings, f"read the offsets of {group}"):
        found = await admin.list_consumer_group_offsets(group, partitions=list(sources))
    # aiokafka drops an error about the whole group, as while its coordinator is loading. Taking
    # the empty answer for "no offset" would read the input again from its start.
    if len(found) < len(sources):
        raise BrokerError(f"cannot read the offsets of {group}: Kafka gave none")
    return {source: each.offset if each.offset >= 0 else None for source, each in found.items()}
