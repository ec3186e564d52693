"""Articles that are no longer remembered in full, but whose ids are."""

import pytest

from tdtstream.detection import Detector
from tdtstream.records.analysed import Tagging
from tdtstream.records.commands import Merge, Rename, Retag
from tests.detection.support import Desk, analyse, day, report


@pytest.fixture
def desk():
    return Desk(max_articles=6)


def edited(article, number=1):
    return article | {"title": f"{article['title']} updated {number}"}


def test_a_resend_is_skipped_and_an_edit_keeps_its_topic_and_date_after_a_restart(desk):
    articles = [report("dam", n, published_at=day(n)) for n in range(3)]
    topic = desk.send_all(articles)[0]["topic_id"]
    desk.fill(10, published_at=day(3))
    desk.restart()
    assert topic not in desk.records
    assert desk.send(articles[1])["reason"] == "unchanged"
    outcome = desk.send(edited(articles[1]) | {"published_at": None})
    assert (outcome["type"], outcome["topic_id"], outcome["size"]) == ("article.updated", topic, 3)
    assert outcome["published_at"][:10] == day(1)[:10]
    assert desk.send(edited(articles[1]))["reason"] == "unchanged"
    assert topic not in desk.records


def test_an_edit_follows_its_topic_through_a_merge(desk):
    dam, vote = (desk.send(report(story))["topic_id"] for story in ("dam", "vote"))
    desk.send_all([report("dam", 1), report("vote", 1)])
    desk.fill(4)
    desk.command(Merge, topic_id=dam, into=vote)
    assert desk.send(edited(report("dam")))["topic_id"] == vote


def test_a_removal_shrinks_the_topic_and_frees_the_id(desk):
    articles = [report("dam", n) for n in range(9)]
    topic = desk.send_all(articles)[0]["topic_id"]
    for article in articles[:3]:
        assert desk.send({"id": article["id"], "deleted": True})["topic_id"] == topic
    assert desk.records[topic]["size"] == len(desk.consumer.members(topic)) == 6
    assert desk.send(articles[0])["type"] == "topic.tracked"


def test_a_removal_erases_a_name_that_is_its_title(desk):
    articles = [report("dam", n) for n in range(9)]
    topic = desk.send_all(articles)[0]["topic_id"]
    desk.command(Rename, topic_id=topic, headline=articles[1]["title"])
    desk.send({"id": articles[1]["id"], "deleted": True})
    assert desk.records[topic]["headline"] in {article["title"] for article in articles[3:]}


def test_the_same_id_at_another_address_is_not_an_edit(desk):
    desk.send(report("dam", id="1", url="https://a.example/dam"))
    desk.fill(10)
    vote = report("vote", id="1", url="https://b.example/vote")
    outcome = desk.send(vote)
    assert (outcome["type"], outcome["given_id"]) == ("topic.new", "1")
    for _ in range(2):
        dam = report("dam", id="1", url="https://a.example/dam")
        resent = [(each["article_id"], each["reason"]) for each in desk.send_all([dam, vote])]
        assert resent == [("1", "unchanged"), (outcome["article_id"], "unchanged")]
        desk.fill(10)


def test_a_standby_has_the_same_archive(desk):
    desk.send(report("dam"))
    desk.fill(10)
    desk.command(Retag, article_id="dam-0", tags=("water",))
    desk.send_all([edited(report("dam")), {"id": "other0-0", "deleted": True}])
    standby = Detector(desk.settings)
    standby.apply_journal(desk.detector.take_journal())
    assert standby.freeze().encode() == desk.detector.freeze().encode()
    assert standby.process(analyse(edited(report("dam"))))[0].reason == "unchanged"


def test_a_removal_after_an_undone_merge_leaves_no_topic_smaller_than_what_it_holds(desk):
    dam = desk.send_all(report("dam", n) for n in range(8))[0]["topic_id"]
    vote = desk.send(report("vote"))["topic_id"]
    desk.undo(desk.command(Merge, topic_id=dam, into=vote))
    desk.send({"id": "dam-0", "deleted": True})
    assert desk.records[dam]["size"] == len(desk.consumer.members(dam))


def test_a_removal_keeps_the_language_of_the_articles_that_are_left(desk):
    french = desk.send(report("barrage", lang="fr"))["topic_id"]
    dam = desk.send(report("dam"))["topic_id"]
    desk.command(Merge, topic_id=french, into=dam)
    desk.command(Rename, topic_id=dam, headline="The dam")
    desk.send_all(report("dam", n) for n in range(1, 6))
    desk.send({"id": "barrage-0", "deleted": True})
    assert desk.records[dam]["languages"] == ["en"]


def test_a_headline_goes_with_its_article_even_if_the_id_has_been_used_again(desk):
    dam = report("dam", id="1", url="https://a.example/dam", known_topic="dam")
    topic = desk.send(dam)["topic_id"]
    desk.fill(10)
    desk.send(report("vote", id="1", url="https://b.example/vote"))
    desk.fill(10)
    desk.send({"id": "1", "deleted": True})
    assert desk.records[topic]["headline"] == ""


def test_undoing_a_retag_never_brings_back_the_keywords_of_a_removed_article(desk):
    desk.send(report("dam"))
    previous = Tagging([], ["secret"], "model")
    answer = desk.command(Retag, article_id="dam-0", tags=("water",), previous=previous)
    desk.send({"id": "dam-0", "deleted": True})
    desk.fill(10)
    assert "secret" not in str(desk.undo(answer))
