"""The ACLs that a deployment needs, and which of them a client lacks."""

from collections.abc import Collection

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient

from tdtstream.kafka.client.connections import close, start_producer
from tdtstream.kafka.client.failures import UNSUPPORTED, AccessError, deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.protocol import GroupRightsRequest, TopicRightsRequest
from tdtstream.kafka.deployment.topics import Names
from tdtstream.settings.kafka import KafkaSettings

#: Each operation's bit in the `authorized_operations` of Kafka's protocol.
_BITS = {"Read": 3, "Write": 4, "Delete": 6}
_NOT_TOLD = -(1 << 31)


def topic_rights(names: Names) -> dict[str, tuple[str, ...]]:
    return {
        names.articles: ("Read",),
        names.analysed: ("Read", "Write"),
        names.journal: ("Read", "Write", "Delete"),
        names.snapshots: ("Read", "Write", "Delete"),
        names.events: ("Read", "Write"),
        names.topics: ("Read", "Write"),
        names.watches: ("Read", "Write"),
        names.removals: ("Read", "Write"),
        names.register: ("Read", "Write"),
        names.dead_letters: ("Read", "Write"),
    }


async def find_missing_rights(
    admin: AIOKafkaAdminClient, settings: KafkaSettings, names: Names, topics: Collection[str]
) -> list[str]:
    """Ask about `topics`, the groups and transactions, without disturbing a running daemon."""
    needed = topic_rights(names)
    async with deadline(settings, "ask Kafka for this client's rights"):
        missing = [
            f"{operation} on the Kafka topic {name}"
            for name, granted in (await _granted(admin, topics)).items()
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
    if not missing:  # Apache Kafka allows this to any client that may write to a Kafka topic.
        try:
            await close(await start_producer(settings))
        except AccessError:
            missing.append("IdempotentWrite on the cluster (with MSK IAM, WriteDataIdempotently)")
    return missing


async def _granted(admin: AIOKafkaAdminClient, topics: Collection[str]) -> dict[str, int]:
    """The rights on each Kafka topic, where the broker can tell."""
    link, request = link_of(admin), TopicRightsRequest(list(topics), False, False, True)
    try:
        response = await link.send(link.get_random_node(), request)
    except UNSUPPORTED:
        return {}
    return {name: granted for _, name, _, _, granted in response.topics}


async def _may_join(admin: AIOKafkaAdminClient, group: str) -> bool:
    try:
        coordinator = await admin.find_coordinator(group)
    except errors.GroupAuthorizationFailedError:
        return False
    except errors.CoordinatorNotAvailableError:
        return True  # A new cluster has no coordinator yet, and checks ACLs before it says so.
    response = await link_of(admin).send(coordinator, GroupRightsRequest([group], True))
    code, *_, granted = response.groups[0]
    return bool(code) or _allows(granted, "Read")


def _allows(granted: int, operation: str) -> bool:
    return granted == _NOT_TOLD or bool(granted >> _BITS[operation] & 1)
