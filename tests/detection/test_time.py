"""The clock, and expiry."""

import pytest
from msgspec.structs import replace

from tdtstream.detection.ledger.changes import Observe
from tdtstream.detection.ledger.clock import WINDOW
from tdtstream.detection.state import StreamState
from tests.detection.support import Desk, analyse, day, report

DAY = 86400


def test_a_replayed_year_closes_topics_as_that_year_did(desk):
    for number in range(365):
        assert desk.send(report(number, published_at=day(number)))["time"][:10] == day(number)[:10]
    closed = desk.of_type("topic.closed")
    assert {event["cause"] for event in closed} == {"quiet"}
    assert 30 <= len(desk.consumer.live) <= 35


@pytest.mark.parametrize("wild", [day(400), day(2000), "2099-01-01", "1970-01-02", None])
@pytest.mark.parametrize("position", [0, 1, 3, 10])
def test_a_wild_date_neither_moves_the_clock_nor_expires_anything(desk, wild, position):
    dates = [day(number / 10) for number in range(20)]
    dates.insert(position, wild)
    outcomes = desk.send_all(report(n, published_at=date) for n, date in enumerate(dates))
    assert outcomes[-1]["time"][:10] == day(1)[:10]
    del outcomes[position]
    assert all(desk.is_live(outcome["topic_id"]) for outcome in outcomes)
    desk.fill(5, published_at=day(40))
    assert len(desk.consumer.live) == 5


def test_late_articles_do_not_turn_the_clock_back(desk):
    desk.fill(50, published_at=day(100))
    desk.fill(60, published_at=day(3))
    assert {event["time"][:10] for event in desk.events} == {day(100)[:10]}
    assert not desk.of_type("topic.closed")


def test_the_first_articles_after_a_long_pause_are_not_expired_with_the_old(desk):
    desk.fill(10, published_at=day(0))
    first = desk.send(report("dam", published_at=day(200)))
    desk.fill(10, published_at=day(200))
    assert len(desk.of_type("topic.closed")) == 10
    assert desk.send(report("dam", 1, published_at=day(200)))["topic_id"] == first["topic_id"]


def test_a_fast_partition_does_not_expire_a_slow_ones_topics(desk):
    slow = desk.send(report("dam", published_at=day(0)), partition=1)
    for number in range(100):
        desk.fill(1, partition=0, published_at=day(number))
    assert desk.send(report("dam", 1, published_at=day(1)), 1)["topic_id"] == slow["topic_id"]
    assert not desk.of_type("topic.closed")
    desk.fill(5, partition=1, published_at=day(99))
    assert desk.of_type("topic.closed")


def test_ticks_close_a_quiet_streams_topics_and_leave_its_clock(desk):
    last = desk.send(report("dam", published_at=day(0)))
    assert not desk.tick(29 * DAY)
    [closed] = desk.tick(2 * DAY)
    assert (closed["type"], closed["time"]) == ("topic.closed", last["time"])


def test_an_old_silence_does_not_count_against_a_new_topic(desk):
    desk.send(report("dam", published_at=day(0)))
    desk.tick(29 * DAY)
    new = desk.send(report("vote", published_at=day(1)))
    desk.tick(5 * DAY)
    assert desk.is_live(new["topic_id"])


def test_a_known_topic_outlasts_a_silent_year(desk):
    seed = desk.send(report("strike", known_topic="rail strike", published_at=day(0)))
    desk.fill(10, published_at=day(365))
    desk.tick(100 * DAY)
    assert desk.is_live(seed["topic_id"])


def test_a_flood_of_one_offs_is_capped_and_spares_the_stories():
    desk = Desk(max_topics=20)
    story = desk.send_all([report("dam", 0), report("dam", 1)])[0]
    desk.fill(100)
    assert desk.detector.census().live_topics == 20
    assert {event["cause"] for event in desk.of_type("topic.closed")} == {"evicted"}
    assert desk.is_live(story["topic_id"])


@pytest.mark.parametrize("wild", [day(2000), "1970-01-02", "1900-01-01"])
@pytest.mark.parametrize("partitions", [1, 3])
def test_a_wild_first_date_is_outvoted_however_many_partitions_there_are(desk, wild, partitions):
    desk.send(report("dam", published_at=wild))
    for number in range(1, 30):
        desk.fill(1, number % partitions, published_at=day(number / 20))
    assert desk.events[-1]["time"][:10] == day(1)[:10]
    assert not desk.of_type("topic.closed")
    for number in range(30):
        desk.fill(1, number % partitions, published_at=day(40))
    assert len(desk.consumer.live) == 30


@pytest.mark.parametrize("partitions", [1, 3])
def test_an_archive_from_before_1970_keeps_time(desk, partitions):
    for number in range(100):
        desk.fill(1, number % partitions, published_at=day(number - 40_000))
    assert desk.events[-1]["time"][:10] == day(99 - 40_000)[:10]
    assert 30 <= len(desk.consumer.live) <= 40


@pytest.mark.parametrize("wild", [(day(400), day(400)), (day(400), day(2000))])
def test_two_wild_dates_in_a_row_do_not_move_the_clock(desk, wild):
    dates = [day(0)] * 5 + [*wild] + [day(1)] * 5
    desk.send_all(report(n, published_at=date) for n, date in enumerate(dates))
    assert max(event["time"] for event in desk.events)[:10] == day(1)[:10]


def test_a_wild_date_that_keeps_coming_is_not_hoarded():
    state = StreamState("default")
    for number in range(1000):
        date = 2e9 if number % 5 == 4 else 1e9 + number
        state.apply(Observe(date, state.ledger.clock.believe(date, 0), 0, f"a{number}", False))
    assert state.ledger.clock.now < 2e9
    assert 0 < len(state.ledger.clock.partitions[0].doubted) <= WINDOW


def backfill(desk, first, last):
    for number in range(first, last):
        desk.send(report(f"old{number}", published_at=day(number / 2)))


@pytest.mark.parametrize(("before", "stray"), [(100, 3), (0, 5)])
def test_the_clock_recovers_from_a_few_dates_that_are_years_ahead(desk, before, stray):
    backfill(desk, 0, before)
    recent = {event["topic_id"] for event in desk.of_type("topic.new")[-50:]}
    desk.fill(stray, published_at=day(1500))
    assert recent <= desk.consumer.live
    backfill(desk, before, 200)
    assert desk.latest[0]["time"] == "2020-04-09T12:00:00Z"
    assert 60 <= len(desk.consumer.live) <= 65


def test_records_that_arrive_undated_in_a_backfill_take_its_time(desk):
    backfill(desk, 0, 10)
    for number in range(5):
        article = analyse(report(f"undated{number}", published_at=day(1500)))
        [outcome] = desk.process(replace(article, date_is_arrival=True))
        assert outcome["time"] == outcome["published_at"] == "2020-01-05T12:00:00Z"
