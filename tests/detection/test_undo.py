import pytest

from tdtstream.records import commands
from tdtstream.records.analysed import Tag, Tagging
from tests.detection.support import report

DAY = 86400.0


@pytest.fixture
def topics(desk):
    stories = ("quake", "flood")
    return [desk.send_all(report(story, n) for n in range(3))[0]["topic_id"] for story in stories]


def standing(desk):
    fields = ("state", "size", "headline", "confirmed")
    records = [record for record in desk.records.values() if record["type"] == "topic"]
    return {r["topic_id"]: [r[f] for f in fields] for r in records}, dict(desk.consumer.topic_of)


@pytest.mark.parametrize(
    "command",
    [
        lambda a, b: (commands.Merge, {"topic_id": a, "into": b}),
        lambda a, b: (commands.Split, {"topic_id": a, "article_ids": ("quake-1",)}),
        lambda a, b: (commands.Move, {"article_id": "quake-1", "topic_id": b}),
        lambda a, b: (commands.Rename, {"topic_id": a, "headline": "Another name"}),
        lambda a, b: (commands.Close, {"topic_id": a}),
    ],
)
def test_an_undo_restores_topics_even_after_a_restart(desk, topics, command):
    for topic in topics:
        desk.command(commands.Rename, topic_id=topic, headline=f"Story {topic}")
    before = standing(desk)
    kind, fields = command(*topics)
    answer = desk.command(kind, **fields)
    assert standing(desk) != before
    desk.restart()
    assert desk.undo(answer)[0]["type"] == "command.undone"
    assert standing(desk) == before
    assert desk.send(report("quake", 9))["topic_id"] == topics[0]
    assert desk.undo(answer)[0]["type"] == "command.rejected"


def test_a_closed_topic_takes_nothing_while_it_could_be_reopened(desk, topics):
    desk.command(commands.Close, topic_id=topics[0])
    assert desk.send(report("quake", 0, id="copy"))["type"] == "topic.new"


def test_undoing_the_move_of_a_last_article_reopens_its_topic(desk, topics):
    lone = desk.send(report("fire"))["topic_id"]
    desk.undo(desk.command(commands.Move, article_id="fire-0", topic_id=topics[0]))
    assert desk.topic_of("fire-0") == lone
    assert desk.records[lone]["headline"] == report("fire")["title"]


def test_undoing_a_retag_brings_back_the_tags_before(desk, topics):
    previous = Tagging([Tag("disaster", 1.0, 0.9)], ["quake"], "model")
    answer = desk.command(commands.Retag, article_id="quake-0", tags=("sport",), previous=previous)
    tagged = desk.undo(answer)[-1]
    assert ([tag["tag"] for tag in tagged["tags"]], tagged["model"]) == (["disaster"], "model")


def test_undoing_a_takedown_lets_the_article_come_again(desk, topics):
    answer = desk.command(commands.TakeDown, article_id="quake-0")
    assert desk.send(report("quake", 0))["reason"] == "taken_down"
    desk.undo(answer)
    assert desk.send(report("quake", 0))["topic_id"] == topics[0]


def test_a_command_can_be_undone_for_a_week(desk, topics):
    answer = desk.command(commands.Merge, topic_id=topics[0], into=topics[1], sent_at=DAY)
    assert "over 7 days" in desk.undo(answer, sent_at=8.1 * DAY)[0]["reason"]
    assert desk.undo(answer, sent_at=7.9 * DAY)[0]["type"] == "command.undone"


def test_a_rename_that_has_been_replaced_is_not_undone(desk, topics):
    first = desk.command(commands.Rename, topic_id=topics[0], headline="First")
    second = desk.command(commands.Rename, topic_id=topics[0], headline="Second")
    assert second[0]["command_id"] in desk.undo(first)[0]["reason"]
    desk.undo(second)
    assert desk.undo(first)[-1]["headline"] in {report("quake", n)["title"] for n in range(3)}


def test_an_undone_merge_brings_back_the_headline_that_an_article_gave(desk):
    stories = {story: [report(story, n) for n in range(30)] for story in ("dam", "vote")}
    dam, vote = (desk.send_all(articles)[0]["topic_id"] for articles in stories.values())
    headline = desk.records[dam]["headline"]
    answer = desk.undo(desk.command(commands.Merge, topic_id=dam, into=vote))
    assert {event["headline"] for event in answer if event.get("topic_id") == dam} == {headline}
    assert desk.records[dam]["headline"] == headline
