"""How each part of the daemon rides out a failure: it starts again from what Kafka holds."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from aiokafka.errors import KafkaError, ProducerFenced

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.failures import AccessError, BrokerError
from tdtstream.kafka.deployment.context import Deployment

log = logging.getLogger(__name__)

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.0
#: The same failure is logged again only after this long.
_REMINDER_SECONDS = 60


class SetbackError(TdtstreamError):
    """A part must start again from what Kafka holds, though Kafka itself is well."""


async def persevere(
    deployment: Deployment, stage: str, part: str, attempt: Callable[[], Awaitable[None]]
) -> None:
    """Call `attempt` again after each failure that may pass. It must make new clients each time.

    The part is unready at first and after each failure, until `attempt` clears it in `Health`.
    """
    deployment.metrics.expect_errors(stage)
    pause, logged, logged_at = _FIRST_PAUSE_SECONDS, "", 0.0
    with deployment.health.blocked(part, "starting"):
        while True:
            start = time.monotonic()
            try:
                return await attempt()
            except (BrokerError, SetbackError, KafkaError) as error:
                deployment.health.block(part, str(error))
                deployment.metrics.errors.labels(stage, _kind(error)).inc()
                if str(error) != logged or time.monotonic() - logged_at > _REMINDER_SECONDS:
                    logged, logged_at = str(error), time.monotonic()
                    log.warning("%s starts again: %s", part, error, extra={"stage": stage})
            if time.monotonic() - start > _LONGEST_PAUSE_SECONDS:
                pause = _FIRST_PAUSE_SECONDS
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def _kind(error: Exception) -> str:
    if isinstance(error.__cause__, ProducerFenced):
        return "fenced"
    if isinstance(error, AccessError):
        return "access"
    return "state" if isinstance(error, SetbackError) else "broker"
