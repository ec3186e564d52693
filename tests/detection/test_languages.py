"""Topics that span languages, with vectors that the records bring."""

import json
import zlib

import numpy as np
import pytest

from tdtstream.detection import Detector
from tdtstream.detection.signals.meaning.search import RECENT
from tdtstream.records import commands, topics
from tests.detection.newsroom import Newsroom
from tests.detection.support import Desk, analyse, day, report, words
from tests.detection.test_records import check_against_events, standing


def direction(seed, dimensions):
    return np.random.default_rng(zlib.crc32(str(seed).encode())).standard_normal(dimensions)


def told(story, lang, number=0, blur=0.4, dimensions=128, **fields):
    """A report that shares no word with those in other languages."""
    article = report(f"{story}-{lang}", number, lang=lang)
    vector = direction(story, dimensions) + blur * direction(article["id"], dimensions)
    return article | {"vector": vector.round(2).tolist()} | fields


def test_an_article_joins_its_story_in_another_language_as_it_arrives(desk):
    quake, vote = (desk.send(told(story, "en"))["topic_id"] for story in ("quake", "vote"))
    outcomes = desk.send_all([told("vote", "fr"), told("quake", "ms"), told("quake", "fr")])
    assert [(each["type"], each["topic_id"]) for each in outcomes] == [
        ("topic.tracked", topic) for topic in (vote, quake, quake)
    ]
    assert desk.send(told("flood", "fr"))["type"] == "topic.new"
    assert desk.records[quake]["headlines"] == {
        lang: told("quake", lang)["title"] for lang in ("en", "ms", "fr")
    }
    assert [event["topic_id"] for event in desk.of_type("topic.confirmed")] == [quake]


def test_within_one_language_vectors_change_no_event():
    articles = [told("quake", "en") | report(f"story{n % 7}", n) for n in range(30)]
    plain = [article | {"vector": None} for article in articles]
    assert Desk().send_all(articles) == Desk().send_all(plain)


def test_a_later_article_shows_two_topics_to_be_one(desk):
    desk.send_all([told("quake", "en"), told("quake", "fr", vector=None)])
    assert desk.topic_of("quake-en-0") != desk.topic_of("quake-fr-0")
    desk.send(told("quake", "fr", 1))
    assert desk.topic_of("quake-en-0") == desk.topic_of("quake-fr-0")


def test_the_same_likeness_counts_for_less_weeks_later():
    def outcome(days):
        desk = Desk()
        for date in range(days + 1):
            desk.send(told("quake" if date == 0 else date, "en", published_at=day(date)))
        return desk.send(told("quake", "fr", blur=0.5, published_at=day(days)))["type"]

    assert (outcome(1), outcome(25)) == ("topic.tracked", "topic.new")


def test_what_a_person_has_parted_stays_apart(desk):
    topic = desk.send_all([told("quake", "en"), told("quake", "fr")])[0]["topic_id"]
    desk.command(commands.Split, topic_id=topic, article_ids=("quake-fr-0",))
    desk.send_all(told("quake", lang, 1) for lang in ("fr", "en"))
    assert desk.topic_of("quake-fr-1") == desk.topic_of("quake-fr-0") != topic
    assert list(desk.records[topic]["headlines"]) == ["en"]


def test_a_rewritten_article_finds_its_new_story_in_another_language(desk):
    desk.send_all([told("quake", "en"), told("vote", "en"), told("quake", "fr")])
    desk.send(told("vote", "fr", id="quake-fr-0"))
    assert desk.topic_of("quake-fr-0") == desk.topic_of("vote-en-0")


def test_examples_are_followed_in_every_language(desk):
    examples = [analyse(told("quake", lang, "example")) for lang in ("en", "fr")]
    texts, meanings = zip(*((each.text, each.meaning) for each in examples), strict=True)
    [followed] = desk.command(commands.Follow, name="Quake", examples=texts, meanings=meanings)
    desk.restart()
    articles = [told("quake", "ms"), told("quake", "fr", vector=None), told("vote", "ms")]
    joined = [each["topic_id"] == followed["topic_id"] for each in desk.send_all(articles)]
    assert joined == [True, True, False]


def test_a_dry_run_says_that_meaning_decides(desk):
    topic = desk.send(told("quake", "en"))["topic_id"]
    [candidate] = desk.detector.explain(analyse(told("quake", "fr")))
    assert (candidate.topic_id, candidate.decided_by) == (topic, "meaning")
    assert candidate.evidence["meaning"] > 0
    assert desk.send(told("quake", "fr"))["score"] == candidate.score


def test_a_removed_article_leaves_no_vector_behind():
    def state_after_removing(vector):
        desk = Desk()
        desk.send_all([told("vote", "en"), told("quake", "en", vector=vector)])
        desk.send({"id": "quake-en-0", "deleted": True})
        assert desk.send(told("quake", "fr"))["type"] == "topic.new"
        return desk.detector.freeze().encode()

    assert state_after_removing(told("quake", "en")["vector"]) == state_after_removing(None)


def test_a_change_of_model_is_told_once_and_loses_no_topic(desk, caplog):
    topic = desk.send(told("quake", "en"))["topic_id"]
    desk.restart()
    later = [told("quake", lang, 1, dimensions=64) for lang in ("en", "fr")] + [told("quake", "ms")]
    assert {outcome["topic_id"] for outcome in desk.send_all(later)} == {topic}
    assert caplog.text.count("made by input:128, and now by input:64") == 1


def test_old_stories_are_found_behind_many_newer_ones_and_after_a_restart(desk):
    desk.send_all(told(story, "en") for story in range(RECENT + 200))
    desk.send_all({"id": f"{story}-en-0", "deleted": True} for story in range(0, 100, 2))
    restored = Detector.restore(desk.detector.freeze().encode(), desk.settings)
    queries = [analyse(told(story, "fr")) for story in range(100)]
    answers = [desk.detector.explain(query) for query in queries]
    assert answers == [restored.explain(query) for query in queries]
    found = [any(candidate.chosen for candidate in answer) for answer in answers]
    assert not any(found[0::2])
    assert sum(found[1::2]) >= 45


class Polyglot(Newsroom):
    def _story(self, article_id):
        story, lang = self.steps // 40 + self.rng.randrange(6), self.rng.choice(["en", "fr", "ms"])
        article = told(story, lang, self.steps, blur=self.rng.random())
        title = f"{article['title']} {words(self.steps, 1)[0]}"
        own = {key: article[key] for key in ("text", "lang", "vector")}
        return super()._story(article_id) | own | {"title": title}


@pytest.mark.parametrize("max_articles", [1000, 40])
def test_records_events_and_a_standby_agree_across_languages(max_articles):
    desk, calm = (Desk(idle_days=8, max_articles=max_articles) for _ in range(2))
    newsroom, twin, standby = Polyglot(desk, 1), Polyglot(calm, 1), Detector(desk.settings)
    for step in range(400):
        removed = newsroom.step()
        twin.step()
        assert desk.latest == calm.latest
        assert not [title for title in removed if title in json.dumps([desk.latest, desk.records])]
        if max_articles == 1000:
            check_against_events(desk)
            for record in desk.detector.records():
                if isinstance(record, topics.TopicRecord):
                    assert record.headlines.keys() == set(record.languages)
        standby.apply_journal(desk.detector.take_journal())
        if step % 50 == 49:
            assert desk.records == standing(standby)
            if step % 100 == 49:
                desk.detector = standby
            desk.restart()
            standby = Detector.restore(desk.detector.freeze().encode(), desk.settings)
    assert any(len(event.get("headlines", ())) == 3 for event in desk.events)
