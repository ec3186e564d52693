"""The detector's state outlives its process. Every process here starts on an empty disk."""

import signal

from aiokafka import TopicPartition
from aiokafka.admin import NewPartitions, RecordsToDelete

from tdtstream.kafka.client.writer import Outgoing
from tools.rig.audit import audit
from tools.rig.launcher import Trap, tuned

EAGER_SNAPSHOTS = tuned(snapshot_growth=0, least_journal_bytes=1, piece_bytes=5000)


async def rewrite(rig, topic, change):
    """Replace all of a Kafka topic's records."""
    records = await rig.read(topic)
    async with await rig.admin() as admin:
        await admin.delete_records({TopicPartition(topic, 0): RecordsToDelete(-1)})
    await rig.send([Outgoing(each.key, change(each, records)) for each in records], topic=topic)


async def test_state_survives_a_kill_trimming_and_a_damaged_or_stale_snapshot(rig, news):
    rig.start("analyser")
    first = rig.start("detector", arguments=EAGER_SNAPSHOTS)
    early = []
    for number in range(4):
        await rig.send(news[number * 30 : (number + 1) * 30])
        await rig.drained()
        await first.reaches("snapshots_total", number + 1)
        early = early or await rig.read(rig.names.snapshots)
    first.kill()
    snapshots = await rig.read(rig.names.snapshots)
    assert len(snapshots) > len({record.key for record in snapshots}) >= 2
    assert snapshots[0].offset > 0
    assert (await rig.read(rig.names.journal))[0].offset > 0

    def damage_the_newest(record, records):
        return record.value[:-1] if record is records[-1] else record.value

    await rewrite(rig, rig.names.snapshots, damage_the_newest)
    # The journal, not the group, says where to go on: a group's offsets can expire.
    await rig.group_is_empty("detector")
    await rig.move_offset("detector", 0)
    await rig.send(news[120:])
    second = rig.start("detector")
    await rig.drained()
    assert second.logged("a damaged snapshot is passed over")
    assert await audit(rig) == []
    await second.stop()

    # A fenced process finishes an old snapshot, whose journal is long gone.
    await rig.send([Outgoing(b"late", each.value) for each in early], topic=rig.names.snapshots)
    unmisled = rig.start("detector")
    await unmisled.says("is working")
    await unmisled.stop()

    await rewrite(rig, rig.names.snapshots, lambda record, _: record.value[:-1])
    third = rig.start("detector")
    assert await third.ended() == 1
    assert "cannot be rebuilt" in third.output


async def test_a_standby_takes_over_and_the_paused_owner_is_fenced(rig, news):
    rig.start("analyser")
    owner = rig.start("detector")
    await rig.send(news[:100])
    await rig.drained()
    standby = rig.start("detector")
    await standby.says("stands by")
    assert await standby.metric("owned_partitions") == 0

    # It stops with its events written and not yet committed, and commits when it wakes.
    Trap("all sent", signal.SIGSTOP).set(owner.folder)
    await rig.send(news[100:200])
    await rig.drained()
    assert await standby.metric("owned_partitions") == 1
    owner.signal(signal.SIGCONT)
    await owner.says("stands by")
    assert len(standby.logged("is working")) == 1

    await rig.send(news[200:240])
    await rig.drained()
    assert await standby.stop() == 0
    await rig.send(news[240:])
    await rig.drained()
    assert await audit(rig) == []


async def test_run_starts_from_the_state_of_replay_and_keeps_it_under_new_settings(make_rig, news):
    rig = await make_rig(kafka={"partitions": 2})
    articles = [{**article, "stream": stream} for article in news[:120] for stream in "ad"]
    state = ["--state", str(rig.folder / "state")]
    history = await rig.replay_of(articles[:120], *state)
    await rig.send(articles[120:])
    daemon = rig.start("analyser", "detector", arguments=state)
    await rig.drained()
    await daemon.stop()

    def by_stream(events):
        return sorted(events, key=lambda event: event["stream"])

    assert {record.partition for record in await rig.read(rig.names.events)} == {0, 1}
    assert by_stream(history + await rig.events()) == by_stream(await rig.replay_of(articles))

    await rig.send([articles[-1]])
    again = rig.start("analyser", "detector", arguments=state, detector={"granularity": "event"})
    await rig.drained()
    assert again.logged("ignores --state")
    assert [event["reason"] for event in await rig.events() if "reason" in event][-1] == "unchanged"


async def test_another_partition_count_is_refused(rig, news):
    await rig.send(news[:10])
    daemon = rig.start("analyser", "detector")
    await rig.drained()
    daemon.kill()

    async with await rig.admin() as admin:
        aligned = (rig.names.analysed, rig.names.journal, rig.names.snapshots)
        await admin.create_partitions({topic: NewPartitions(2) for topic in aligned})
    grown = rig.start("analyser")
    assert await grown.ended() == 1
    assert "made with 1 partition(s), and the Kafka topics now have 2" in grown.output
