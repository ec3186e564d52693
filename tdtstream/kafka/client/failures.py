"""Turns aiokafka's endless retries and bare error codes into errors that name their cause."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiokafka import errors

from tdtstream.errors import TdtstreamError
from tdtstream.settings.kafka import KafkaSettings

#: How aiokafka reports a request that the broker lacks, or takes only in other versions.
UNSUPPORTED = (errors.IncompatibleBrokerVersion, NotImplementedError)
#: A group's or a transaction's coordinator is loading, or on the move.
COORDINATOR_AWAY = (
    errors.CoordinatorLoadInProgressError,
    errors.CoordinatorNotAvailableError,
    errors.NotCoordinatorError,
)

_DENIED = {
    errors.TopicAuthorizationFailedError: "the Kafka topic",
    errors.GroupAuthorizationFailedError: "the consumer group",
    errors.TransactionalIdAuthorizationFailed: "the transactional id",
    errors.ClusterAuthorizationFailedError: "the cluster",
}


class BrokerError(TdtstreamError):
    """A request to Kafka failed or got no answer. Trying again may help."""


class AccessError(BrokerError):
    """Kafka refuses this client's login or rights, or its certificate is not trusted."""


@asynccontextmanager
async def deadline(settings: KafkaSettings, action: str) -> AsyncIterator[None]:
    """Bound a call that aiokafka would retry for ever. `action` completes "cannot ..."."""
    try:
        async with asyncio.timeout(settings.timeout_seconds):
            yield
    except TimeoutError:
        raise BrokerError(
            f"cannot {action}: no answer from Kafka at {settings.bootstrap_servers}"
            f" in {settings.timeout_seconds:g} s"
        ) from None
    except UNSUPPORTED as error:
        raise BrokerError(
            f"cannot {action}: the broker lacks a request (see `tdtstream check`): {error}"
        ) from error
    except errors.KafkaError as error:
        if subject := _DENIED.get(type(error)):
            raise AccessError(f"cannot {action}: Kafka's ACLs deny access to {subject}") from error
        raise BrokerError(f"cannot {action}: {error}") from error
