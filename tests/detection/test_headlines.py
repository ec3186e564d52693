"""A topic that spans languages has a headline in each."""

import json

import pytest

from tdtstream.records import commands
from tests.detection.support import Desk, report

ENGLISH = [report("quake", number) for number in range(3)]
FRENCH = [report("séisme", number, lang="fr") for number in range(2)]


def joined(desk):
    french = desk.send_all(FRENCH)[0]["topic_id"]
    topic = desk.send_all(ENGLISH)[0]["topic_id"]
    desk.command(commands.Merge, topic_id=french, into=topic)
    return topic


def test_each_language_has_a_title_of_its_own(desk):
    record = desk.records[topic := joined(desk)]
    assert record["languages"] == list(record["headlines"]) == ["en", "fr"]
    assert record["headline"] == record["headlines"]["en"] in [each["title"] for each in ENGLISH]
    assert record["headlines"]["fr"] in [each["title"] for each in FRENCH]
    assert desk.of_type("topic.updated")[-1]["headlines"] == record["headlines"]
    desk.command(commands.Rename, topic_id=topic, headline="Quake")
    assert desk.records[topic]["headlines"] == {"en": "Quake", "fr": "Quake"}


@pytest.mark.parametrize("forgotten", [False, True])
def test_a_removed_title_leaves_the_headlines(forgotten):
    desk = Desk(max_articles=5)
    topic = joined(desk)
    desk.fill(2 * forgotten)
    desk.restart()
    shown = desk.records[topic]["headlines"]["fr"]
    for article in sorted(FRENCH, key=lambda each: each["title"] != shown):
        desk.send({"id": article["id"], "deleted": True})
        assert article["title"] not in json.dumps([desk.latest, desk.records])
    assert desk.records[topic]["headlines"] == {"en": desk.records[topic]["headline"]}
