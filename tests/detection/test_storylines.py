"""How storylines form, are named and outlive their topics."""

import json

import pytest

from tdtstream.records.commands import (
    Join,
    Leave,
    Merge,
    MergeStorylines,
    Move,
    Rename,
    RenameStoryline,
    TakeDown,
)
from tests.detection.support import Desk, angle, day, prose, report, words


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


def found(desk, *stories):
    """A storyline that the first story founds, with a topic for each."""
    topics = [desk.send(report(story))["topic_id"] for story in stories]
    for topic in topics[1:]:
        desk.command(Join, topic_id=topic, parent_id=topics[0])
    return topics


def said(story, output):
    return [
        word
        for word in words(story, 24) + words(f"{story}/0", 12)
        if word in json.dumps(output).lower()
    ]


def test_a_founder_that_leaves_does_not_get_the_id_of_a_storyline_that_was_merged_away(desk):
    (dam, _), (vote, _) = found(desk, "dam", "flood"), found(desk, "vote", "count")
    desk.command(MergeStorylines, parent_id=dam, into=vote)
    desk.restart()
    desk.command(Leave, topic_id=dam)
    assert desk.records[dam]["parent_id"] not in (dam, vote)


@pytest.mark.parametrize("leaving", [0, 1])
def test_an_undone_merge_leaves_a_founder_out_of_storylines_that_are_not_its_own(desk, leaving):
    topics, (vote, _) = found(desk, "dam", "flood"), found(desk, "vote", "count")
    desk.command(Leave, topic_id=topics[leaving])
    desk.undo(desk.command(Merge, topic_id=topics[0], into=vote))
    assert desk.records[topics[0]]["parent_id"] not in (topics[0], vote)


def test_an_undone_merge_returns_a_founder_to_its_storyline(desk):
    (dam, _), (vote, _) = found(desk, "dam", "flood"), found(desk, "vote", "count")
    desk.undo(desk.command(Merge, topic_id=dam, into=vote))
    assert desk.records[dam]["parent_id"] == dam
    assert desk.records[f"storyline:{dam}"]["topics"] == 2


@pytest.mark.parametrize(
    "command",
    [
        lambda dam, vote: (Leave, {"topic_id": dam}),
        lambda dam, vote: (Join, {"topic_id": dam, "parent_id": vote}),
        lambda dam, vote: (Merge, {"topic_id": dam, "into": vote}),
        lambda dam, vote: (Move, {"article_id": "dam-0", "topic_id": vote}),
    ],
)
def test_a_removed_article_is_not_in_the_name_of_a_storyline_that_it_once_was_in(desk, command):
    (dam, _), (vote, _) = found(desk, "dam", "flood"), found(desk, "vote", "count")
    assert said("dam", desk.records[f"storyline:{dam}"])
    kind, fields = command(dam, vote)
    desk.command(kind, **fields)
    desk.command(TakeDown, article_id="dam-0")
    assert not said("dam", desk.records)


@pytest.mark.parametrize("name", [None, report("dam")["title"]])
def test_the_last_event_of_a_storyline_has_no_word_of_the_article_whose_removal_ends_it(desk, name):
    dam, flood = found(desk, "dam", "flood")
    desk.command(Leave, topic_id=flood)
    if name:
        desk.command(RenameStoryline, parent_id=dam, name=name)
    answer = desk.command(TakeDown, article_id="dam-0")
    assert (answer[-1]["type"], answer[-1]["size"]) == ("storyline.updated", 0)
    assert not said("dam", answer)


def test_a_topic_that_a_person_took_out_draws_no_others_to_it(desk):
    desk.fill(100, published_at=day(0))
    [storm] = tell(desk, "storm", [0])
    desk.command(Join, topic_id=storm, parent_id=desk.topic_of("other0-0"))
    desk.command(Leave, topic_id=storm)
    follow_up = angle("storm", 0, id="more", published_at=day(1))
    follow_up["text"] = prose(words("storm", 6) + words("storm/0", 40)[::-1])
    assert desk.send(follow_up)["topic_id"] == storm
    assert storm not in parents(desk, tell(desk, "storm", range(1, 5)))
    assert parents(desk, [storm]) == {storm}


def test_a_name_that_a_person_gave_survives_the_merging_of_a_storylines_last_topic(desk):
    (dam, flood), (vote, _) = found(desk, "dam", "flood"), found(desk, "vote", "count")
    desk.command(RenameStoryline, parent_id=dam, name="The dam")
    desk.command(Leave, topic_id=flood)
    desk.command(Merge, topic_id=dam, into=vote)
    assert desk.consumer.storylines[desk.consumer.parents[vote]] == "The dam"


def joined_titles(desk, *titles):
    """The first title's topic, after it has been made a storyline with the second's."""
    first, second = (desk.send({"id": title, "title": title})["topic_id"] for title in titles)
    desk.command(Join, topic_id=second, parent_id=first)
    return first


def test_ordinary_words_make_a_name_only_in_the_order_of_a_headline(desk):
    topic = joined_titles(desk, "On social cohesion", "Wardens praise cohesion in social clubs")
    assert desk.consumer.storylines[topic] == "Social cohesion"


def test_a_storyline_with_no_phrase_has_a_headline_for_as_long_as_a_topic_shows_it(desk):
    topic = joined_titles(desk, "The volume on the bus", "Drivers dread depot closure")
    assert desk.consumer.storylines[topic] == "The volume on the bus"
    desk.command(Rename, topic_id=topic, headline="Noise in transit")
    assert desk.consumer.storylines[topic] == "Noise in transit"


def test_a_topic_with_under_half_of_the_articles_does_not_lend_its_headline(desk):
    topic = joined_titles(desk, "The volume on the bus", "Drivers dread depot closure")
    third = desk.send({"id": "third", "title": "Fares are frozen until spring"})["topic_id"]
    desk.command(Join, topic_id=third, parent_id=topic)
    desk.command(Rename, topic_id=topic, headline="Noise in transit")
    assert desk.consumer.storylines[topic] in ("Volume", "Bus")


def test_a_small_topic_does_not_take_over_the_name_of_a_large_one(desk):
    def send(stem, titles):
        articles = (
            {"id": f"{stem}{n}", "title": t, "known_topic": stem} for n, t in enumerate(titles)
        )
        return desk.send_all(articles)[0]["topic_id"]

    tails = words("tails", 60)
    large = send("large", [f"Critics say Harbour Lights {tail}" for tail in tails[:55]])
    small = send("small", [f"The Corrandel plant is hiring {tail}" for tail in tails[55:]])
    desk.command(Join, topic_id=small, parent_id=large)
    assert "Harbour Lights" in desk.consumer.storylines[large]
    assert "Corrandel" not in desk.consumer.storylines[large]
