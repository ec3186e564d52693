"""How storylines form, are named and outlive their topics."""

import pytest

from tdtstream.records.commands import Leave, RenameStoryline
from tests.detection.support import Desk, angle, day, prose, words


@pytest.fixture
def desk():
    """So strict that each angle on a story is a topic of its own."""
    return Desk(threshold=0.999)


def tell(desk, storyline, numbers, name="", when=1, **fields):
    articles = (angle(storyline, n, name, published_at=day(when), **fields) for n in numbers)
    return [outcome["topic_id"] for outcome in desk.send_all(articles)]


def parents(desk, topics):
    return {desk.consumer.parents[topic] for topic in topics}


def test_topics_on_one_running_story_share_a_storyline_that_bears_its_name(desk):
    desk.fill(100, published_at=day(0))
    storm = tell(desk, "storm", range(5), "Hurricane Zelda")
    trial = tell(desk, "trial", range(5))
    assert len(set(storm + trial)) == 10
    [parent], [other] = parents(desk, storm), parents(desk, trial)
    assert parent != other
    record = desk.records[f"storyline:{parent}"]
    assert (record["size"], record["topics"], record["state"]) == (5, 5, "live")
    assert record["name"].startswith("Hurricane Zelda")
    assert desk.consumer.storylines[parent] == record["name"]


def test_a_storyline_outlives_its_topics_and_a_restart(desk):
    desk.fill(100, published_at=day(0))
    first = tell(desk, "storm", range(5), "Hurricane Zelda")
    desk.fill(10, published_at=day(45))
    [parent] = parents(desk, first)
    assert desk.records[f"storyline:{parent}"]["state"] == "closed"
    desk.restart()
    assert parents(desk, tell(desk, "storm", [5], "Hurricane Zelda", when=45)) == {parent}
    assert desk.records[f"storyline:{parent}"]["state"] == "live"


def test_reports_that_are_full_of_figures_make_no_storyline(desk):
    desk.fill(100, published_at=day(0))
    figures = " ".join(f"Up {n}, from {n + 50}." for n in range(10, 22))
    for n in range(5):
        article = angle("results", n, published_at=day(1))
        desk.send(article | {"text": f"{article['text']} {figures}"})
    assert not desk.of_type("storyline.updated")


def test_what_a_person_did_to_a_storyline_sticks(desk):
    desk.fill(100, published_at=day(0))
    topics = tell(desk, "storm", range(3))
    [parent] = parents(desk, topics)
    desk.command(RenameStoryline, parent_id=parent, name="The great storm")
    desk.command(Leave, topic_id=topics[1])
    follow_up = angle("storm", 1, id="more", published_at=day(1))
    follow_up["text"] = prose(words("storm", 6) + words("storm/1", 40)[::-1])
    assert desk.send(follow_up)["topic_id"] == topics[1]
    assert parents(desk, tell(desk, "storm", range(3, 9))) == {parent}
    assert parents(desk, topics[1:2]) != {parent}
    assert desk.consumer.storylines[parent] == "The great storm"
