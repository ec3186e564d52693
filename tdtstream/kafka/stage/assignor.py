"""Shares partitions within a consumer group, so that state moves as seldom as it can."""

import time
from collections.abc import Iterable, Mapping

import msgspec
from aiokafka.cluster import ClusterMetadata
from aiokafka.coordinator.protocol import (
    ConsumerProtocolMemberAssignment,
    ConsumerProtocolMemberMetadata,
)
from msgspec import Struct


class Share(Struct):
    """What one member is given. It presents this again at the next rebalance."""

    owned: list[int] = []
    standby: list[int] = []
    #: If two members claim a partition, one of them has missed a rebalance. The later claim wins.
    given_at: float = 0.0


def divide(partitions: Iterable[int], claims: Mapping[str, Share]) -> dict[str, Share]:
    """Give each partition an owner, and a standby if there is another member.

    Loads differ by at most one. Within that, a partition stays with its owner, or else goes to
    its standby.
    """
    members = sorted(claims, key=lambda member: (-claims[member].given_at, member))
    now = time.time()
    shares = {member: Share(given_at=now) for member in members}
    every = sorted(partitions)
    least, spare = divmod(len(every), len(members))

    free = set(every)
    wishes = [(member, each) for member in members for each in claims[member].owned]
    wishes += [(member, each) for member in members for each in claims[member].standby]
    for member, partition in wishes:
        load = len(shares[member].owned)
        if partition in free and (load < least or (load == least and spare)):
            spare -= load == least
            free.remove(partition)
            shares[member].owned.append(partition)
    for partition in sorted(free):
        min(shares.values(), key=lambda share: len(share.owned)).owned.append(partition)

    most = -(-len(every) // len(members))
    for partition in every:
        ranked = [
            (
                len(share.standby) >= most,
                partition not in claims[member].owned + claims[member].standby,
                len(share.owned) + len(share.standby),
                member,
            )
            for member, share in shares.items()
            if partition not in share.owned
        ]
        if ranked:
            shares[min(ranked)[-1]].standby.append(partition)
    return shares


class Assignor:
    """aiokafka's assignor interface, as an instance that remembers its member's share."""

    name = "tdtstream"

    def __init__(self, topic: str) -> None:
        self.share = Share()
        self._topic = topic

    def metadata(self, topics: Iterable[str]) -> ConsumerProtocolMemberMetadata:
        return ConsumerProtocolMemberMetadata(0, list(topics), msgspec.json.encode(self.share))

    def assign(
        self, cluster: ClusterMetadata, members: Mapping[str, ConsumerProtocolMemberMetadata]
    ) -> dict[str, ConsumerProtocolMemberAssignment]:
        claims = {member: _decode(metadata.user_data) for member, metadata in members.items()}
        shares = divide(cluster.partitions_for_topic(self._topic) or (), claims)
        return {
            member: ConsumerProtocolMemberAssignment(
                0, [(self._topic, share.owned)], msgspec.json.encode(share)
            )
            for member, share in shares.items()
        }

    def on_assignment(self, assignment: ConsumerProtocolMemberAssignment) -> None:
        self.share = _decode(assignment.user_data)


def _decode(data: bytes) -> Share:
    return msgspec.json.decode(data, type=Share)
