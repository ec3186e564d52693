"""What every part of the daemon shares."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from aiokafka import TopicPartition
from aiokafka.partitioner import murmur2

from tdtstream.kafka.client.admin import TopicError, TopicFacts, describe_topics
from tdtstream.kafka.client.connections import closing, start_admin
from tdtstream.kafka.deployment.charter import Charter, draft_charter, ensure_charter
from tdtstream.kafka.deployment.health import Health
from tdtstream.kafka.deployment.topics import Names, ensure_topics, plan_topics
from tdtstream.kafka.deployment.tuning import DEFAULT_TUNING, Tuning
from tdtstream.metrics import Metrics
from tdtstream.settings import Settings

#: For a stream's name, a dead letter's own headers, and Kafka's framing.
_RESERVED_BYTES = 8192


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    names: Names
    #: As they were at the start.
    topics: Mapping[str, TopicFacts]
    charter: Charter
    metrics: Metrics
    health: Health
    tuning: Tuning = DEFAULT_TUNING

    @classmethod
    async def connect(cls, settings: Settings, tuning: Tuning = DEFAULT_TUNING) -> Self:
        """Check the deployment's Kafka topics, and create those that are missing."""
        metrics, health = Metrics(), Health()
        metrics.ready.set_function(lambda: not health.unready_reasons())
        topics = await ensure_topics(settings)
        charter = await ensure_charter(settings, topics)
        return cls(settings, Names(settings), topics, charter, metrics, health, tuning)

    @classmethod
    async def inspect(cls, settings: Settings) -> Self:
        """Describe a deployment that has run. Unlike `connect`, it creates and checks nothing."""
        kafka, names = settings.kafka, Names(settings)
        async with closing(await start_admin(kafka)) as admin:
            topics = await describe_topics(admin, kafka, plan_topics(names))
        for name in names.journal, names.snapshots, names.analysed:
            if name not in topics:
                raise TopicError(
                    f"Kafka at {kafka.bootstrap_servers} has no topic {name} that this client may "
                    "see: check the deployment's `name`"
                )
        charter = await draft_charter(settings, topics)
        return cls(settings, names, topics, charter, Metrics(), Health())

    @property
    def partitions(self) -> int:
        """How many partitions the streams are spread over."""
        return self.topics[self.names.analysed].partitions

    @property
    def inputs(self) -> int:
        """How many partitions the input had at the start."""
        return self.topics[self.names.articles].partitions

    def every_partition(self, *topics: str) -> dict[str, list[int]]:
        return {topic: list(range(self.topics[topic].partitions)) for topic in topics}

    def room(self, topic: str) -> int:
        """The bytes that a record can hold. One that the broker refuses would block its sender."""
        return self.topics[topic].max_record_bytes - _RESERVED_BYTES

    def place(self, topic: str, stream: str) -> TopicPartition:
        """Where a stream's records go: the partition that a Java client picks for that key."""
        return _place(
            topic, self.charter.spread.get(topic) or self.topics[topic].partitions, stream
        )


@lru_cache(maxsize=1 << 16)
def _place(topic: str, partitions: int, stream: str) -> TopicPartition:
    return TopicPartition(topic, (murmur2(stream.encode()) & 0x7FFFFFFF) % partitions)
