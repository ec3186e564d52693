import asyncio
import socket

import pytest

from tdtstream.errors import SettingsError
from tdtstream.kafka.client.connections import close, start_admin, start_consumer, start_producer
from tdtstream.kafka.client.failures import BrokerError, deadline
from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.settings import Settings, load_settings
from tdtstream.settings.kafka import KafkaSettings


@pytest.fixture
def bound():
    """A socket of our own, which refuses connections until it listens."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield own, f"127.0.0.1:{own.getsockname()[1]}"


async def test_a_refused_connection_names_the_server_and_the_setting(bound):
    _, server = bound
    with pytest.raises(BrokerError, match=f"cannot reach Kafka at {server} .*bootstrap_servers"):
        await start_admin(KafkaSettings(bootstrap_servers=server))


async def test_a_silent_server_is_given_up_on(bound):
    own, server = bound
    own.listen()
    with pytest.raises(BrokerError, match=f"no answer from Kafka at {server} in 0.2 s"):
        await start_admin(KafkaSettings(bootstrap_servers=server, timeout_seconds=0.2))


async def test_a_silent_server_does_not_hold_up_the_others(bound, kafka_servers):
    own, server = bound
    own.listen()
    before = asyncio.all_tasks()
    settings = KafkaSettings(bootstrap_servers=f"{server}, {kafka_servers}", timeout_seconds=3600)
    await close(await start_admin(settings))
    assert asyncio.all_tasks() == before


async def test_in_an_outage_calls_end_and_closing_leaves_no_task(own_broker):
    before = asyncio.all_tasks()
    settings = KafkaSettings(bootstrap_servers=own_broker.servers)
    await ensure_topics(Settings(kafka=settings), only=["articles"])
    consumer = await start_consumer(settings, group_id="readers", auto_offset_reset="earliest")
    consumer.subscribe(["articles"])
    producer = await start_producer(settings, transactional_id="writer")
    await producer.begin_transaction()
    await producer.send_and_wait("articles", b"before")

    own_broker.kill()
    await producer.send("articles", b"during")
    with pytest.raises(BrokerError, match="cannot commit: no answer from Kafka"):
        async with deadline(KafkaSettings(timeout_seconds=0.3), "commit"):
            await producer.commit_transaction()
    await close(producer, seconds=0.1)
    await close(consumer, seconds=0.1)

    assert asyncio.all_tasks() == before


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"bootstrap_servers": "SASL_SSL://broker:9092"}, "host:port"),
        ({"bootstrap_servers": "user:hunter2@broker:9092"}, "host:port"),
        ({"bootstrap_servers": "broker:99999"}, "host:port"),
        ({"ssl_ca_file": __file__}, "ssl_ca_file needs security_protocol"),
        ({"sasl_password": "hunter2"}, "sasl_password needs security_protocol"),
        ({"security_protocol": "SASL_SSL", "sasl_password": "hunter2"}, "needs sasl_username"),
        ({"security_protocol": "SASL_SSL", "sasl_mechanism": "OAUTHBEARER"}, "oauth_token_url"),
        ({"security_protocol": "SSL", "ssl_key_password": "hunter2"}, "needs ssl_cert_file"),
    ],
)
def test_settings_that_would_be_ignored_or_cannot_work_are_refused(given, complaint):
    with pytest.raises(SettingsError, match=complaint) as raised:
        load_settings(flags={f"kafka.{key}": value for key, value in given.items()})
    assert "hunter2" not in str(raised.value)
