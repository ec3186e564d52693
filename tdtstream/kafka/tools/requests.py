"""The requests that the daemon makes, and whether a broker takes them."""

from aiokafka import TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.protocol import admin as admin_protocol
from aiokafka.protocol import commit, coordination, fetch, group, offset, produce, transaction

from tdtstream.kafka.client.admin import group_offsets
from tdtstream.kafka.client.connections import closing, start_producer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.internals import link_of, producer_id_of, versions_of
from tdtstream.kafka.client.protocol import LocateTopicRequest
from tdtstream.kafka.deployment.topics import Names
from tdtstream.kafka.stage.markers import Markers
from tdtstream.kafka.stage.settling import settle
from tdtstream.settings.kafka import KafkaSettings

_PURPOSE = "check"
_NEEDED = (
    LocateTopicRequest,
    produce.ProduceRequest,
    fetch.FetchRequest,
    offset.OffsetRequest,
    commit.OffsetFetchRequest,
    coordination.FindCoordinatorRequest,
    group.JoinGroupRequest,
    group.SyncGroupRequest,
    group.HeartbeatRequest,
    group.LeaveGroupRequest,
    admin_protocol.DescribeGroupsRequest,
    admin_protocol.DescribeConfigsRequest,
    admin_protocol.DeleteRecordsRequest,
    transaction.InitProducerIdRequest,
    transaction.AddPartitionsToTxnRequest,
    transaction.AddOffsetsToTxnRequest,
    transaction.TxnOffsetCommitRequest,
    transaction.EndTxnRequest,
)


async def find_missing_requests(admin: AIOKafkaAdminClient, settings: KafkaSettings) -> list[str]:
    """Those that the broker does not offer in any version that the daemon can send."""
    link = link_of(admin)
    async with deadline(settings, "ask Kafka which requests it takes"):
        reply = await link.send(link.get_random_node(), admin_protocol.ApiVersionRequest())
    offered = {key: range(least, most + 1) for key, least, most in reply.api_versions}
    return [
        request.__name__.removesuffix("Request")
        for request in _NEEDED
        if versions_of(request).isdisjoint(offered.get(request.API_KEY, ()))
    ]


async def rehearse(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, names: Names, topics: list[str]
) -> None:
    """Take over and abort a transaction as a stage would, under names that no stage uses.

    `topics` are those of the deployment's Kafka topics that exist. No record is written.
    """
    name, own_group = names.transactional_id(_PURPOSE, 0), names.group(_PURPOSE)
    source = TopicPartition(names.articles, 0)
    await group_offsets(admin, settings, names.group("analyser"))
    await settle(settings, name, own_group, source, {})
    async with (
        closing(await start_producer(settings, transactional_id=name)) as producer,
        deadline(settings, "try a transaction"),
    ):
        if names.articles in topics:
            await producer.begin_transaction()
            await producer.send_offsets_to_transaction({source: 0}, own_group)
            await producer.abort_transaction()
        targets = [TopicPartition(topic, 0) for topic in topics]
        markers = Markers(link_of(producer), own_group, source)
        await markers.written(producer_id_of(producer), targets)
