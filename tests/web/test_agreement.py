"""The topic records, the viewer and a fold of the events agree, whatever happens and restarts."""

import json
import random
from contextlib import closing
from datetime import datetime

import pytest

from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store import location, log
from tdtstream.web.store.database import Database
from tdtstream.web.store.queries import details, lists
from tdtstream.web.store.writing.writer import Writer
from tests.detection.newsroom import Newsroom
from tests.detection.support import Desk

SAME = "seq state size headline headlines keywords parent_id importance languages confirmed named"


class Viewer:
    """Gets the events and the records apart, so that either may be ahead."""

    def __init__(self, desk, path):
        self.desk, self.path = desk, path
        self.events_read, self.records_read = 0, {}
        location.create(path, "test")
        self.writer = Writer(path, ViewerSettings())

    def read(self, events=True, records=True):
        told, changed = [], {}
        if events:
            told, self.events_read = self.desk.events[self.events_read :], len(self.desk.events)
        if records:
            before, now = self.records_read, dict(self.desk.records)
            changed = dict.fromkeys(before.keys() - now.keys())
            changed |= {key: encoded(now[key]) for key in now if now[key] != before.get(key)}
            self.records_read = now
        self.writer.write(list(map(encoded, told)), {}, changed)

    def restart(self):
        self.writer.close()
        self.writer = Writer(self.path, ViewerSettings())
        self.records_read = dict.fromkeys(self.records_read)
        self.read()


def encoded(value):
    return json.dumps(value).encode()


def seconds(date):
    return int((datetime.fromisoformat(date) if isinstance(date, str) else date).timestamp())


def check(database, desk, removed_titles):
    fold, records = desk.consumer, desk.records
    served = lists.list_topics(database, lists.TopicQuery(limit=500)).topics
    assert {topic.topic_id for topic in served if topic.state == "live"} == fold.live
    assert {topic.topic_id for topic in served} >= {
        key for key, record in records.items() if record["type"] == "topic" and record["size"]
    }
    output = [log.read_after(database, log.start(database), None, (), None)[0]]
    for topic in served:
        page = details.topic_articles(database, topic.topic_id, details.ArticleQuery(limit=500))
        held = [each for article in page.articles for each in (article, *article.reprints)]
        assert {article.article_id for article in held} == fold.members(topic.topic_id)
        if record := records.get(topic.topic_id):
            assert {name: getattr(topic, name) for name in SAME.split()} == {
                name: record[name] for name in SAME.split()
            }
            assert topic.sources == record["source_count"]
            assert topic.headline == fold.headlines[topic.topic_id]
        # A record goes on counting an article that is removed after it has been forgotten.
        if not record or desk.settings.max_articles >= 1000:
            assert len(held) == topic.size
            dates = sorted(seconds(article.published_at) for article in held)
            assert (seconds(topic.first_at), seconds(topic.last_at)) == (dates[0], dates[-1])
        assert topic.parent_id == fold.parents[topic.topic_id]
        if storyline := records.get(f"storyline:{topic.parent_id}"):
            assert topic.storyline == storyline["name"]
        output += [page.model_dump_json(), repr(details.topic_detail(database, topic.topic_id))]
    text = "".join(output)
    assert [title for title in removed_titles if title in text] == []


@pytest.mark.parametrize(("seed", "remembered"), [(0, 1000), (1, 1000), (2, 40), (3, 25)])
def test_they_agree_and_no_removed_title_is_left(tmp_path, seed, remembered):
    desk, dice = Desk(max_articles=remembered), random.Random(seed)
    newsroom, viewer = Newsroom(desk, seed), Viewer(desk, tmp_path / "kept")
    with closing(Database(viewer.path)) as database:
        for step in range(1, 251):
            newsroom.step()
            if dice.random() < 0.3:
                viewer.read(events=dice.random() < 0.5, records=dice.random() < 0.5)
            if step % 25 == 0:
                viewer.read()
                check(database, desk, newsroom.removed_titles)
            if step % 70 == 0:
                desk.restart()
                viewer.restart()
    viewer.writer.close()
    assert newsroom.removed_titles

    rebuilt = Viewer(desk, tmp_path / "rebuilt")
    rebuilt.read(records=False)
    rebuilt.read()
    with closing(rebuilt.writer), closing(Database(rebuilt.path)) as database:
        check(database, desk, newsroom.removed_titles)
