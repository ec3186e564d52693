"""A real Kafka and a real encoder, and the rule that CI skips no test that needs them."""

import os
import uuid
from contextlib import ExitStack

import pytest

from tdtstream.encoder import load_encoder
from tdtstream.errors import TdtstreamError
from tdtstream.settings.encoder import RECOMMENDED_MODEL, EncoderSettings
from tools.broker import SINGLE_NODE, Broker, missing_programs

KAFKA_IMAGE = "confluentinc/cp-kafka:8.0.0"  # Apache Kafka 4.0
BROKER_FIXTURES = {"kafka_servers", "make_broker"}


@pytest.fixture(scope="session")
def kafka_servers(request):
    """`host:port` of a broker that all tests share. Keep apart by using `deployment`."""
    if named := os.environ.get("TDTSTREAM_TEST_KAFKA"):
        yield named
    elif docker_runs():
        with kafka_container() as container:
            yield container.get_bootstrap_server()
    else:
        yield request.getfixturevalue("make_broker")().servers


@pytest.fixture(scope="session")
def make_broker(tmp_path_factory):
    """Starts a broker from Kafka's jars, with the options of `tools.broker.Broker`."""
    if missing := missing_programs():
        pytest.skip(f"needs Kafka: install Java 17+ and Maven ({', '.join(missing)} not found)")
    with ExitStack() as brokers:
        yield lambda **options: brokers.enter_context(
            Broker(tmp_path_factory.mktemp("kafka"), **options)
        )


@pytest.fixture
def own_broker(make_broker):
    """A running broker for this test alone, to `stop`, `kill` and `start` again."""
    broker = make_broker()
    yield broker
    broker.kill()


@pytest.fixture
def deployment():
    """A deployment name that no other test or earlier run has used."""
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture(scope="session")
def encoder_model():
    """A value for `encoder.model`, already downloaded and converted."""
    try:
        load_encoder(EncoderSettings(model=RECOMMENDED_MODEL))
    except TdtstreamError as error:
        pytest.skip(str(error))
    return RECOMMENDED_MODEL


def docker_runs():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException:
        return False


def kafka_container():
    from testcontainers.community.kafka import KafkaContainer

    container = KafkaContainer(KAFKA_IMAGE).with_kraft()
    for key, value in SINGLE_NODE.items():
        if key.startswith(("transaction.", "group.", "auto.")):
            container.with_env(f"KAFKA_{key.upper().replace('.', '_')}", value)
    return container


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if BROKER_FIXTURES.intersection(item.fixturenames):
            item.add_marker("kafka")
        if "encoder_model" in item.fixturenames:
            item.add_marker("encoder")
        # Tests that share a download, a broker or a file's fixtures run in one process.
        shared = [name for name in ("kafka", "encoder") if item.get_closest_marker(name)]
        item.add_marker(pytest.mark.xdist_group(shared[0] if shared else item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    needs_peer = any(map(item.get_closest_marker, ("kafka", "browser", "encoder")))
    if os.environ.get("CI") and needs_peer and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI may not skip this test. {report.longrepr[-1]}"
    return report
