"""The detector takes the articles of several input partitions in date order."""

import asyncio
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from tdtstream.kafka.roles.analyser.pacing import Pacer
from tdtstream.kafka.roles.detector.merging import Arrival, Merger
from tdtstream.records.analysed import Analysed
from tdtstream.records.commands import Close
from tools.rig import until
from tools.rig.deployment import OUTCOMES
from tools.rig.launcher import tuned

DAY = 86_400
COMMAND = None


def arrivals(log, start=0, size=100):
    """`log` has a partition and a day for each article."""
    return [
        Arrival(SimpleNamespace(offset=offset, serialized_value_size=size), content(entry))
        for offset, entry in enumerate(log, start)
    ]


def content(entry):
    if entry is COMMAND:
        return Close(id="c", stream="s", actor="a", topic_id="t")
    blank = {"id": "", "stream": "s", "fingerprint": 0, "title": "", "headline": "", "text": None}
    return Analysed(**blank, partition=entry[0], published_at=entry[1] * DAY)


def merger_of(log, partitions=2, **options):
    merger = Merger(partitions, 0, {})
    merger.add(arrivals(log, **options), len(log))
    return merger


def days(merger):
    return [each.content.published_at / DAY for each in merger.take(100)]


def test_an_article_waits_for_a_partition_that_may_bring_an_older_one():
    merger = merger_of([(0, 1), (0, 3), (0, 5)])
    assert days(merger) == []
    merger.add(arrivals([(1, 2), (1, 4)], start=3), 5)
    assert days(merger) == [1, 2, 3, 4]
    merger.clear({1: 5})
    merger.add(arrivals([(0, 6)], start=5), 6)
    assert days(merger) == [5]


def test_articles_of_the_same_hour_do_not_wait():
    assert days(merger_of([(0, 1), (1, 1.01), (1, 1.02), (1, 2)])) == [1, 1.01, 1.02]


def test_a_wild_date_does_not_hold_up_its_partition():
    merger = merger_of([(0, 9999), (0, 2), (0, 4), (1, 1), (1, 3), (1, 5)])
    assert days(merger) == [1, 9999, 2, 3, 4]


def test_a_second_archive_waits_until_every_partition_has_finished_the_first():
    archive = range(60)
    log = [(day % 3 // 2, day) for day in (*archive, *archive)]
    merger = merger_of(sorted(log, key=lambda entry: entry[0]))
    merger.clear({0: len(log), 1: len(log)})
    offsets = [each.record.offset for each in merger.take(200)]
    # By offset, partition 0 has the first archive up to 40, and partition 1 from 80 to 100.
    assert sorted(offsets[:60]) == [*range(40), *range(80, 100)]


def test_a_backfill_in_one_partition_holds_it_up_only_briefly():
    backfill = [(0, day) for day in (*range(100, 110), *range(10), *range(110, 300))]
    merger = merger_of(backfill + [(1, day) for day in range(100, 300)])
    taken = [each.content.published_at / DAY for each in merger.take(400)]
    assert taken.index(9) < 80
    assert taken[120:] == sorted(taken[120:])


async def test_an_analyser_lets_the_first_archive_end_before_the_second_goes_on():
    pacer, order = Pacer(), []

    async def work_off(partition, batch_days):
        for day in batch_days:
            await pacer.take_turn(partition, day * DAY)
            order.append(day)
            await asyncio.sleep(0)
        pacer.step_aside(partition)

    pacer.expect(0)
    pacer.expect(1)
    await asyncio.gather(work_off(0, [10, 30, 11, 31]), work_off(1, [20, 40, 50, 21, 41]))
    assert order == [10, 20, 30, 40, 50, 11, 21, 31, 41]


def test_what_is_held_is_bounded():
    assert days(merger_of([(0, day) for day in range(40)], size=1 << 20)) == [*range(8)]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 9)) | st.just(COMMAND), max_size=30),
    st.lists(st.tuples(st.integers(0, 8), st.integers(1, 5), st.booleans()), max_size=12),
)
def test_across_restarts_each_record_is_taken_once_and_passes_no_command(log, steps):
    merger, order = Merger(3, 0, {}), []
    for count, limit, restart in [*steps, (len(log), 1, False)]:
        some = log[merger.read_to : merger.read_to + count]
        merger.add(arrivals(some, merger.read_to), merger.read_to + len(some))
        order += [each.record.offset for each in merger.take(limit)]
        if restart:
            merger = Merger(3, *merger.progress())
    merger.clear(dict.fromkeys(range(3), len(log)))
    order += [each.record.offset for each in merger.take(100)]

    assert sorted(order) == [*range(len(log))]
    assert merger.progress() == (len(log), {})
    for place, offset in enumerate(order):
        for later in order[place:]:
            if COMMAND in (log[offset], log[later]) or log[offset][0] == log[later][0]:
                assert offset <= later


async def test_a_sparse_backlog_is_taken_in_date_order_across_a_restart(make_rig, news):
    rig = await make_rig(input_partitions=4)
    articles = [
        {**article, "id": f"{day:03}", "published_at": 1_600_000_000 + day * DAY}
        for day, article in enumerate(news[:180])
    ]
    # The first partition stays empty, and the last is paused before its second half.
    await rig.send(articles[0::3], 1)
    await rig.send(articles[1::3], 2)
    await rig.send(articles[2:90:3], 3)
    await rig.send([b"junk"] * 101, 3)
    analyser = rig.start("analyser")
    detector = rig.start("detector", arguments=tuned(stall_seconds=3600))

    async def taken(count):
        async def find():
            ids = [each["article_id"] for each in await rig.events() if each["type"] in OUTCOMES]
            return len(ids) >= count and ids

        return await until(find, f"{count} outcomes")

    await analyser.reaches("records_total", 150)
    assert await taken(90) == [f"{day:03}" for day in range(90)]
    await detector.stop()

    # A paused partition is not waited for long.
    rig.start("detector", arguments=tuned(stall_seconds=0.2))
    assert await taken(150) == [f"{day:03}" for day in range(180) if day < 90 or day % 3 < 2]
