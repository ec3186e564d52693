"""Faults of the broker and of the way to it, on a broker of this module's own."""

import asyncio
import json
import struct

import pytest
import pytest_asyncio

from tdtstream.kafka.client.admin import TopicError
from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.kafka.tools.checking import Verdict, check_deployment
from tdtstream.settings import Settings
from tools.broker import HOST, missing_programs
from tools.rig import Rig, until
from tools.rig.faults import SETTINGS, Fault, run_faults
from tools.rig.launcher import BROKEN_STEP
from tools.rig.proxy import proxied_cluster

METADATA, API_VERSIONS, CREATE_TOPICS, END_TXN = 3, 18, 19, 26
DESCRIBE_CONFIGS, DESCRIBE_PRODUCERS, DESCRIBE_TRANSACTIONS = 32, 61, 65

pytestmark = [
    pytest.mark.kafka,
    pytest.mark.asyncio(loop_scope="module"),
    pytest.mark.skipif(bool(missing_programs()), reason="needs Java 17+ and Maven for a broker"),
    pytest.mark.timeout(900),
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def proxy(tmp_path_factory):
    async with proxied_cluster(tmp_path_factory.mktemp("kafka")) as (proxy,):
        yield proxy


@pytest.fixture(autouse=True)
def _undisguised(proxy):
    proxy.requests, proxy.replies = {}, {}


@pytest.fixture
def articles(news):
    return [json.dumps({**each, "stream": name}).encode() for each in news for name in "ab"]


async def test_faults_lose_and_repeat_nothing(proxy, tmp_path, articles):
    faults = [
        Fault("kill", "detector", "committing"),
        Fault("send_poison"),
        Fault("kill", "analyser", "offsets sent"),
        Fault("cut_connections"),
        Fault("kill_worker", "analyser"),
        Fault("kill_broker"),
        Fault("suspend", "analyser", "all sent"),
        Fault("send_oversized"),
    ]
    report = await run_faults([proxy], tmp_path, articles, faults)
    assert report["violations"] == []
    assert report["dead_letters"] >= 6


async def test_the_audit_fails_if_events_commit_before_the_journal(proxy, tmp_path, articles):
    faults = [Fault("kill", "detector", BROKEN_STEP)]
    report = await run_faults([proxy], tmp_path, articles, faults, 1, ["--break-commit-order"])
    assert "events are repeated" in report["violations"][0]


async def test_an_outage_shows_in_readiness_and_is_ridden_out(proxy, tmp_path, news):
    async with Rig(proxy.servers, tmp_path, **SETTINGS) as rig:
        daemon, leaver = rig.start("analyser", "detector"), rig.start("viewer")
        await rig.send(news[:50])
        await rig.drained()
        await leaver.ready()
        proxy.broker.kill()

        async def is_unready():
            return await daemon.status("/readyz") == 503

        await until(is_unready, "the outage to show")
        assert await daemon.status("/healthz") == 200
        assert await daemon.metric("broker_up") == 0
        assert await leaver.stop() == 0

        await asyncio.to_thread(proxy.broker.start)
        await daemon.ready()
        await rig.send(news[50:100])
        await rig.drained()
        assert await rig.events() == await rig.replay_of(news[:100])


def offering(versions):
    """Rewrites ApiVersions, so that the broker takes other versions of some requests."""

    def rewrite(reply):
        reply, (count,) = bytearray(reply), struct.unpack_from(">i", reply, 6)
        for place in range(10, 10 + 6 * count, 6):
            key, *real = struct.unpack_from(">hhh", reply, place)
            struct.pack_into(">hh", reply, place + 2, *versions.get(key, real))
        return bytes(reply)

    return rewrite


async def failures(settings):
    return [each async for each in check_deployment(settings) if each.verdict is Verdict.FAIL]


async def test_a_broker_that_comes_back_knowing_no_broker_is_waited_for(proxy, tmp_path, news):
    def no_brokers(reply):
        one = (
            struct.pack(">iih", 1, 1, len(HOST))
            + HOST.encode()
            + struct.pack(">ih", proxy.port, -1)
        )
        return reply.replace(one, bytes(4))

    async with Rig(proxy.servers, tmp_path, **SETTINGS) as rig:
        owner = rig.start("analyser")
        await owner.says("is working")
        successor = rig.start("analyser")
        await successor.says("owns partitions []")
        proxy.replies[METADATA] = no_brokers
        await owner.stop()
        await successor.says("knows of no live broker")
        proxy.replies.clear()
        await rig.send(news[:5])
        await successor.reaches("records_total", 5)


async def test_a_broker_that_answers_as_redpanda_does_works(proxy, tmp_path, news):
    def new_id_is_unknown_error(reply):
        return reply[:10] + b"\xff\xff" + reply[12:] if reply[10:12] == b"\x00\x69" else reply

    proxy.replies[DESCRIBE_TRANSACTIONS] = new_id_is_unknown_error
    proxy.replies[API_VERSIONS] = offering({METADATA: (0, 7), DESCRIBE_PRODUCERS: (9, 9)})
    async with Rig(proxy.servers, tmp_path, **SETTINGS) as rig:
        assert await failures(rig.settings) == []
        await rig.send(news[:5])
        await rig.start("analyser", "detector").reaches("records_total", 5, stage="detector")


def settings_for(proxy, name):
    return Settings(name=name, kafka={"bootstrap_servers": proxy.servers, "input_topic": name})


async def test_check_fails_wherever_run_would(proxy, deployment):
    settings = settings_for(proxy, deployment)
    proxy.replies[API_VERSIONS] = offering({END_TXN: (9, 9)})
    (failure,) = await failures(settings)
    assert "lacks requests that `run` needs: EndTxn" in failure.message

    proxy.replies = {DESCRIBE_TRANSACTIONS: lambda reply: reply[:10] + b"\x00\x2a" + reply[12:]}
    (failure,) = await failures(settings)
    assert "cannot settle" in failure.message


async def test_kafka_topics_are_made_without_the_settings_that_a_cluster_refuses(proxy, deployment):
    def misspell(request):
        return request.replace(b"segment.", b"segmenT.").replace(b"min.insync", b"min.insynC")

    proxy.requests[CREATE_TOPICS] = misspell
    journal = (await ensure_topics(settings_for(proxy, deployment)))[f"{deployment}.journal"]
    assert journal.config["retention.ms"] == "-1"
    assert journal.max_record_bytes == 8 << 20


async def test_a_first_start_does_not_settle_for_the_brokers_that_are_up(proxy, deployment):
    factor = b"transaction.state.log.replication.factor\x00\x01"
    proxy.replies[DESCRIBE_CONFIGS] = lambda reply: reply.replace(factor + b"1", factor + b"3")
    with pytest.raises(TopicError, match="with 3 replicas, since a broker is down"):
        await ensure_topics(settings_for(proxy, deployment))
