"""Finds a broker that answers before a client starts, or says why none does."""

import asyncio
import ssl
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from tdtstream.kafka.client.credentials import NoTokenError
from tdtstream.kafka.client.failures import AccessError, BrokerError
from tdtstream.kafka.tasks import cancel
from tdtstream.settings.kafka import KafkaSettings

_LOGIN_ERRORS = (
    errors.AuthenticationFailedError,
    errors.SaslAuthenticationFailed,
    errors.UnsupportedSaslMechanismError,
    errors.IllegalSaslStateError,
)


async def find_server(settings: KafkaSettings, connection: dict[str, Any]) -> str:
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
    """Try all at once. aiokafka would wait for each dead one in turn, and not say why it failed."""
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
        await cancel(attempts)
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
