"""aiokafka's clients, with safe defaults, deadlines and errors that name their cause."""

import asyncio
import logging
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaClient, AIOKafkaConsumer, AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.credentials import NoTokenError, security_options
from tdtstream.settings.kafka import KafkaSettings

#: The largest record that is written, and the most that some managed clusters allow.
MAX_RECORD_BYTES = 8 << 20
_CLIENT_ID = "tdtstream"

# Where nothing sets up logging, aiokafka's retries would bury the one line that matters.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())
# At DEBUG this logger prints every request, the login with its password included.
logging.getLogger("aiokafka.conn").setLevel(logging.WARNING)

_LOGIN_ERRORS = (
    errors.AuthenticationFailedError,
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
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
    except errors.KafkaError as error:
        if subject := _DENIED.get(type(error)):
            raise AccessError(f"cannot {action}: Kafka's ACLs deny access to {subject}") from error
        raise BrokerError(f"cannot {action}: {error}") from error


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
    link = client.client if isinstance(client, AIOKafkaProducer) else client._client
    polite = client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop()
    # aiokafka lets the cancellation of its own tasks escape from `stop`, hence the gather.
    stopping = asyncio.gather(polite, return_exceptions=True)
    try:
        await asyncio.wait([stopping], timeout=seconds)
    finally:
        # In an outage `stop` never ends, and some tasks outlast one cancellation.
        while tasks := [task for task in asyncio.all_tasks() if _works_for(task, link)]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=0.05)
        with suppress(TimeoutError, errors.KafkaError):
            await asyncio.wait_for(link.close(), 1)


def _works_for(task: asyncio.Task[Any], link: AIOKafkaClient) -> bool:
    """Whether `task` runs a method of one of a client's parts. aiokafka keeps no list of them."""
    frame = getattr(task.get_coro(), "cr_frame", None)
    if frame is None or not frame.f_globals["__name__"].startswith("aiokafka."):
        return False
    parts = getattr(frame.f_locals.get("self"), "__dict__", {}).values()
    return any(part is link or part is link.cluster for part in parts)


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
    server = await _find_server(settings, connection)
    client = kind(bootstrap_servers=server, **connection | options)
    try:
        async with deadline(settings, action):
            await client.start()
    except BaseException:
        await close(client, seconds=0)
        raise
    return client


async def _find_server(settings: KafkaSettings, connection: dict[str, Any]) -> str:
    """A broker that answers at the address that the cluster gives for it."""
    server, advertised = await _first_to_answer(settings, settings.bootstrap_servers, connection)
    if server in advertised or not advertised:
        return server
    addresses = ",".join(advertised)
    try:
        return (await _first_to_answer(settings, addresses, connection))[0]
    except BrokerError as error:
        raise type(error)(
            f"{server} answers, but its advertised.listeners send clients elsewhere: {error}"
        ) from None


async def _first_to_answer(
    settings: KafkaSettings, servers: str, connection: dict[str, Any]
) -> tuple[str, list[str]]:
    """aiokafka would wait for each dead server in turn, and would not say why the last failed."""
    attempts = [asyncio.create_task(_greet(server, connection)) for server in servers.split(",")]
    failures: list[Exception] = []
    try:
        for attempt in asyncio.as_completed(attempts):
            try:
                return await attempt
            # aiokafka checks the steps of a login by assertions.
            except (OSError, errors.KafkaError, ValueError, AssertionError) as error:
                failures.append(error)
    finally:
        for task in attempts:
            task.cancel()
        await asyncio.gather(*attempts, return_exceptions=True)
    explained = [_explain(settings, servers, failure) for failure in failures]
    raise next((error for error in explained if isinstance(error, AccessError)), explained[0])


async def _greet(server: str, connection: dict[str, Any]) -> tuple[str, list[str]]:
    """Return `server`, and the brokers that it knows."""
    ((host, port, _),) = collect_hosts(server)
    link = await create_conn(host, port, **connection)
    try:
        metadata = await link.send(MetadataRequest([]))
    finally:
        link.close()
    # aiokafka takes the refusal of a token for success. It shows as an empty first answer.
    if connection.get("sasl_mechanism") == "OAUTHBEARER" and not metadata.brokers:
        raise errors.AuthenticationFailedError
    return server, [
        f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        for _, host, port, *_ in metadata.brokers
    ]


def _explain(settings: KafkaSettings, servers: str, error: Exception) -> BrokerError:
    kafka = f"Kafka at {servers}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return AccessError(
            f"the certificate of {kafka} is not trusted: {error.verify_message}"
            " (see kafka.ssl_ca_file)"
        )
    if isinstance(error, NoTokenError):
        return BrokerError(f"cannot log in to {kafka}: {error.args[0]}")
    if isinstance(error, _LOGIN_ERRORS):
        return AccessError(
            f"{kafka} refused the {settings.sasl_mechanism} login:"
            " check kafka.sasl_mechanism and the credentials"
        )
    if isinstance(error, TimeoutError):
        return BrokerError(f"no answer from {kafka} in {settings.timeout_seconds:g} s")
    if isinstance(error, OSError) and not isinstance(error, ssl.SSLError | ConnectionResetError):
        setting = " (kafka.bootstrap_servers)" if servers == settings.bootstrap_servers else ""
        return BrokerError(f"cannot reach {kafka}{setting}: {error}")
    credentials = " and the client's credentials" if settings.uses_tls or settings.uses_sasl else ""
    return BrokerError(
        f"{kafka} closed the connection: check kafka.security_protocol"
        f" (now {settings.security_protocol}){credentials}"
    )
