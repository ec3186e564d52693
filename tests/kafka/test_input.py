"""What the daemon does about input that is wrong, missing or absent."""

import asyncio
import signal

import pytest
from aiokafka import TopicPartition
from aiokafka.admin import RecordsToDelete
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from tdtstream.kafka.stage import dead_letters
from tdtstream.records import wire
from tools.broker import free_port
from tools.rig import until
from tools.rig.launcher import records_read, release_commits, tuned

FOREIGN = [{"id": f"f{n}", "headline": f"Story {n}", "body": "Of a ferry."} for n in range(150)]


async def test_an_unreachable_broker_is_one_line(rig):
    servers = f"127.0.0.1:{free_port()}"
    daemon = rig.start("detector", kafka={"bootstrap_servers": servers})
    assert await daemon.ended() == 1
    (line,) = daemon.output.splitlines()
    assert servers in line


async def test_a_kafka_topic_that_would_refuse_batches_is_named_at_the_start(rig):
    async with await rig.admin() as admin:
        limit = {"max.message.bytes": "100000"}
        await admin.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, rig.names.events, limit)]
        )
    daemon = rig.start("detector")
    assert await daemon.ended() == 1
    assert f"{rig.names.events} has max.message.bytes=100000" in daemon.output


async def test_a_mostly_rejected_partition_pauses_until_the_mapping_is_mended(make_rig, news):
    rig = await make_rig(input_partitions=2)
    await rig.send([*news[:20], *FOREIGN], partition=0)
    # A third of these are bad, which is not most.
    await rig.send([each for article in news[20:140] for each in (article, article, b"{")], 1)
    daemon = rig.start("analyser")
    await daemon.reaches("paused_partitions", 1)
    await daemon.reaches("records_total", 20 + 360)
    assert "input.fields.title: headline" in (await daemon.says("were rejected"))["message"]
    assert await daemon.metric("paused_partitions") == 1
    assert await rig.lag("analyser") == len(FOREIGN)
    await daemon.stop()

    mended = rig.start("analyser", input={"fields": {"title": "headline"}})
    await mended.reaches("records_total", len(FOREIGN))
    assert await mended.metric("rejected_records_total") == 0

    # A signal lets a bad stretch through, however long, and the guard then returns.
    await rig.send([b"junk"] * 600)
    await mended.reaches("paused_partitions", 1)
    mended.signal(signal.SIGUSR1)
    await mended.reaches("rejected_records_total", 600)
    assert await mended.metric("paused_partitions") == 0
    await rig.send(FOREIGN * 2)
    await mended.reaches("records_total", 3 * len(FOREIGN) + 600)
    await rig.send([b"junk"] * 600)
    await mended.reaches("paused_partitions", 1)


async def test_input_that_retention_deleted_stops_the_daemon_unless_told_to_skip(rig, news):
    await rig.send(news[:10])
    first = rig.start("analyser", kafka={"start_from": "latest"})
    await first.says("is working from offset 10")
    await first.reaches("commit_seconds_count", 1)
    await first.stop()
    await rig.send(news[10:50])
    async with await rig.admin() as admin:
        await admin.delete_records({TopicPartition(rig.names.articles, 0): RecordsToDelete(30)})

    stopping = rig.start("analyser")
    assert await stopping.ended() == 1
    assert "offsets 10 to 29" in stopping.output
    assert "kafka.on_gap" in stopping.output

    skipping = rig.start("analyser", kafka={"on_gap": "skip"})
    await skipping.reaches("records_total", 20)
    assert await skipping.metric("skipped_offsets_total") == 20
    analysed = [wire.decode(record.value).id for record in await rig.read(rig.names.analysed)]
    assert analysed == [article["id"] for article in news[30:50]]


async def test_a_quiet_stream_closes_its_topics_but_not_while_input_waits(make_rig, news):
    rig = await make_rig(detector={"idle_days": 4 / 86_400})
    await rig.send([news[0], *[b"junk"] * 101])
    daemon = rig.start("analyser", "detector", arguments=tuned(tick_seconds=0.5, probe_seconds=0.1))
    await daemon.reaches("paused_partitions", 1)
    await daemon.reaches("events_total", 1)
    await asyncio.sleep(5)
    assert [event["type"] for event in await rig.events()] == ["topic.new"]

    daemon.signal(signal.SIGUSR1)
    await daemon.reaches("events_total", 1, type="topic.closed")
    assert (await rig.events())[-1]["cause"] == "quiet"


async def test_a_stream_of_nothing_but_resends_counts_as_quiet(make_rig, news):
    rig = await make_rig(detector={"idle_days": 1 / 86_400})
    daemon = rig.start("analyser", "detector", arguments=tuned(tick_seconds=0.5, probe_seconds=0.4))

    async def is_closed_amid_resends():
        await rig.send(news[:1])
        return await daemon.metric("events_total", type="topic.closed")

    await until(is_closed_amid_resends, "the topic to close")
    types = [event["type"] for event in await rig.events()]
    assert "article.skipped" in types[: types.index("topic.closed")]


@pytest.mark.parametrize("stage", ["analyser", "detector"])
async def test_a_stage_that_cannot_commit_stops_reading(rig, stage):
    count = 2000
    await rig.send({"id": n, "title": f"Ferry fire {n}"} for n in range(count))
    small_batches = tuned(analyser_batch=20, detector_batch=20)
    if stage == "detector":
        await rig.start("analyser").reaches("records_total", count)
    daemon = rig.start(stage, arguments=[*small_batches, "--hold-commits"])
    await daemon.says("is working")
    await until(lambda: records_read(daemon.folder), "the first read")
    read = 0
    while read < (read := records_read(daemon.folder)):
        await asyncio.sleep(1)
    assert read <= 40 * 20

    release_commits(daemon.folder)
    await daemon.reaches("records_total", count, stage=stage)
    assert records_read(daemon.folder) == count


async def test_records_that_the_detector_cannot_use_become_dead_letters(make_rig, news):
    rig = await make_rig(detector={"max_streams": 1})
    poison = {**news[5], "id": "poison"}
    await rig.send([b"\x01garbage"], topic=rig.names.analysed)
    await rig.send([*news[:20], poison, {**news[0], "stream": "second"}, *news[20:40]])
    daemon = rig.start("analyser", "detector", arguments=["--fail-on=poison"])
    await rig.drained()

    letters = await rig.read(rig.names.dead_letters)
    causes = [dict(letter.headers)[dead_letters.CAUSE] for letter in letters]
    assert causes == [b"damaged", b"detection_failed", b"too_many_streams"]
    assert await rig.events() == await rig.replay_of(news[:40])

    await rig.send([bytes([wire.FORMAT_VERSION + 1])], topic=rig.names.analysed)
    await until(lambda: not daemon.running, "the refusal of a newer format")
    assert f"has format {wire.FORMAT_VERSION + 1}" in daemon.output
