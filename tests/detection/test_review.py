"""Merges, splits, roundups and parents."""

import random

from tests.detection.support import Desk, day, prose, report, words


def item(name, *vocabularies, number=0, **fields):
    """A report made of most of the words of each vocabulary."""
    rng = random.Random(f"{name}/{number}")
    body = [word for each in vocabularies for word in rng.sample(each, len(each) * 9 // 10)]
    return {"id": f"{name}-{number}", "text": prose(body), "lang": "en", **fields}


def test_two_topics_on_one_story_merge_once(desk):
    desk.fill(100)
    vocabulary = words("ferry", 60)
    rng = random.Random(0)
    desk.send_all({"text": prose(rng.sample(vocabulary, 9))} for _ in range(40))
    merges = desk.of_type("topic.merged")
    assert merges
    assert len({event["topic_id"] for event in merges}) == len(merges)
    assert max(len(desk.consumer.members(topic)) for topic in desk.consumer.live) > 30


def test_two_look_alike_events_are_split_apart_and_stay_related(desk):
    desk.fill(100)
    common, own = words("quake", 40), {"north": words("north", 12), "south": words("south", 12)}
    for number in range(8):
        desk.send_all(item(name, common, own[name], number=number) for name in own)
    [split] = desk.of_type("topic.split")
    for name in own:
        assert desk.consumer.members(desk.topic_of(f"{name}-0")) == {
            f"{name}-{number}" for number in range(8)
        }
    assert split["parent_id"] == split["from_topic_id"]


def test_a_roundup_shows_under_each_story_and_glues_none(desk):
    desk.fill(100)
    stories = ["vote", "flood", "match"]
    desk.send_all(report(story, number) for number in range(2) for story in stories)
    topics = {desk.topic_of(f"{story}-0") for story in stories}
    for number in range(5):
        roundup = desk.send(item("roundup", *(words(s, 24) for s in stories), number=number))
        assert {share["topic_id"] for share in roundup["shares"]} == topics
        assert abs(sum(share["share"] for share in roundup["shares"]) - 1) < 0.01
    later = desk.send_all(report(story, 2) for story in stories)
    assert {outcome["topic_id"] for outcome in later} == topics
    assert not any("shares" in outcome for outcome in later)


def test_a_story_that_floods_the_stream_stays_whole(desk):
    desk.fill(100)
    desk.send_all(report("war", number) for number in range(600))
    assert len(desk.consumer.members(desk.topic_of("war-0"))) == 600


def test_a_related_topic_takes_its_relatives_parent():
    desk = Desk(granularity="event")
    desk.fill(100, published_at=day(0))
    place = words("place", 10)
    quake = desk.send(item("quake", place, words("quake", 10), published_at=day(0)))
    desk.fill(100, published_at=day(0))
    inquiry = desk.send(item("inquiry", words("inquiry", 30), place, published_at=day(1)))
    other = desk.send(report("vote", published_at=day(1)))
    assert (inquiry["type"], inquiry["parent_id"]) == ("topic.new", quake["topic_id"])
    assert other["parent_id"] == other["topic_id"]


def test_coarser_granularity_makes_fewer_topics():
    def topics(granularity):
        desk, rng, vocabulary = Desk(granularity=granularity), random.Random(0), words("all", 600)
        for start in range(0, 560, 4):
            desk.send({"text": prose(rng.sample(vocabulary[start : start + 40], 10))})
        return len(desk.consumer.live)

    assert topics("event") > topics("story") > topics("saga")
