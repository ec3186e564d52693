"""Watches in the detector: their events, their commands, and their place in its state."""

import json
from pathlib import Path

import msgspec
import pytest

from tdtstream.detection import Detector
from tdtstream.records import events, wire
from tdtstream.records.commands import ChangeWatches
from tdtstream.records.limits import MAX_WATCHES
from tdtstream.settings import Settings
from tdtstream.watching import WatchError, follows
from tests.detection.support import SAMPLE, Desk, analyse, report

FIXTURES = Path(__file__).parents[1] / "fixtures"
SETTINGS = Settings().detector
OPEC = {"id": "a", "title": "OPEC ministers meet in Vienna", "text": "Oil prices fell sharply."}


def matched(desk, article):
    desk.send(article)
    found = [event["watches"] for event in desk.latest if event["type"] == "article.matched"]
    return found[0] if found else []


def queries(detector):
    return {name: watch.query for name, watch in detector.watches().items()}


@pytest.fixture
def desk():
    desk = Desk()
    [added] = desk.command(ChangeWatches, queries={"opec": "OPEC", "oil": "oil", "too": "OPEC"})
    assert (added["type"], added["queries"]["oil"]) == ("watch.added", "oil")
    return desk


def test_every_watch_that_matches_is_named_once_after_the_outcome_in_any_stream(desk):
    desk.send(OPEC | {"stream": "later"})
    outcome, match = desk.latest
    assert (match["type"], match["watches"]) == ("article.matched", ["oil", "opec", "too"])
    assert (match["article_id"], match["topic_id"]) == ("a", outcome["topic_id"])
    assert not {"edited", "duplicate_of", "continued"} & set(match)
    assert matched(desk, OPEC | {"stream": "later"}) == []


def test_an_edit_is_matched_again_and_a_reprint_is_marked(desk):
    article = report("talks") | {"title": "OPEC talks"}
    assert matched(desk, article) == ["opec", "too"]
    assert matched(desk, article | {"id": "copy"}) == ["opec", "too"]
    assert desk.of_type("article.matched")[-1]["duplicate_of"] == article["id"]
    assert matched(desk, article | {"title": "Oil talks"}) == ["oil"]
    assert desk.of_type("article.matched")[-1]["edited"]


def test_watches_change_no_other_event():
    def told(watches):
        detector = Detector(SETTINGS)
        detector.change_watches(watches)
        caused = [event for each in SAMPLE for event in detector.process(analyse(each))]
        return [msgspec.structs.replace(event, seq=0) for event in caused]

    watched, plain = told({"ferry": "ferry OR フェリー", "all": "lang:en"}), told({})
    assert len(watched) > len(plain) + 100
    assert [event for event in watched if event.type != "article.matched"] == plain


def test_one_command_replaces_and_removes_and_one_bad_watch_refuses_it_all(desk):
    [refusal] = desk.command(ChangeWatches, queries={"oil": None, "bad": "gas AND (coal"})
    assert refusal["reason"].startswith("watch 'bad': this bracket is never closed, at character 9")
    assert matched(desk, OPEC) == ["oil", "opec", "too"]
    _, removed = desk.command(ChangeWatches, queries={"oil": None, "too": "gas"})
    assert (removed["type"], removed["watches"]) == ("watch.removed", ["oil"])
    assert matched(desk, OPEC | {"id": "b"}) == ["opec"]


@pytest.mark.parametrize("name", ["", " ", "two\nlines", "x" * 201, "\ud800"])
def test_a_bad_name_is_refused(name):
    with pytest.raises(WatchError, match="name"):
        Detector(SETTINGS).change_watches({name: "oil"})


def test_too_many_watches_are_refused():
    with pytest.raises(WatchError, match="100,000 watches at most"):
        Detector(SETTINGS).change_watches(dict.fromkeys(map(str, range(MAX_WATCHES + 1)), "oil"))


def test_other_detectors_overhear_a_change_and_do_not_answer():
    command = ChangeWatches(id="c", stream="default", actor="a", queries={"oil": "oil"})
    assert wire.needs_echo(command)
    other = Detector(SETTINGS)
    assert other.process(wire.decode(wire.encode(wire.Echo(command)))) == []
    assert other.process(wire.Echo(msgspec.structs.replace(command, queries={"x": "("}))) == []
    assert (other.matches(analyse(OPEC)), other.seqs()) == (["oil"], {})


def test_watches_reach_a_snapshot_a_standby_and_an_export(desk):
    desk.command(ChangeWatches, queries={"too": None})
    standby, export = Detector(SETTINGS), Detector(SETTINGS)
    standby.apply_journal(desk.detector.take_journal())
    export.absorb(Detector.restore(desk.detector.freeze().encode(), SETTINGS))
    assert standby.matches(analyse(OPEC)) == export.matches(analyse(OPEC)) == ["oil", "opec"]


def test_changed_watches_are_taken_once(desk):
    assert set(desk.detector.take_watches()) == {"oil", "opec", "too"}
    desk.command(ChangeWatches, queries={"too": None, "oil": "oil"})
    assert [desk.detector.take_watches() for _ in range(2)] == [{"too": None}, {}]


def test_more_names_than_a_kafka_record_holds_go_on_in_further_events():
    desk, names = Desk(), [f"{number:油>200}" for number in range(2000)]
    desk.detector.change_watches(dict.fromkeys(names, "oil"))
    desk.send(OPEC)
    parts = desk.of_type("article.matched")
    assert [name for part in parts for name in part["watches"]] == sorted(names)
    assert [part.get("continued") for part in parts] == [None, True, True]
    assert max(len(json.dumps(part, ensure_ascii=False).encode()) for part in parts) < 700_000


def test_a_stored_keyword_follow_becomes_a_watch_and_its_topic_stays():
    detector = Detector.restore((FIXTURES / "detector-1.snapshot").read_bytes(), SETTINGS)
    detector.apply_journal((FIXTURES / "detector-1.journal").read_bytes())
    detector = Detector.restore(detector.freeze().encode(), SETTINGS)
    assert queries(detector) == {"Ferries": "ferry night lang:en stream:default"}
    topic_id = detector.watches()["Ferries"].former_topic
    assert topic_id in {record.key for record in detector.records()}
    caused = detector.process(analyse({"title": "Museum shows ferries by night", "lang": "en"}))
    [match] = [event for event in caused if isinstance(event, events.ArticleMatched)]
    assert match.watches == ["Ferries"]
    assert match.topic_id != topic_id


def test_a_keyword_follow_that_waited_in_kafka_becomes_a_watch():
    keywords = analyse({"title": "日銀 利上げ"}).text
    stored = b"\1" + msgspec.msgpack.encode(["follow", "c1", "a b", "ann", "Rates", keywords, []])
    detector = Detector(SETTINGS)
    [added] = detector.process(wire.decode(stored))
    assert list(added.queries) == ["Rates (a b)"]
    article = {"title": "日銀が利上げを決めた"}
    assert detector.matches(analyse(article | {"stream": "a b"})) == ["Rates (a b)"]
    assert detector.matches(analyse(article)) == []


def test_a_follow_whose_words_were_not_kept_still_requires_them():
    terms = memoryview(analyse({"title": "rail strike", "lang": "en"}).text.terms).cast("I")
    detector = Detector(SETTINGS)
    detector.change_watches({"w": follows.query_for(terms, ["rail"], "en", "default")})
    assert detector.matches(analyse({"title": "Rail strikes begin", "lang": "en"})) == ["w"]
    assert detector.matches(analyse({"title": "Rail fares rise", "lang": "en"})) == []
