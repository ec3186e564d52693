"""What operators do to Kafka in the ordinary course of things loses and repeats nothing."""

import signal

from tdtstream.kafka.deployment.topics import ensure_topics
from tdtstream.kafka.tools.checking import Verdict, check_deployment
from tdtstream.records import wire
from tdtstream.settings import Settings
from tools.rig import until

NOW = 1_700_000_000


def articles(numbers, published_at=NOW, **fields):
    return [
        {"id": str(n), "title": f"Ferry fire {n}", "published_at": published_at, **fields}
        for n in numbers
    ]


async def analysed(rig, last):
    """The numbers of the analysed articles, once `last` is among them."""

    async def find():
        numbers = [int(wire.decode(each.value).id) for each in await rig.read(rig.names.analysed)]
        return last in numbers and numbers

    return await until(find, f"article {last}")


async def test_an_added_input_partition_is_read_from_its_start_and_stalls_nothing(make_rig):
    rig = await make_rig(kafka={"start_from": "latest"})
    await rig.send(articles([0]))
    daemon = rig.start("analyser", "detector")
    await daemon.ready()
    await rig.grow(rig.names.articles, 2)
    await rig.send(articles([1, 2], NOW - 7200), partition=1)
    await daemon.reaches("records_total", 2, stage="detector")
    await rig.send(articles(range(3, 30)))
    await daemon.reaches("records_total", 29, stage="detector")
    assert await analysed(rig, 29) == [*range(1, 30)]


async def test_the_input_position_outlives_the_group(rig):
    await rig.send(articles(range(20)))
    first = rig.start("analyser")
    await first.reaches("records_total", 20)
    await first.stop()
    await rig.delete_group("analyser")
    await rig.send(articles(range(20, 30)))
    second = rig.start("analyser")
    assert await analysed(rig, 29) == [*range(30)]
    await second.stop()

    await rig.delete_group("analyser")
    await rig.send(articles(range(30, 60)))
    await rig.trim(rig.names.articles, 50)
    third = rig.start("analyser")
    assert await third.ended() == 1
    assert "offsets 30 to 49" in third.output

    await rig.move_offset("analyser", 55)
    rig.start("analyser")
    assert await analysed(rig, 59) == [*range(30), *range(55, 60)]


async def test_an_input_that_is_made_anew_is_read_from_its_start(rig):
    await rig.send(articles(range(10)))
    daemon = rig.start("analyser")
    await daemon.reaches("records_total", 10)
    # Frozen, it never sees the input gone, or shorter than what it has read.
    daemon.signal(signal.SIGSTOP)
    await rig.recreate_input()
    await rig.send(articles(range(10, 40)))
    daemon.signal(signal.SIGCONT)
    assert await analysed(rig, 39) == [*range(40)]

    await rig.recreate_input()
    await rig.send(articles(range(40, 45)))
    assert await analysed(rig, 44) == [*range(45)]
    await daemon.stop()

    await rig.recreate_input()
    await rig.send(articles(range(45, 60)))
    rig.start("analyser")
    assert await analysed(rig, 59) == [*range(60)]


async def test_a_name_is_refused_to_a_second_input_unless_the_deployment_moves(rig):
    await rig.send(articles(range(5)))
    first = rig.start("analyser")
    await first.reaches("records_total", 5)
    await first.stop()
    other = {"input_topic": f"{rig.names.articles}-other"}
    settings = Settings(name=rig.settings.name, kafka=rig.settings.kafka.model_copy(update=other))

    async def is_refused_by_check():
        (fault,) = [f async for f in check_deployment(settings) if f.verdict is Verdict.FAIL]
        return f"already reads {rig.names.articles}:" in fault.message

    assert await is_refused_by_check()
    namesake = rig.start("detector", kafka=other)
    assert await namesake.ended() == 1
    assert "choose another `name`" in namesake.output
    await rig.go_back_to_first_release()
    assert await is_refused_by_check()

    await ensure_topics(settings)
    await rig.send(articles(range(5, 8)), topic=other["input_topic"])
    rig.start("analyser", kafka=other | {"previous_input_topic": rig.names.articles})
    assert await analysed(rig, 7) == [*range(8)]
    assert await rig.start("analyser").ended() == 1


async def test_streams_stay_on_their_partitions_when_the_events_get_more(rig):
    streams = [each for name in "abcd" for each in articles([0], stream=name)]
    await rig.send(streams)
    first = rig.start("analyser", "detector")
    await rig.drained()
    await first.stop()
    await rig.grow(rig.names.events, 4)
    await rig.send(streams)
    await rig.start("analyser", "detector").reaches("events_total", 4)
    assert {record.partition for record in await rig.read(rig.names.events)} == {0}


async def test_a_deployment_without_a_register_goes_on_from_its_group_or_stops(rig):
    await rig.send(articles(range(5)))
    first = rig.start("analyser", "detector")
    await rig.drained()
    await first.stop()
    await rig.go_back_to_first_release()
    await rig.delete_group("analyser")
    await rig.send(articles(range(5, 10)))
    lost = rig.start("analyser")
    assert await lost.ended() == 1
    assert "has lost its offsets" in lost.output

    await rig.move_offset("analyser", 5)
    rig.start("analyser", kafka={"start_from": "latest"})
    assert await analysed(rig, 9) == [*range(10)]
