"""Merges, splits, roundups and parents."""

import random

import pytest

from tdtstream.records.commands import Join, Move, Rename
from tests.detection.support import Desk, day, prose, report, words

COMMON = words("common", 1000)


def fill_with_common_words(desk, seed=0, **fields):
    """One-offs that share a word or two by chance, as real articles do."""
    rng = random.Random(seed)
    desk.send_all(
        {"text": prose(rng.sample(COMMON, 30)), "lang": "en", **fields} for _ in range(150)
    )


def item(name, *vocabularies, number=0, **fields):
    """A report made of most of the words of each vocabulary."""
    rng = random.Random(f"{name}/{number}")
    body = [word for each in vocabularies for word in rng.sample(each, len(each) * 9 // 10)]
    return {"id": f"{name}-{number}", "text": prose(body), "lang": "en", **fields}


class Ferry:
    """Two topics that further reports show to be one story."""

    def __init__(self, desk):
        self.desk, self.vocabulary, self.rng = desk, words("ferry", 60), random.Random(0)
        desk.fill(100)
        parts = self.vocabulary[:30], self.vocabulary[30:]
        [sinking], [rescue] = ({self.tell(part) for _ in range(8)} for part in parts)
        self.topics = [sinking, rescue]

    def tell(self, part):
        return self.desk.send({"text": prose(self.rng.sample(part, 14)), "lang": "en"})["topic_id"]

    def go_on(self):
        """Returns the merges."""
        for _ in range(24):
            self.tell(self.vocabulary)
        return self.desk.of_type("topic.merged")


def test_two_topics_on_one_story_merge_once(desk):
    ferry = Ferry(desk)
    [merge] = ferry.go_on()
    assert {merge["topic_id"], merge["into"]} == set(ferry.topics)
    assert len(desk.consumer.members(merge["into"])) == 40


@pytest.mark.parametrize("which", [0, 1])
def test_a_topic_that_a_person_moved_an_article_to_is_never_merged(desk, which):
    ferry = Ferry(desk)
    desk.command(Move, article_id="other0-0", topic_id=ferry.topics[which])
    assert not ferry.go_on()


@pytest.mark.parametrize("which", [0, 1])
def test_a_topic_that_a_person_named_survives_a_merge(desk, which):
    ferry = Ferry(desk)
    desk.command(Rename, topic_id=ferry.topics[which], headline="The ferry")
    [merge] = ferry.go_on()
    assert desk.records[merge["into"]]["headline"] == "The ferry"


@pytest.mark.parametrize("which", [0, 1])
def test_a_topic_that_a_person_put_in_a_storyline_survives_a_merge(desk, which):
    ferry = Ferry(desk)
    desk.command(Join, topic_id=ferry.topics[which], parent_id=desk.topic_of("other0-0"))
    [merge] = ferry.go_on()
    assert merge["into"] == ferry.topics[which]


def test_two_look_alike_events_are_split_apart_and_stay_related(desk):
    desk.fill(100)
    common, own = words("quake", 30), {"north": words("north", 14), "south": words("south", 14)}
    for number in range(8):
        desk.send_all(item(name, own[name] + common, number=number) for name in own)
    [split] = desk.of_type("topic.split")
    for name in own:
        assert desk.consumer.members(desk.topic_of(f"{name}-0")) == {
            f"{name}-{number}" for number in range(8)
        }
    assert split["parent_id"] == split["from_topic_id"]


def test_reports_written_to_one_template_stay_apart_by_their_numbers():
    def topics(particulars):
        desk = Desk()
        fill_with_common_words(desk)
        form = COMMON[:16]
        reports = (item("results", particulars(n) + form, number=n) for n in range(30))
        return len({outcome["topic_id"] for outcome in desk.send_all(reports)})

    assert topics(lambda n: words(n, 12)) == 1
    assert topics(lambda n: [str(1000 + 12 * n + i) for i in range(12)]) == 30


@pytest.mark.parametrize("quotes", [False, True])
def test_a_roundup_shows_under_each_story_and_glues_none(desk, quotes):
    desk.fill(100)
    stories = ["vote", "flood", "match"]
    desk.send_all(report(story, number) for number in range(2) for story in stories)
    topics = {desk.topic_of(f"{story}-0") for story in stories}
    for number in range(5):
        told = [
            report(s, number % 2) if quotes else item(s, words(s, 24), number=number)
            for s in stories
        ]
        paragraphs = [each["text"] for each in told]
        roundup = desk.send({"id": f"roundup-{number}", "text": " ".join(paragraphs), "lang": "en"})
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
    fill_with_common_words(desk, published_at=day(0))
    place = COMMON[:20]
    quake = desk.send(item("quake", place, words("quake", 14), published_at=day(0)))
    fill_with_common_words(desk, published_at=day(1), seed=1)
    inquiry = desk.send(item("inquiry", place, words("inquiry", 14), published_at=day(2)))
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
