"""Watches how far each stage is behind, over the whole deployment, and whether Kafka answers."""

import asyncio
import time

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient

from tdtstream.kafka.client.admin import group_offsets
from tdtstream.kafka.client.connections import closing, start_admin, start_consumer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.metadata import locate
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import persevere

_PART = "kafka"


class LagMonitor:
    """It asks the broker, so it also sees a stage that is stuck or that nobody runs."""

    def __init__(self, deployment: Deployment) -> None:
        #: By stage. Empty while Kafka does not answer.
        self.totals: dict[str, int] = {}
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._ends: dict[TopicPartition, int] = {}
        self._kept_up_since: float | None = None
        self._probed_at = time.monotonic()

    def kept_up_for(self) -> float:
        """For how many seconds every stage is known to have kept up with its input."""
        since = self._kept_up_since  # Read once, since detector threads ask too.
        return 0.0 if since is None else self._probed_at - since

    def silent_for(self) -> float:
        """For how many seconds Kafka has not answered."""
        return time.monotonic() - self._probed_at

    async def run(self) -> None:
        await persevere(self._deployment, "monitor", _PART, self._watch)

    async def _watch(self) -> None:
        names, metrics = self._deployment.names, self._deployment.metrics
        try:
            async with (
                closing(await start_admin(self._settings)) as admin,
                closing(await start_consumer(self._settings)) as reader,
            ):
                while True:
                    kept_up = [
                        await self._probe(admin, reader, "analyser", names.articles),
                        await self._probe(admin, reader, "detector", names.analysed),
                    ]
                    self._probed_at = time.monotonic()
                    self._kept_up_since = (
                        (self._kept_up_since or self._probed_at) if all(kept_up) else None
                    )
                    metrics.broker_up.set(1)
                    self._deployment.health.clear(_PART)
                    await asyncio.sleep(self._deployment.tuning.probe_seconds)
        finally:
            metrics.broker_up.set(0)
            self._kept_up_since = None
            self.totals = {}

    async def _probe(
        self, admin: AIOKafkaAdminClient, reader: AIOKafkaConsumer, stage: str, topic: str
    ) -> bool:
        """Whether the stage has finished all that was waiting at the probe before."""
        group = self._deployment.names.group(stage)
        offsets = await group_offsets(admin, self._settings, group)
        committed = {source: each.offset for source, each in offsets.items()}
        async with deadline(self._settings, f"find the ends of {topic}"):
            location = await locate(link_of(admin), topic)
            sources = [TopicPartition(topic, partition) for partition in location.leaders]
            starts = await reader.beginning_offsets(sources)
            ends = await reader.end_offsets(sources)

        done = {source: max(committed.get(source, 0), starts[source]) for source in sources}
        lags = {source: max(ends[source] - done[source], 0) for source in sources}
        for source, lag in lags.items():
            self._deployment.metrics.lag.labels(stage, source.partition).set(lag)
        self.totals[stage] = sum(lags.values())
        kept_up = all(done[source] >= self._ends.get(source, ends[source]) for source in sources)
        self._ends |= ends
        return kept_up
