"""The ACLs that a deployment needs, and which of them a client lacks."""

from collections.abc import Collection
from typing import Any

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.protocol.admin import DescribeGroupsRequest_v3, DescribeGroupsResponse_v3
from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.types import Array, Boolean, Int16, Int32, Schema, String

from tdtstream.kafka.client.connections import close, start_producer
from tdtstream.kafka.client.failures import AccessError, deadline
from tdtstream.kafka.deployment.topics import Names
from tdtstream.settings.kafka import KafkaSettings

#: Each operation's bit in the `authorized_operations` of Kafka's protocol.
_BITS = {"Read": 3, "Write": 4, "Delete": 6}
_TEXT = String("utf-8")


def topic_rights(names: Names) -> dict[str, tuple[str, ...]]:
    return {
        names.articles: ("Read",),
        names.analysed: ("Read", "Write"),
        names.journal: ("Read", "Write", "Delete"),
        names.snapshots: ("Read", "Write", "Delete"),
        names.events: ("Read", "Write"),
        names.dead_letters: ("Write",),
    }


async def find_missing_rights(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, names: Names, topics: Collection[str]
) -> list[str]:
    """Ask about `topics`, the groups and transactions, without disturbing a running daemon."""
    needed = topic_rights(names)
    async with deadline(settings, "ask Kafka for this client's rights"):
        response = await admin._send_request(_TopicRights(topics))
        missing = [
            f"{operation} on the Kafka topic {name}"
            for _, name, _, _, granted in response.topics
            for operation in needed[name]
            if not _allows(granted, operation)
        ]
        for group in names.group("analyser"), names.group("detector"):
            if not await _may_join(admin, group):
                missing.append(f"Read on the group {group}")
    try:
        # An id of its own, since starting a producer fences the id's present owner.
        await close(
            await start_producer(settings, transactional_id=names.transactional_id("check", 0))
        )
    except AccessError:
        missing.append(f"Write on transactional ids with the prefix {names.prefix}")
    return missing


async def _may_join(admin: AIOKafkaAdminClient, group: str) -> bool:
    try:
        coordinator = await admin.find_coordinator(group)
    except errors.GroupAuthorizationFailedError:
        return False
    except errors.CoordinatorNotAvailableError:
        return True  # A new cluster has no coordinator yet, and checks ACLs before it says so.
    response = await admin._send_request(_GroupRights(group), coordinator)
    code, *_, granted = response.groups[0]
    return bool(code) or _allows(granted, "Read")


def _allows(granted: int, operation: str) -> bool:
    return bool(granted >> _BITS[operation] & 1)


# aiokafka lacks the first of the two requests that report rights, and misreads the second's answer.


class _MetadataResponseV8(Response):  # type: ignore[misc]
    API_KEY = 3
    API_VERSION = 8
    _PARTITION = Array(
        ("error_code", Int16),
        *((name, Int32) for name in ("partition", "leader", "leader_epoch")),
        *((name, Array(Int32)) for name in ("replicas", "isr", "offline_replicas")),
    )
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("brokers", Array(("node_id", Int32), ("host", _TEXT), ("port", Int32), ("rack", _TEXT))),
        ("cluster_id", _TEXT),
        ("controller_id", Int32),
        (
            "topics",
            Array(
                ("error_code", Int16),
                ("topic", _TEXT),
                ("is_internal", Boolean),
                ("partitions", _PARTITION),
                ("authorized_operations", Int32),
            ),
        ),
        ("cluster_authorized_operations", Int32),
    )


class _MetadataRequestV8(RequestStruct):  # type: ignore[misc]
    API_KEY = 3
    API_VERSION = 8
    RESPONSE_TYPE = _MetadataResponseV8
    SCHEMA = Schema(
        ("topics", Array(_TEXT)),
        ("allow_auto_topic_creation", Boolean),
        ("include_cluster_authorized_operations", Boolean),
        ("include_topic_authorized_operations", Boolean),
    )


class _DescribeGroupsRequestV3(DescribeGroupsRequest_v3):  # type: ignore[misc]
    RESPONSE_TYPE = DescribeGroupsResponse_v3


class _TopicRights(Request[_MetadataRequestV8]):  # type: ignore[misc]
    API_KEY = 3

    def __init__(self, topics: Collection[str]) -> None:
        self._topics = list(topics)

    def build(self, version: Any) -> Any:
        return version(self._topics, False, False, True)


class _GroupRights(Request[_DescribeGroupsRequestV3]):  # type: ignore[misc]
    API_KEY = 15

    def __init__(self, group: str) -> None:
        self._group = group

    def build(self, version: Any) -> Any:
        return version([self._group], True)
