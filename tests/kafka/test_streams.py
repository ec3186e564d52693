"""One deployment with two detectors' worth of streams, from its first article to its successor."""

import asyncio
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
import pytest_asyncio
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.failures import BrokerError
from tdtstream.kafka.client.writer import Outgoing
from tdtstream.records import commands, wire
from tools.rig import Rig, until
from tools.rig.audit import audit_records
from tools.rig.deployment import is_outcome
from tools.rig.faults import EAGER_SNAPSHOTS

pytestmark = pytest.mark.asyncio(loop_scope="module")

EXAMPLE = Path(__file__).parents[2] / "docs/examples/live_topics.py"
SETTINGS = {"kafka": {"partitions": 2, "session_timeout_seconds": 3}, "input": {"workers": 1}}
#: In different partitions. A tombstone that names no stream goes to the first.
HOME, AWAY = "default", "a"


def leak(article_id, stream, name="leak"):
    title, url = f"Minister's {name} shows secret harbour deal", f"https://post.example/{name}"
    return {"id": article_id, "stream": stream, "title": title, "url": url}


async def outcome(rig, record):
    """Send a record, and return the events that follow once both detectors are done."""
    before = {event["id"] for event in await rig.events()}
    await (rig.command(record) if isinstance(record, commands.Command) else rig.send([record]))
    await rig.drained()
    return [event for event in await rig.events() if event["id"] not in before]


async def is_refused(rig, article):
    return (await outcome(rig, article))[0].get("reason") == "taken_down"


def command(kind, own_id, stream=HOME, **fields):
    return kind(id=own_id, stream=stream, actor="test", **fields)


def removals(events):
    return {(e["stream"], e["article_id"]) for e in events if e["type"] == "article.removed"}


async def export(rig, folder):
    arguments = ["state", "export", str(folder), f"--config={rig.config_file()}"]
    return await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def rig(kafka_servers, tmp_path_factory, news):
    async with Rig(kafka_servers, tmp_path_factory.mktemp("rig"), **SETTINGS) as rig:
        with pytest.raises(TdtstreamError, match="has no state yet"):
            await export(rig, rig.folder / "state")
        await rig.send([{**each, "stream": name} for each in news[:80] for name in (HOME, AWAY)])
        rig.start("analyser")
        rig.start("detector", arguments=EAGER_SNAPSHOTS)
        await rig.drained()
        assert len({record.partition for record in await rig.read(rig.names.topics)}) == 2
        yield rig


async def test_a_tombstone_finds_its_article_in_another_partition_and_has_one_outcome(rig):
    await outcome(rig, leak("gone", AWAY, "memo"))
    events = await outcome(rig, Outgoing(b"gone", None))
    assert removals(events) == {(AWAY, "gone")}
    assert sum(map(is_outcome, events)) == 1


async def test_a_takedown_by_id_reaches_its_address_in_every_partition_until_undone(rig):
    await rig.send([leak("one", HOME, "draft"), leak("two", AWAY, "draft")])
    await rig.drained()
    refused = command(commands.TakeDown, "typo", "dfault", article_id="one", everywhere=True)
    assert [event["type"] for event in await outcome(rig, refused)] == ["command.rejected"]

    takedown = command(commands.TakeDown, "ban", article_id="one", everywhere=True)
    assert removals(await outcome(rig, takedown)) == {(HOME, "one"), (AWAY, "two")}
    assert await is_refused(rig, leak("three", AWAY, "draft"))

    undone = await outcome(rig, command(commands.Undo, "lift", command_id="ban"))
    assert [event["type"] for event in undone] == ["command.undone"]
    assert not await is_refused(rig, leak("four", AWAY, "draft"))


async def test_bans_pass_to_a_standby_and_through_snapshots(rig, news):
    first = rig.processes[-1]
    second = rig.start("detector", arguments=EAGER_SNAPSHOTS)
    await second.says("stands by")
    url = leak("", HOME)["url"]
    await outcome(rig, command(commands.TakeDown, "by-url", url=url, everywhere=True))
    await first.stop()
    for name in HOME, AWAY:
        assert await is_refused(rig, leak("from-the-journal", name))

    # Until the journal no longer holds the ban.
    ends, more = await rig.ends(rig.names.journal), iter(news[80:200])
    while any(r.offset < ends[r.topic, r.partition] for r in await rig.read(rig.names.journal)):
        some = [next(more) for _ in range(15)]
        await rig.send([{**each, "stream": name} for each in some for name in (HOME, AWAY)])
        await rig.drained()
    await second.stop()
    rig.start("detector")
    for name in HOME, AWAY:
        assert await is_refused(rig, leak("from-a-snapshot", name))


