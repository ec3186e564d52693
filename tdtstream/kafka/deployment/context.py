"""What every part of the daemon shares, and how each rides out a failure."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError, ProducerFenced
from aiokafka.partitioner import murmur2

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.admin import TopicFacts
from tdtstream.kafka.client.connections import AccessError, BrokerError
from tdtstream.kafka.deployment.health import Health
from tdtstream.kafka.deployment.topics import Names, ensure_topics
from tdtstream.metrics import Metrics
from tdtstream.settings import Settings

log = logging.getLogger(__name__)

#: For a stream's name, a dead letter's own headers, and Kafka's framing.
_RESERVED_BYTES = 8192
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.0
_REMINDER_SECONDS = 60


class SetbackError(TdtstreamError):
    """A part must start again from what Kafka holds, though Kafka itself is well."""


@dataclass(frozen=True)
class Deployment:
    settings: Settings
    names: Names
    #: As they were at the start.
    topics: Mapping[str, TopicFacts]
    metrics: Metrics
    health: Health

    @classmethod
    async def connect(cls, settings: Settings) -> Self:
        """Check the deployment's Kafka topics, and create those that are missing."""
        metrics, health = Metrics(), Health()
        metrics.ready.set_function(lambda: not health.unready_reasons())
        return cls(settings, Names(settings), await ensure_topics(settings), metrics, health)

    @property
    def partitions(self) -> int:
        """How many partitions the streams are spread over."""
        return self.topics[self.names.analysed].partitions

    @property
    def inputs(self) -> int:
        """How many partitions the input had at the start."""
        return self.topics[self.names.articles].partitions

    def room(self, topic: str) -> int:
        """The bytes that a record can hold. One that the broker refuses would block its sender."""
        return self.topics[topic].max_record_bytes - _RESERVED_BYTES

    def place(self, topic: str, stream: str) -> TopicPartition:
        """Where a stream's records go: the partition that a Java client picks for that key."""
        return _place(topic, self.topics[topic].partitions, stream)

    async def persevere(
        self, stage: str, part: str, attempt: Callable[[], Awaitable[None]]
    ) -> None:
        """Run `attempt` again after each passing failure. It makes new clients every time.

        The part is unready from the start of an attempt, until that clears it.
        """
        self.metrics.expect_errors(stage)
        pause, logged, logged_at = _FIRST_PAUSE_SECONDS, "", 0.0
        with self.health.blocked(part, "starting"):
            while True:
                start = time.monotonic()
                try:
                    return await attempt()
                except (BrokerError, SetbackError, KafkaError) as error:
                    self.health.block(part, str(error))
                    self.metrics.errors.labels(stage, _kind(error)).inc()
                    if str(error) != logged or time.monotonic() - logged_at > _REMINDER_SECONDS:
                        logged, logged_at = str(error), time.monotonic()
                        log.warning("%s starts again: %s", part, error, extra={"stage": stage})
                if time.monotonic() - start > _LONGEST_PAUSE_SECONDS:
                    pause = _FIRST_PAUSE_SECONDS
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


@lru_cache(maxsize=1 << 16)
def _place(topic: str, partitions: int, stream: str) -> TopicPartition:
    return TopicPartition(topic, (murmur2(stream.encode()) & 0x7FFFFFFF) % partitions)


def _kind(error: Exception) -> str:
    if isinstance(error.__cause__, ProducerFenced):
        return "fenced"
    if isinstance(error, AccessError):
        return "access"
    return "state" if isinstance(error, SetbackError) else "broker"
