"""Membership of a consumer group, which says who should work on each partition.

The group cannot keep two processes from working at once. Fencing does that: see `loop`.
"""

import asyncio
import uuid
from collections.abc import Collection

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment

from tdtstream.kafka.client.connections import closing, start_admin, start_consumer
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import persevere
from tdtstream.kafka.stage.assignor import Assignor, Share


class Membership:
    """Keeps a consumer in the group that reads nothing, and is there only for its assignments."""

    def __init__(self, deployment: Deployment, stage: str, topic: str) -> None:
        self.stage = stage
        self.topic = topic
        self.group = deployment.names.group(stage)
        #: Its name in logs and readiness.
        self.part = f"{stage} group"
        #: What this member was given, at each rebalance.
        self.shares: asyncio.Queue[Share] = asyncio.Queue()
        self._deployment = deployment
        self._settings = deployment.settings.kafka
        self._assignor = Assignor(topic)
        self._client_id = f"tdtstream-{stage}-{uuid.uuid4().hex}"

    async def run(self) -> None:
        await persevere(self._deployment, self.stage, self.part, self._attend)

    async def confirm(self, partition: int) -> None:
        """Wait until the broker agrees that the partition is this member's.

        A process that wakes from a pause may have lost it unawares, and would fence the new owner.
        """
        source = TopicPartition(self.topic, partition)
        async with (
            closing(await start_admin(self._settings)) as admin,
            deadline(self._settings, f"confirm the assignment of {self.topic}"),
        ):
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
            # How soon partitions that are added to the Kafka topic get an owner.
            metadata_max_age_ms=5_000,
            auto_offset_reset="latest",
        )
        async with closing(consumer):
            consumer.subscribe([self.topic], listener=_Listener(self, consumer))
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
        """Work goes on, since a rebalance revokes every partition and gives most of them back."""

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._membership.joined()
