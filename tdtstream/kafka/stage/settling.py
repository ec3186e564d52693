"""Finishes the last transaction of a partition's previous owner, where the broker did not.

A transaction ends with a marker in each partition that it wrote to. Kafka 4.3 and 4.4 skip the
marker of a partition that has no leader just then, and yet count the transaction as complete
(KAFKA-20734). Its records there stay hidden, and share the fate of the producer's next
transaction: a committed batch may be lost, or an aborted one revealed beside its second copy.

So no transaction begins until every marker of the one before has been seen. Whatever is still open
then belongs to the last transaction, and a new owner repeats that one's outcome, in an empty
transaction, until nothing is.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from aiokafka import AIOKafkaClient, TopicPartition, errors
from aiokafka.client import CoordinationType
from aiokafka.protocol.transaction import (
    AddOffsetsToTxnRequest,
    AddPartitionsToTxnRequest,
    EndTxnRequest,
    InitProducerIdRequest,
)

from tdtstream.errors import DamagedDataError
from tdtstream.kafka.client.connections import closing, start_admin
from tdtstream.kafka.client.failures import COORDINATOR_AWAY, UNSUPPORTED, deadline
from tdtstream.kafka.client.internals import link_of
from tdtstream.kafka.client.protocol import DescribeTransactionsRequest
from tdtstream.kafka.stage.markers import Markers
from tdtstream.settings.kafka import KafkaSettings

LONGEST_TRANSACTION_MS = 60_000

#: This odd timeout tells the next owner that the last transaction was a commit. Fencing makes the
#: coordinator forget that, and the process that fences may die before it has repeated the commit.
#: The note goes in the timeout because the coordinator stores nothing else that a client chooses.
_REPEATING_A_COMMIT_MS = LONGEST_TRANSACTION_MS + 1
_COMMITTED = {"PrepareCommit", "CompleteCommit"}
_ABORTED = {"PrepareEpochFence", "PrepareAbort", "CompleteAbort"}
#: How Apache Kafka and Redpanda answer about a transactional id that is new to them.
_NEW_ID = {105, errors.UnknownError.errno}
_PAUSE_SECONDS = 0.02


class _Transaction(NamedTuple):
    state: str
    timeout_ms: int
    producer_id: int
    epoch: int

    @property
    def repeats_a_commit(self) -> bool:
        return self.timeout_ms == _REPEATING_A_COMMIT_MS


async def settle(
    settings: KafkaSettings,
    transactional_id: str,
    group: str,
    source: TopicPartition,
    targets: Mapping[str, list[int]],
) -> None:
    """Fence the id's last owner, and return once none of its records or offsets is in doubt.

    `targets` are the partitions of each Kafka topic that this id ever writes to.
    """
    partitions = [TopicPartition(topic, each) for topic, some in targets.items() for each in some]
    action = f"settle the last transaction of {transactional_id} with the leaders of its outputs"
    async with closing(await start_admin(settings)) as admin, deadline(settings, action):
        coordinator = _Coordinator(link_of(admin), transactional_id)
        markers = Markers(link_of(admin), group, source)
        while last := await coordinator.last_transaction():
            if last.repeats_a_commit and last.state == "Ongoing":
                # An earlier owner died amid a repair. Fencing would abort it, and lose the batch.
                await coordinator.end(last.producer_id, last.epoch, commit=True)
                continue
            commit = last.repeats_a_commit or last.state in _COMMITTED
            producer = await coordinator.fence(
                _REPEATING_A_COMMIT_MS if commit else LONGEST_TRANSACTION_MS
            )
            if last.repeats_a_commit and last.state in _ABORTED:
                raise DamagedDataError(
                    f"Kafka aborted the repair of the last batch of {transactional_id}, so that "
                    "batch may be lost: start again, and send the latest articles once more"
                )
            if not await markers.are_missing(last.producer_id, partitions):
                return
            await coordinator.begin(*producer, group, targets)
            await coordinator.end(*producer, commit=commit)


class _Coordinator:
    """The broker that is in charge of one transactional id."""

    def __init__(self, link: AIOKafkaClient, transactional_id: str) -> None:
        self._link = link
        self._id = transactional_id

    async def last_transaction(self) -> _Transaction | None:
        """``None`` for an id that is new, or a broker that is too old to tell or to need this."""
        try:
            reply = await self._ask(
                DescribeTransactionsRequest([self._id]),
                lambda reply: {reply.transactions[0][0]} - _NEW_ID,
            )
        except UNSUPPORTED:
            return None
        code, _id, state, timeout_ms, _start, producer_id, epoch, _ = reply.transactions[0]
        return None if code else _Transaction(state, timeout_ms, producer_id, epoch)

    async def fence(self, timeout_ms: int) -> tuple[int, int]:
        """Return a new producer id and epoch, once the coordinator is done with the last."""
        reply = await self._ask(InitProducerIdRequest(self._id, timeout_ms))
        return reply.producer_id, reply.producer_epoch

    async def begin(
        self, producer_id: int, epoch: int, group: str, targets: Mapping[str, list[int]]
    ) -> None:
        await self._ask(
            AddPartitionsToTxnRequest(self._id, producer_id, epoch, list(targets.items())),
            lambda reply: [code for _, partitions in reply.errors for _, code in partitions],
        )
        await self._ask(AddOffsetsToTxnRequest(self._id, producer_id, epoch, group))

    async def end(self, producer_id: int, epoch: int, *, commit: bool) -> None:
        await self._ask(EndTxnRequest(self._id, producer_id, epoch, commit))

    async def _ask(
        self,
        request: Any,
        codes_of: Callable[[Any], Iterable[int]] = lambda reply: [reply.error_code],
    ) -> Any:
        """Repeat a request for as long as the coordinator is busy or on the move."""
        while True:
            try:
                node = await self._link.coordinator_lookup(CoordinationType.TRANSACTION, self._id)
                reply = await self._link.send(node, request)
                _raise_first(codes_of(reply))
            except (errors.ConcurrentTransactions, *COORDINATOR_AWAY):
                await asyncio.sleep(_PAUSE_SECONDS)
            else:
                return reply


def _raise_first(codes: Iterable[int]) -> None:
    for code in codes:
        # A partition that is "not attempted" only reflects the error of another.
        if code and code != errors.OperationNotAttempted.errno:
            raise errors.for_code(code)()
