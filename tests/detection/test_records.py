"""Topic records say what the events say, whatever happens."""

import json

import pytest

from tdtstream.detection import Detector
from tdtstream.records import commands, topics
from tests.detection.newsroom import Newsroom
from tests.detection.support import Desk, analyse, day, report


def standing(detector):
    return {record.key: json.loads(topics.encode(record)) for record in detector.records()}


def check_against_events(desk):
    consumer = desk.consumer
    records = {key: each for key, each in desk.records.items() if each["type"] == "topic"}
    assert set(consumer.topic_of.values()) | consumer.live <= records.keys()
    for topic_id, record in records.items():
        dates = sorted(consumer.dates["default", i] for i in consumer.members(topic_id))
        assert record["size"] == len(dates)
        assert [record["first_at"], record["last_at"]] == (dates[:1] + dates[-1:] or [None, None])
        assert (record["state"] == "live") == (topic_id in consumer.live)
        assert record["headline"] == consumer.headlines[topic_id]
        assert record["parent_id"] == consumer.parents[topic_id]
        assert record["confirmed"] == (topic_id in consumer.confirmed)
    for record in desk.records.values():
        if record["type"] == "storyline":
            own = [each for each in records.values() if each["parent_id"] == record["parent_id"]]
            assert record["name"] == consumer.storylines[record["parent_id"]]
            assert (record["topics"], record["size"]) == (len(own), sum(t["size"] for t in own))


@pytest.mark.parametrize("max_articles", [1000, 40])
@pytest.mark.parametrize("seed", range(4))
def test_records_events_and_a_standby_agree_and_no_removed_title_returns(seed, max_articles):
    desk = Desk(idle_days=8, max_articles=max_articles)
    newsroom, standby = Newsroom(desk, seed), Detector(desk.settings)
    for step in range(400):
        removed = newsroom.step()
        assert not [title for title in removed if title in json.dumps(desk.latest)]
        if max_articles == 1000:
            output = json.dumps(desk.records)
            assert not [title for title in newsroom.removed_titles if title in output]
            check_against_events(desk)
        standby.apply_journal(desk.detector.take_journal())
        if step % 50 == 49:
            desk.restart()
            assert desk.records == standing(desk.detector) == standing(standby)
    assert {"command.undone", "topic.closed"} <= {event["type"] for event in desk.events}


@pytest.mark.parametrize("caps", [{}, {"max_articles": 40, "max_topics": 20}])
def test_a_standby_and_a_snapshot_go_on_alike_with_storylines_alerts_and_undo(caps):
    def run(take_over):
        desk = Desk(idle_days=8, threshold=0.9, **caps)
        newsroom, standby = Newsroom(desk, seed=0), Detector(desk.settings, journal=True)
        desk.fill(50, published_at=day(0))
        for step in range(400):
            newsroom.step()
            if take_over and step < 210:
                standby.apply_journal(desk.detector.take_journal())
            elif take_over and step % 20 == 0:
                desk.restart()
            if take_over and step == 209:
                desk.detector = standby
                standby.track_records()
        return desk.events, desk.records

    events, records = run(take_over=False)
    assert run(take_over=True) == (events, records)
    assert {"storyline.updated", "topic.trending", "command.undone"} <= {e["type"] for e in events}


def test_the_source_of_a_split_shrinks_in_size_and_period(desk):
    topic = desk.send_all(report("quake", n, published_at=day(n / 4)) for n in range(5))[0][
        "topic_id"
    ]
    answer = desk.command(commands.Split, topic_id=topic, article_ids=("quake-0", "quake-1"))
    [update] = [e for e in answer if e["type"] == "topic.updated" and e["topic_id"] == topic]
    assert (update["size"], update["first_at"]) == (3, "2020-01-01T12:00:00Z")
    new = desk.records[desk.topic_of("quake-0")]
    assert (new["first_at"], new["last_at"]) == ("2020-01-01T00:00:00Z", "2020-01-01T06:00:00Z")


def test_an_article_after_a_gap_keeps_its_own_date(desk):
    desk.fill(8, published_at=day(0))
    topic = desk.send(report("quake", published_at=day(20)))["topic_id"]
    assert desk.records[topic]["first_at"] == "2020-01-21T00:00:00Z"


def test_a_merge_carries_a_confirmation_and_ends_the_record(desk):
    big = desk.send_all(report("quake", n) for n in range(3))[0]["topic_id"]
    small = desk.send(report("flood"))["topic_id"]
    desk.send_all({"id": f"quake-{number}", "deleted": True} for number in (1, 2))
    desk.command(commands.Merge, topic_id=big, into=small)
    assert desk.records[small]["confirmed"]
    assert big not in desk.records


def test_a_first_story_gives_the_true_score_of_the_closest_topic(desk):
    desk.send_all(report(story, n) for story in "abc" for n in range(3))
    article = report("new") | {"title": report("a")["title"].split()[0]}
    [closest, *_] = desk.detector.explain(analyse(article))
    outcome = desk.send(article)
    assert (outcome["type"], outcome["score"]) == ("topic.new", closest.score)
