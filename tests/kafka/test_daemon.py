"""One process with every role, started once and looked at from several sides."""

import json
from collections import Counter

import pytest
import pytest_asyncio
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tdtstream.kafka.client.writer import Outgoing
from tdtstream.kafka.stage import dead_letters
from tools.rig import Rig, until
from tools.rig.audit import audit

pytestmark = pytest.mark.asyncio(loop_scope="module")

BAD = Outgoing(b"key", b'{"title":', [("trace", b"abc")])
OVERSIZED = b"x" * 2_000_000
UNDATED = [{"id": word, "title": f"{word} prices rise"} for word in ("Barley", "Copper", "Diesel")]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig(kafka_servers, tmp_path_factory, news):
    async with Rig(kafka_servers, tmp_path_factory.mktemp("rig"), input={"workers": 2}) as rig:
        async with await rig.admin() as admin:
            limit = {"max.message.bytes": "1000000"}
            topic = ConfigResource(ConfigResourceType.TOPIC, rig.names.dead_letters, limit)
            await admin.alter_configs([topic])
        tombstone = Outgoing(news[0]["id"].encode(), None)
        elsewhere = Outgoing(None, json.dumps(news[1]).encode(), [("stream", "別 の".encode())])
        await rig.send([*news[:10], BAD, *UNDATED, *news[10:], OVERSIZED, tombstone, elsewhere])
        await rig.start(fork=False).ready()
        await rig.drained()
        yield rig


@pytest.fixture
def daemon(rig):
    return rig.processes[0]


async def test_each_record_has_one_outcome_and_events_equal_those_of_replay(rig):
    assert await audit(rig) == []


async def test_undated_articles_in_a_backfill_leave_the_clock_with_the_archive(rig, news):
    events = [event for event in await rig.events() if event["stream"] == "default"]
    assert events[-1]["time"][:10] == news[-1]["published_at"][:10]
    assert not [event for event in events if event.get("cause") == "quiet"]


async def test_a_dead_letter_holds_the_record_and_names_the_cause(rig):
    letter, _ = await rig.read(rig.names.dead_letters)
    headers = dict(letter.headers)
    assert (letter.key, letter.value, headers["trace"]) == (BAD.key, BAD.value, b"abc")
    assert headers[dead_letters.TOPIC].decode() == rig.names.articles
    assert headers[dead_letters.OFFSET] == b"10"
    assert headers[dead_letters.CAUSE] == b"bad_json"
    assert dead_letters.TRUNCATED not in headers


async def test_a_dead_letter_that_kafka_would_refuse_is_cut(rig):
    _, letter = await rig.read(rig.names.dead_letters)
    assert OVERSIZED.startswith(letter.value)
    assert dict(letter.headers)[dead_letters.TRUNCATED] == b"2000000"


async def test_a_tombstone_removes_the_article(rig, news):
    removed = [event for event in await rig.events() if event["type"] == "article.removed"]
    assert [event["article_id"] for event in removed] == [news[0]["id"]]


async def test_events_are_keyed_by_stream_and_have_cloudevents_headers(rig):
    sources = {"default": "default", "別 の": "%E5%88%A5%20%E3%81%AE"}
    records = await rig.read(rig.names.events)
    assert {record.key.decode() for record in records} == sources.keys()
    for record in records:
        event = json.loads(record.value)
        assert {name: value.decode() for name, value in record.headers} == {
            "ce_specversion": "1.0",
            "ce_id": event["id"],
            "ce_source": f"/{rig.settings.name}/{sources[event['stream']]}",
            "ce_type": event["type"],
            "ce_time": event["time"],
            "content-type": "application/json",
        }


async def test_metrics_count_what_was_committed(rig, daemon, news):
    types = Counter(event["type"] for event in await rig.events())
    await daemon.reaches("events_total", types.total())
    for name, count in types.items():
        assert await daemon.metric("events_total", type=name) == count
    assert await daemon.metric("records_total", stage="analyser") == len(news) + len(UNDATED) + 4
    assert await daemon.metric("rejected_records_total") == 2
    assert await daemon.metric("ready") == await daemon.metric("broker_up") == 1
    await daemon.reaches("live_topics", 1)


async def test_a_dry_run_and_a_command_reach_the_detector(rig, daemon, news):
    article = {"title": news[-1]["title"], "text": news[-1]["text"]}
    answer = await daemon.request("POST", "/api/dry-run", json=article)
    topic_id = answer.json()["candidates"][0]["topic_id"]
    await daemon.reaches("records_total", len(await rig.events()), stage="viewer")

    async def is_listed():
        return await daemon.status(f"/api/topics/{topic_id}") == 200

    await until(is_listed, "the viewer")
    await daemon.request("POST", f"/api/topics/{topic_id}/rename", json={"headline": "Renamed"})
    await rig.drained()
    last = (await rig.events())[-1]
    assert (last["topic_id"], last["headline"], last["actor"]) == (topic_id, "Renamed", "api")


async def test_sigterm_stops_it_cleanly_and_every_log_line_is_json(daemon):
    assert await daemon.stop() == 0
    entries = [json.loads(line) for line in daemon.output.splitlines()]
    assert entries[-1]["message"] == "stopped"
    assert not [entry for entry in entries if entry["level"] in ("error", "critical")]
    assert sorted(path.name for path in daemon.folder.iterdir()) == ["config.yaml", "log"]
