"""A short version of benchmarks/faults.py, on a broker of its own."""

import asyncio
import json

import pytest
import pytest_asyncio

from tools.broker import missing_programs
from tools.rig import Rig, until
from tools.rig.faults import SETTINGS, Fault, run_faults
from tools.rig.launcher import BROKEN_STEP
from tools.rig.proxy import proxied_broker

pytestmark = [
    pytest.mark.kafka,
    pytest.mark.asyncio(loop_scope="module"),
    pytest.mark.skipif(bool(missing_programs()), reason="needs Java 17+ and Maven for a broker"),
    pytest.mark.timeout(900),
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def proxy(tmp_path_factory):
    async with proxied_broker(tmp_path_factory.mktemp("kafka")) as proxy:
        yield proxy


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
    report = await run_faults(proxy, tmp_path, articles, faults)
    assert report["violations"] == []
    assert report["dead_letters"] >= 6


async def test_the_audit_fails_if_events_commit_before_the_journal(proxy, tmp_path, articles):
    faults = [Fault("kill", "detector", BROKEN_STEP)]
    report = await run_faults(proxy, tmp_path, articles, faults, 1, ["--break-commit-order"])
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
