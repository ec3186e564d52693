"""A place in a consumer group. The group only says who should work; fencing is the guard."""

import asyncio
import uuid
from collections.abc import Collection

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment

from tdtstream.kafka.assignor import Assignor, Share
from tdtstream.kafka.clients import BrokerError, closing, deadline, start_consumer
from tdtstream.kafka.deployment import Deployment
from tdtstream.settings.kafka import KafkaSettings


class Membership:
    def __init__(self, deployment: Deployment, stage: str, topic: str) -> None:
        self.group = deployment.names.group(stage)
        #: Its name in logs and readiness.
        self.part = f"{stage} group"
        #: One for each rebalance.
        self.shares: asyncio.Queue[Share] = asyncio.Queue()
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._stage = stage
        self._topic = topic
        self._assignor = Assignor(topic)
        self._client_id = f"tdtstream-{stage}-{uuid.uuid4().hex}"

    async def run(self) -> None:
        await self._deployment.persevere(self._stage, self.part, self._attend)

    async def confirm(self, admin: AIOKafkaAdminClient, partition: int) -> None:
        """Wait until the broker agrees that the partition is this member's.

        A process that comes back from a pause still thinks so, and would fence the true owner.
        """
        source = TopicPartition(self._topic, partition)
        async with deadline(self._settings, f"confirm the assignment of {self._topic}"):
            while source not in await self._assigned(admin):
                await asyncio.sleep(0.1)

    async def _assigned(self, admin: AIOKafkaAdminClient) -> list[TopicPartition]:
        (response,) = await admin.describe_consumer_groups([self.group])
        ((code, _group, state, _type, _protocol, members, *_),) = response.groups
        if code:
            raise errors.for_code(code)(self.group)
        return [
            source
            for _member, client_id, _host, _metadata, assignment in members
            if state == "Stable" and client_id == self._client_id
            for source in ConsumerProtocolMemberAssignment.decode(assignment).partitions()
        ]

    async def _attend(self) -> None:
        session = self._settings.session_timeout_seconds
        consumer = await start_consumer(
            self._settings,
            group_id=self.group,
            client_id=self._client_id,
            partition_assignment_strategy=[self._assignor],
            session_timeout_ms=int(session * 1000),
            # Members hear of a rebalance through their heartbeats.
            heartbeat_interval_ms=int(session * 100),
            # A request to join is answered only when the slowest member has joined or expired.
            request_timeout_ms=int((session + self._settings.timeout_seconds) * 1000),
            metadata_max_age_ms=30_000,
            auto_offset_reset="latest",
        )
        async with closing(consumer):
            consumer.subscribe([self._topic], listener=_Listener(self, consumer))
            try:
                while True:
                    # It returns nothing, but it raises the group's errors and waits out rebalances.
                    async with asyncio.timeout(2 * session + self._settings.timeout_seconds):
                        await consumer.getmany(timeout_ms=1000)
            except TimeoutError:
                raise BrokerError(f"cannot join {self.group}: no answer from Kafka") from None

    def joined(self) -> None:
        self.shares.put_nowait(self._assignor.share)


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(self, membership: Membership, consumer: AIOKafkaConsumer) -> None:
        self._membership = membership
        self._consumer = consumer

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        """Every rebalance revokes everything, and most of it comes back, so work goes on."""

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._membership.joined()


async def committed_offsets(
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
