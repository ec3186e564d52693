"""State stored by a release must open in every later one. Never regenerate these fixtures.

They were made from the bundled sample: a snapshot after its first 60 lines and a followed topic,
and a journal entry of the next 30 and a few corrections. `detector-1.json` holds what the release
that wrote them then knew.
"""

import json
from pathlib import Path

from tdtstream.detection import Detector
from tdtstream.records import wire
from tdtstream.records.commands import Close
from tdtstream.records.topics import TopicRecord
from tdtstream.settings import Settings
from tests.detection.support import SAMPLE, analyse

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_snapshot_and_a_journal_of_format_1_open_whole():
    expected = json.loads((FIXTURES / "detector-1.json").read_text(encoding="utf-8"))
    snapshot = (FIXTURES / "detector-1.snapshot").read_bytes()
    detector = Detector.restore(snapshot, Settings().detector)
    detector.apply_journal((FIXTURES / "detector-1.journal").read_bytes())
    assert detector.census().live_topics == len(expected["topics"])

    [resent] = detector.process(analyse(SAMPLE[70]))
    assert (resent.reason, resent.seq) == ("unchanged", expected["seq"] + 1)
    assert detector.process(analyse(SAMPLE[0]))[0].reason == "taken_down"
    assert detector.process(analyse({**SAMPLE[5], "id": "copy"}))[0].duplicate_of == SAMPLE[5]["id"]
    detector.process(analyse({"id": "copy", "deleted": True}))
    probe = detector.explain(analyse({"title": SAMPLE[10]["title"], "lang": SAMPLE[10]["lang"]}))
    assert probe[0].topic_id == expected["topic_of_line_10"]

    for topic_id, size in expected["topics"].items():
        command = Close(id=topic_id, stream="default", actor="test", topic_id=topic_id)
        [closed] = detector.process(command)
        assert (closed.type, closed.size) == ("topic.closed", size)


def test_state_of_format_1_has_records_that_add_up():
    expected = json.loads((FIXTURES / "detector-1.json").read_text(encoding="utf-8"))
    old = Detector.restore((FIXTURES / "detector-1.snapshot").read_bytes(), Settings().detector)
    old.apply_journal((FIXTURES / "detector-1.journal").read_bytes())
    records = list(Detector.restore(old.freeze().encode(), Settings().detector).records())
    assert records == list(old.records())
    live = [each for each in records if isinstance(each, TopicRecord) and each.state == "live"]
    assert {each.topic_id: each.size for each in live} == expected["topics"]
    assert {each.seq for each in records} == {expected["seq"]}
    assert all(each.first_at <= each.last_at for each in live if each.size)


def test_a_command_of_format_1_is_read():
    stored = b"\x01\x95\xa5close\xa2c1\xa4news\xa3ann\xa2t1"
    assert wire.decode(stored) == Close(id="c1", stream="news", actor="ann", topic_id="t1")


def test_version_1_of_the_words_section_opens_whole():
    """It was made from the sample's first 60 lines, of which the first was then deleted."""
    detector = Detector.restore((FIXTURES / "words-1.snapshot").read_bytes(), Settings().detector)
    assert detector.census().live_topics == 31
    assert detector.process(analyse({**SAMPLE[5], "id": "copy"}))[0].duplicate_of == SAMPLE[5]["id"]
    for article in SAMPLE[1:60]:
        closest = detector.explain(analyse({"title": article["title"], "lang": article["lang"]}))[0]
        assert closest.topic_id == detector.topic_of("default", article["id"])
    for article_id in ["copy", *(article["id"] for article in SAMPLE[1:60])]:
        detector.process(analyse({"id": article_id, "deleted": True}))
    assert detector.census().live_topics == 0