async def test_reused_ids_are_counted_and_logged_once(rig):
    stories = {"ferry": "Ferry burns off Skerry", "vote": "Council vote", "rain": "Rain floods"}
    await rig.send(
        {"id": "same", "title": title, "url": f"https://post.example/{name}"}
        for name, title in stories.items()
    )
    await rig.processes[-1].reaches("reused_ids", 2)
    assert len(rig.processes[-1].logged("unrelated articles share ids")) == 1


async def test_the_records_return_after_their_kafka_topic_is_deleted(rig):
    await rig.drained()
    assert await audit_records(rig) == []
    before = await rig.records()
    await rig.delete(rig.names.topics)

    async def is_filled():
        try:
            return await rig.records() == before
        except BrokerError:
            return False

    await until(is_filled, "the records")


async def test_the_example_keeps_a_table_right_without_the_past_events(rig, news):
    for source, end in (await rig.ends(rig.names.events)).items():
        await rig.trim(source.topic, end, source.partition)
    file = rig.folder / "topics.sqlite"
    example = await asyncio.create_subprocess_exec(
        *(sys.executable, EXAMPLE, rig.settings.kafka.bootstrap_servers, rig.settings.name, file),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        await rig.send({**each, "stream": AWAY} for each in news[200:230])
        assert await example.stdout.readline() == b"loaded\n"
        await rig.send([*news[200:], {"id": news[-1]["id"], "deleted": True}])
        await rig.drained()
        one, two, three = [t["topic_id"] for t in await live(rig) if t["stream"] == HOME][:3]
        await rig.command(command(commands.Merge, "merge", topic_id=one, into=two))
        await rig.command(command(commands.Close, "close", topic_id=three))
        await rig.command(command(commands.Undo, "unmerge", command_id="merge"))
        await rig.drained()
        columns = ("topic_id", "stream", "headline", "size", "parent_id")
        wanted = {tuple(map(topic.get, columns)) for topic in await live(rig)}
        with closing(sqlite3.connect(file)) as db:
            await until(lambda: set(db.execute("SELECT * FROM topics")) == wanted, "the table")
    finally:
        example.kill()
        await example.wait()


async def live(rig):
    records = (await rig.records()).values()
    return [each for each in records if each["type"] == "topic" and each["state"] == "live"]


async def test_starting_anew_keeps_corrections_and_goes_on_where_the_state_ends(rig, kafka_servers):
    text = wire.decode((await rig.read(rig.names.analysed))[0].value).text
    topic_id = next(topic["topic_id"] for topic in await live(rig) if topic["stream"] == AWAY)
    await rig.command(command(commands.Follow, "follow", name="Followed", examples=(text,)))
    await rig.command(command(commands.Rename, "name", AWAY, topic_id=topic_id, headline="Named"))
    await rig.drained()
    assert "saved 2 stream(s)" in (await export(rig, rig.folder / "state")).stderr

    # One article is analysed and not detected, and another is not even analysed.
    await rig.processes[-1].stop()
    await rig.send([leak("analysed", AWAY, "letter")])
    await until(lambda: is_analysed(rig), "the analyser")
    await rig.command(command(commands.Close, "late", AWAY, topic_id=topic_id))
    rig.halt()
    await rig.send([leak("unread", AWAY)])
    assert "lacks 1 command" in (await export(rig, rig.folder / "state")).stderr
    records = await rig.records()
    seq = max(event["seq"] for event in await rig.events() if event["stream"] == AWAY)

    kafka = {"input_topic": rig.names.articles}
    async with Rig(kafka_servers, rig.folder, kafka=kafka, input={"workers": 1}) as successor:
        successor.start("analyser", "detector", arguments=["--state", str(rig.folder / "state")])
        await successor.drained()
        events, kept = await successor.events(), await successor.records()
    outcomes = [(e["article_id"], e.get("reason")) for e in events if is_outcome(e)]
    assert outcomes == [("analysed", None), ("unread", "taken_down")]
    assert events[0]["seq"] == seq + 1
    changed = {key for key in records if kept.get(key) != records[key]}
    assert len(changed) <= 2  # The topic that the new article may have joined, and its storyline.
    assert kept[topic_id]["headline"] == "Named"
    assert [each["headline"] for each in kept.values() if each.get("followed")] == ["Followed"]


async def is_analysed(rig):
    return not await rig.lag("analyser")
