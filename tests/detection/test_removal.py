"""After a removal, the text is in nothing that the detector says."""

import json

import pytest
from msgspec.structs import replace

from tdtstream.errors import RejectedError
from tdtstream.records import commands
from tdtstream.records.wire import Echo
from tests.detection.support import Desk, analyse, day, report

URL = "https://news.example/quake"


def tombstone(key):
    return replace(analyse({"id": key, "deleted": True}), found_by_key=True)


def test_a_closed_topic_gets_a_new_headline(desk):
    topic = desk.send_all(report("quake", n, published_at=day(0)) for n in range(2))[0]["topic_id"]
    desk.tick(40 * 86400)
    [lender] = [n for n in (0, 1) if report("quake", n)["title"] == desk.records[topic]["headline"]]
    desk.send({"id": f"quake-{lender}", "deleted": True})
    assert desk.consumer.headlines[topic] == report("quake", 1 - lender)["title"]
    assert (desk.records[topic]["state"], desk.records[topic]["size"]) == ("closed", 1)


def test_a_name_that_holds_the_title_goes_and_one_that_quotes_much_of_it_is_reported(desk):
    title = report("quake")["title"]
    quake = desk.send_all(report("quake", n) for n in range(2))[0]["topic_id"]
    flood = desk.send(report("flood"))["topic_id"]
    desk.command(commands.Rename, topic_id=quake, headline=f"{title.upper()}!")
    desk.command(commands.Rename, topic_id=flood, headline=title.rsplit(" ", 1)[0])
    assert desk.command(commands.TakeDown, article_id="quake-0")[0]["quoted_by"] == [flood]
    assert title.lower() not in json.dumps([desk.send(report("quake", 2)), desk.records]).lower()


@pytest.mark.parametrize(
    "spelling", [f"{URL}/", f"{URL}?utm_source=x", URL.replace("https", "http"), f"{URL}-old"]
)
def test_a_takedown_finds_any_spelling_and_any_earlier_address(desk, spelling):
    desk.send(report("quake", url=f"{URL}-old"))
    assert desk.send(report("quake", url=URL))["type"] == "article.updated"
    assert desk.command(commands.TakeDown, url=spelling)[0]["article_id"] == "quake-0"
    assert desk.send(report("quake", 1, url=URL))["reason"] == "taken_down"


def test_a_later_address_is_banned_too(desk):
    desk.send(report("quake", url=URL))
    desk.command(commands.TakeDown, url=URL)
    assert desk.send(report("quake", url=f"{URL}-new"))["reason"] == "taken_down"
    assert desk.send(report("quake", id="again", url=f"{URL}-new"))["reason"] == "taken_down"


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_takedown_holds_in_all_streams_unless_one_is_named(desk, everywhere):
    desk.send_all(report("quake", url=URL, stream=stream) for stream in ("default", "other"))
    answer = desk.command(commands.TakeDown, url=URL, everywhere=everywhere)
    streams = {event["stream"] for event in answer if event["type"] == "article.removed"}
    assert streams == ({"default", "other"} if everywhere else {"default"})
    desk.restart()
    later = desk.send(report("quake", url=URL, stream="future"))
    assert later["type"] == ("article.skipped" if everywhere else "topic.new")


def test_a_detector_that_overhears_a_takedown_bans_but_makes_no_stream(desk):
    command = commands.TakeDown(id="c", stream="default", actor="a", url=URL, everywhere=True)
    assert desk.process(Echo(command)) == []
    assert desk.detector.census().streams == 0
    standby = Desk()
    standby.detector.apply_journal(desk.detector.take_journal())
    assert standby.send(report("quake", url=URL, stream="other"))["reason"] == "taken_down"


def test_a_takedown_by_id_offers_the_reprints_and_spares_a_link_that_other_stories_have(desk):
    desk.send_all([report("quake", url=URL), report("quake", id="copy"), report("flood", url=URL)])
    [removed] = [
        e for e in desk.command(commands.TakeDown, article_id="quake-0") if "reprints" in e
    ]
    assert removed["reprints"] == ["copy"]
    assert desk.send(report("fire", url=URL))["type"] == "topic.new"


@pytest.mark.parametrize("wrap", [Echo, lambda record: record])
def test_a_tombstone_reaches_an_article_whose_body_named_its_stream(desk, wrap):
    desk.send(report("quake", stream="world"))
    removed = desk.process(wrap(tombstone("quake-0")))[0]
    assert (removed["type"], removed["stream"]) == ("article.removed", "world")


def test_a_forgotten_article_is_removed_with_the_headline_that_it_lent():
    desk = Desk(max_articles=2)
    topic = desk.send(report("quake", known_topic="quake"))["topic_id"]
    desk.fill(3)
    desk.restart()
    assert desk.send({"id": "other0-0", "deleted": True})["type"] == "article.removed"
    assert desk.send({"id": "quake-0", "deleted": True})["type"] == "article.removed"
    assert (desk.records[topic]["headline"], desk.records[topic]["size"]) == ("", 0)


def test_a_command_for_a_mistyped_stream_is_answered_and_makes_none():
    desk = Desk(max_streams=1)
    topic = desk.send(report("quake"))["topic_id"]
    [answer] = desk.command(commands.Close, topic_id=topic, stream="defualt")
    assert answer["reason"] == "there is no stream 'defualt'"
    assert desk.detector.seqs() == {"default": 2}


def test_an_answer_given_before_any_article_does_not_use_up_a_stream():
    desk = Desk(max_streams=1)
    [answer] = desk.command(commands.Close, topic_id="t", stream="defualt")
    assert answer["type"] == "command.rejected"
    desk.restart()
    assert desk.send(report("quake"))["type"] == "topic.new"
    with pytest.raises(RejectedError, match="max_streams"):
        desk.send(report("flood", stream="other"))
