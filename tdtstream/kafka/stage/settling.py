"""Finishes the last transaction of a partition's previous owner, where the broker did not.

A transaction ends with a marker in each partition that it wrote to. Kafka 4.4 skips the marker of a
partition that has no leader just then, as when a lone broker shuts down, and yet counts the
transaction as complete. Its records and its offset stay hidden, so the next owner does the same
work again, and that one's first commit reveals both copies.

So a new owner first repeats the last outcome, in an empty transaction on all its partitions.
"""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from aiokafka import AIOKafkaClient, errors
from aiokafka.client import CoordinationType
from aiokafka.protocol.transaction import (
    AddOffsetsToTxnRequest,
    AddPartitionsToTxnRequest,
    EndTxnRequest,
    InitProducerIdRequest,
)

from tdtstream.kafka.client.connections import closing, start_producer
from tdtstream.kafka.client.failures import deadline
from tdtstream.kafka.client.protocol import DescribeTransactionRequest
from tdtstream.settings.kafka import KafkaSettings

#: The states of a transaction that has been aborted, or is about to be by the fencing.
_ABORTED = {"Ongoing", "PrepareEpochFence", "PrepareAbort", "CompleteAbort"}
_TRANSACTIONAL_ID_NOT_FOUND = 105
_TRANSIENT = (
    errors.ConcurrentTransactions,
    errors.CoordinatorLoadInProgressError,
    errors.CoordinatorNotAvailableError,
    errors.NotCoordinatorError,
)
_PAUSE_SECONDS = 0.02
_TIMEOUT_MS = 10_000


async def settle(
    settings: KafkaSettings, transactional_id: str, group: str, targets: Mapping[str, list[int]]
) -> None:
    """`targets` are the partitions of each Kafka topic that this id ever writes to.

    The markers are written in the background. Starting the id's next producer waits for them.
    """
    async with (
        closing(await start_producer(settings, enable_idempotence=False)) as link,
        deadline(settings, f"settle the last transaction of {transactional_id}"),
    ):
        coordinator = _Coordinator(link.client, transactional_id)
        state = await coordinator.last_state()
        if state is None:
            return
        fenced = await coordinator.ask(InitProducerIdRequest(transactional_id, _TIMEOUT_MS))
        producer = transactional_id, fenced.producer_id, fenced.producer_epoch
        await coordinator.ask(
            AddPartitionsToTxnRequest(*producer, list(targets.items())),
            lambda reply: [code for _, partitions in reply.errors for _, code in partitions],
        )
        await coordinator.ask(AddOffsetsToTxnRequest(*producer, group))
        await coordinator.ask(EndTxnRequest(*producer, state not in _ABORTED))


class _Coordinator:
    """The broker that is in charge of one transactional id."""

    def __init__(self, client: AIOKafkaClient, transactional_id: str) -> None:
        self._client = client
        self._id = transactional_id

    async def last_state(self) -> str | None:
        """``None`` for an id that is new, or a broker that is too old to tell or to need this."""
        try:
            reply = await self.ask(
                DescribeTransactionRequest(self._id),
                lambda reply: {reply.transactions[0][0]} - {_TRANSACTIONAL_ID_NOT_FOUND},
            )
        except errors.IncompatibleBrokerVersion:
            return None
        code, _, state, *_ = reply.transactions[0]
        return None if code else str(state)

    async def ask(
        self,
        request: Any,
        codes_of: Callable[[Any], Iterable[int]] = lambda reply: [reply.error_code],
    ) -> Any:
        """Repeat a request for as long as the coordinator is busy or on the move."""
        while True:
            try:
                node = await self._client.coordinator_lookup(CoordinationType.TRANSACTION, self._id)
                reply = await self._client.send(node, request)
                _raise_first(codes_of(reply))
            except _TRANSIENT:
                await asyncio.sleep(_PAUSE_SECONDS)
            else:
                return reply


def _raise_first(codes: Iterable[int]) -> None:
    for code in codes:
        # A partition that is "not attempted" only reflects the error of another.
        if code and code != errors.OperationNotAttempted.errno:
            raise errors.for_code(code)()
