"""Starts aiokafka's clients with safe defaults, and closes them even in an outage."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient

from tdtstream.kafka.client.bootstrap import find_server
from tdtstream.kafka.client.credentials import security_options
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.kafka.client.internals import link_of, works_for
from tdtstream.settings.kafka import KafkaSettings

#: The largest record that is written, and the most that some managed clusters allow.
MAX_RECORD_BYTES = 8 << 20
_CLIENT_ID = "tdtstream"

# Where nothing sets up logging, aiokafka's retries would bury the one line that matters.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())
# At DEBUG this logger prints every request, the login with its password included.
logging.getLogger("aiokafka.conn").setLevel(logging.WARNING)


async def start_consumer(settings: KafkaSettings, **options: Any) -> AIOKafkaConsumer:
    """A consumer that reads committed records only, and never commits or resets by itself."""
    defaults = {
        "isolation_level": "read_committed",
        "enable_auto_commit": False,
        "auto_offset_reset": "none",
    }
    return await _start(AIOKafkaConsumer, settings, defaults | options, "start a consumer")


async def start_producer(settings: KafkaSettings, **options: Any) -> AIOKafkaProducer:
    """An idempotent producer. With a `transactional_id`, it has fenced that id's last owner."""
    defaults = {
        "enable_idempotence": True,
        "compression_type": "lz4",
        "max_batch_size": 256 << 10,
        "max_request_size": MAX_RECORD_BYTES,
    }
    action = f"start the producer {options.get('transactional_id', '')}".rstrip()
    return await _start(AIOKafkaProducer, settings, defaults | options, action)


async def start_admin(settings: KafkaSettings) -> AIOKafkaAdminClient:
    return await _start(AIOKafkaAdminClient, settings, {}, "read the cluster's metadata")


async def close(client: Any, seconds: float = 1) -> None:
    """Close a client of any kind. After `seconds`, whatever it still has to send is dropped."""
    link = link_of(client)
    polite = client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop()
    # aiokafka lets the cancellation of its own tasks escape from `stop`, hence the gather.
    stopping = asyncio.gather(polite, return_exceptions=True)
    try:
        await asyncio.wait([stopping], timeout=seconds)
    finally:
        # In an outage `stop` never ends, and some tasks outlast one cancellation.
        while tasks := [task for task in asyncio.all_tasks() if works_for(task, link)]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.05)
        with suppress(TimeoutError, errors.KafkaError):
            await asyncio.wait_for(link.close(), 1)


@asynccontextmanager
async def closing(client: Any) -> AsyncIterator[Any]:
    try:
        yield client
    finally:
        await close(client)


async def _start(kind: Any, settings: KafkaSettings, options: dict[str, Any], action: str) -> Any:
    connection = security_options(settings) | {
        "client_id": _CLIENT_ID,
        "request_timeout_ms": int(settings.timeout_seconds * 1000),
    }
    server = await find_server(settings, connection)
    client = kind(bootstrap_servers=server, **connection | options)
    try:
        async with deadline(settings, action):
            await client.start()
        # A broker that has just come back may list no brokers, leaving aiokafka nobody to ask.
        if not link_of(client).cluster.brokers():
            raise BrokerError(f"cannot {action}: Kafka at {server} knows of no live broker yet")
    except BaseException:
        await close(client, seconds=0)
        raise
    return client
