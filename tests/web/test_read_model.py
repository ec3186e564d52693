"""The read model follows from the events alone, in any batches and from any start."""

import gzip
import random
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tdtstream.errors import IncompatibleDataError, SettingsError
from tdtstream.records import events
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store import ReadModel, location, log
from tdtstream.web.store.database import Database
from tdtstream.web.store.queries import details, lists
from tdtstream.web.store.writing.writer import Writer
from tests.web.support import Script


@pytest.fixture
def build(tmp_path_factory):
    """Write batches straight to a new database, since the model would join them together."""
    opened = []

    def build(*batches, **settings):
        path = tmp_path_factory.mktemp("model") / "model.sqlite"
        location.create(path, "test")
        opened.extend([writer := Writer(path, ViewerSettings(**settings)), Database(path)])
        for batch in batches:
            writer.write(batch, {}, {})
        while writer.drop_old_topics():
            pass
        return opened[-1]

    yield build
    for each in opened:
        each.close()


def topics(database, **query):
    return lists.list_topics(database, lists.TopicQuery(limit=500, **query)).topics


def articles(database, topic_id):
    return details.topic_articles(database, topic_id, details.ArticleQuery(limit=500)).articles


def random_history(seed):
    """A script, with the title and tag that each remaining article should have."""
    dice, script, live, titles, tags = random.Random(seed), Script(), [], {}, {}
    for step in range(250):
        movable = [article for article, topic in script.homes.items() if topic in live]
        action = dice.choice("nnaaaaettmmgcrr") if len(live) > 2 and movable else "n"
        article = dice.choice(movable) if movable else None
        if action in "na":
            # An id comes back after its removal now and then.
            article = dice.choice([*(titles.keys() - script.homes.keys() & {"a1"}), f"a{step}"])
            live += [f"t{step}"] if action == "n" else []
            titles[article], tags[article] = f"word{step} 東京{step}", None
            topic = live[-1] if action == "n" else dice.choice(live)
            script.article(article, topic, titles[article], source=dice.choice("XYZ"))
        elif action == "e":
            titles[article] = f"word{step} edited"
            script.edit(article, titles[article], source=dice.choice("XYZ"))
        elif action == "t":
            tags[article] = dice.choice("pqr")
            script.tag(article, **{tags[article]: 1.0})
        elif action == "m":
            script.move(article, dice.choice([t for t in live if t != script.homes[article]]))
        elif action == "g":
            script.merge(live.pop(dice.randrange(len(live))), dice.choice(live))
        elif action == "c":
            script.close(live.pop(dice.randrange(len(live))))
        else:
            article = "a1" if "a1" in script.homes else dice.choice(sorted(script.homes))
            script.remove(article, live=script.homes[article] in live)
    return script, live, titles, tags


@pytest.mark.parametrize("batch_size", [1, 7, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_any_batching_rebuilds_every_topic(build, seed, batch_size):
    script, live, titles, tags = random_history(seed)
    told = script.drain()
    database = build(*(told[at : at + batch_size] for at in range(0, len(told), batch_size)))

    listed = topics(database)
    assert {t.topic_id: t.size for t in listed} == {
        topic: size for topic, size in script.sizes.items() if size or topic in live
    }
    held = {}
    for topic in listed:
        members = articles(database, topic.topic_id)
        held |= {a.article_id: (a.topic_id, a.title, [t.tag for t in a.tags]) for a in members}
        detail = details.topic_detail(database, topic.topic_id)
        sources = [a.source for a in members]
        assert {s.source: s.articles for s in detail.top_sources} == {
            source: sources.count(source) for source in sources
        }
        assert {s.tag for s in detail.tag_shares} == {t.tag for a in members for t in a.tags}
        assert sum(detail.activity) == len(members)
    assert held == {
        article: (topic, titles[article], [tags[article]] if tags[article] else [])
        for article, topic in script.homes.items()
    }
    for article, topic in script.homes.items():
        state = "live" if topic in live else "closed"
        assert topic in [t.topic_id for t in topics(database, q=titles[article], state=state)]
    totals = lists.totals(database)
    assert (totals.live_topics, totals.articles) == (len(live), len(script.homes))


@pytest.mark.parametrize("start", [1, 60, 130, 240])
def test_it_can_start_anywhere(build, start):
    script, live, *_ = random_history(7)
    for topic in live:
        script.headlines[topic] = f"Headline of {topic}"
        script.about(topic, events.TopicConfirmed, sources=[])
    database = build(script.drain()[start:])
    assert {t.topic_id: (t.headline, t.size) for t in topics(database, state="live")} == {
        topic: (f"Headline of {topic}", script.sizes[topic]) for topic in live
    }


@pytest.mark.parametrize("together", [True, False])
def test_a_merged_id_leads_through_any_chain(build, script, together):
    for name in "abc":
        script.article(name, name.upper(), f"Ferry report {name}")
    script.merge("A", "B")
    first = script.drain()
    script.merge("B", "C")
    database = build(first + script.drain()) if together else build(first, script.drain())
    assert details.topic_detail(database, "A").topic_id == "C"
    assert [a.article_id for a in articles(database, "A")] == ["c", "b", "a"]
    assert [(t.topic_id, t.size) for t in topics(database)] == [("C", 3)]


def test_a_live_search_finds_an_article_older_than_every_live_topic(build, script):
    script.article("a", "Old", "Ferry fire")
    script.article("b", "New", "Harbour closed")
    script.merge("Old", "New")
    assert [t.topic_id for t in topics(build(script.drain()), q="ferry", state="live")] == ["New"]


def test_articles_are_found_by_id_long_after_they_were_stored(build, script):
    for n in range(4200):
        script.article(f"a{n}", f"t{n % 2}", "A story")
    early = script.drain()
    script.edit("a2", "Edited")
    script.tag("a2", sea=1.0)
    script.move("a2", "t1")
    script.remove("a4")
    database = build(early, script.drain())
    [article] = details.find_articles(database, None, "a2", None)
    assert (article.title, article.tags[0].tag, article.topic_id) == ("Edited", "sea", "t1")
    assert details.find_articles(database, None, "a4", None) == []
    assert lists.totals(database).articles == 4199


def test_an_edit_keeps_the_reason_for_joining(build, script):
    script.article("a", "T", "Ferry fire")
    script.article("b", "T", "3 hurt on ferry", keywords=["ferry"])
    first = script.drain()
    script.edit("b", "5 injured on ferry")
    edit = script.drain()
    for database in (build(first + edit), build(first, edit)):
        edited, _ = articles(database, "T")
        assert (edited.title, edited.shared_words) == ("5 injured on ferry", ["ferry"])
        assert not topics(database, q="hurt")


def test_a_detector_that_starts_anew_leaves_no_topic_live_for_ever(build, script):
    script.article("a", "Old", "Before the reset")
    again = Script()
    again.article("b", "New", "After the reset")
    database = build(script.drain() + again.drain())
    assert {t.topic_id: t.state for t in topics(database)} == {"Old": "closed", "New": "live"}


def test_unreadable_events_and_odd_text_stop_nothing(build, script):
    script.article("a\0b", "T", "Nul\0 and \\u0000 and '\"; DROP TABLE topics")
    script.article("a\0c", "T", "Second")
    database = build([b"\xff", b'{"type": "topic.from_the_future"}', *script.drain()])
    assert topics(database)[0].headline == "Nul\ufffd and \\u0000 and '\"; DROP TABLE topics"
    assert len(articles(database, "T")) == 2


def test_an_alert_of_the_first_release_is_read(build, script):
    script.article("a", "T", "Ferry fire")
    script.about("T", events.TopicConfirmed, sources=[])
    first, second = script.drain()
    database = build([first, second.replace(b"topic.confirmed", b"topic.trending")])
    [alert] = details.topic_detail(database, "T").milestones
    assert (alert.kind, alert.article_id, alert.importance) == ("trending", None, None)


def test_retention_drops_closed_topics_only(build, script):
    for name in ("live", "closed", "merged"):
        script.article(name, name, f"A {name} story")
    script.merge("merged", "closed")
    script.close("closed")
    log = script.drain()
    assert len(topics(build(log))) == 2
    database = build(log, retention_days=1e-12)
    assert [t.topic_id for t in topics(database, q="story")] == ["live"]
    assert details.locate(database, "merged") is None
    assert lists.totals(database).articles == 1


def test_past_the_cap_the_first_closed_go_first(build, script):
    for n in range(5):
        script.article(f"a{n}", f"t{n}", "Story")
        script.close(f"t{n}")
    assert [t.topic_id for t in topics(build(script.drain(), max_articles=2))] == ["t4", "t3"]


def test_a_roundup_shows_under_each_story(build, script):
    script.article("v", "Vote", "Vote today")
    script.article("f", "Flood", "Flood today")
    shares = [events.TopicShare("Vote", 0.6), events.TopicShare("Flood", 0.4)]
    script.article("r", "Vote", "Roundup", shares=shares)
    database = build(script.drain())
    [mention] = details.topic_detail(database, "Flood").mentions
    assert (mention.article_id, mention.topic_id, mention.share) == ("r", "Vote", 0.4)
    assert details.topic_detail(database, "Vote").mentions == []


async def test_a_kept_model_resumes_only_under_the_same_origin(tmp_path, script):
    settings = ViewerSettings(directory=tmp_path)
    script.article("a", "T", "Ferry fire")
    async with ReadModel.open(settings, "cluster-1/news.events") as model:
        await model.take(script.drain(), {0: 2, 3: 9})
    async with ReadModel.open(settings, "cluster-1/news.events") as model:
        assert (model.positions(), len(await model.ask(topics))) == ({0: 2, 3: 9}, 1)
        with pytest.raises(SettingsError, match="another viewer is using"):
            await ReadModel.open(settings, "cluster-1/other.events").__aenter__()
    async with ReadModel.open(settings, "cluster-2/news.events") as model:
        assert (model.positions(), await model.ask(topics)) == ({}, [])


async def test_a_model_kept_by_the_first_release_opens_whole(tmp_path, script, build):
    def layout(database):
        sql = """SELECT m.name || ' ' || coalesce(t.name, i.name, iif(m.type = 'trigger', sql, ''))
            AS found FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) t
            LEFT JOIN pragma_index_info(m.name) i ORDER BY 1"""
        return database.column(sql, {})

    released = Path(__file__).parents[1] / "fixtures" / "read-model-1.sqlite.gz"
    (tmp_path / "read-model.sqlite").write_bytes(gzip.decompress(released.read_bytes()))
    script.seq, script.sizes, script.headlines = 11, {"quake": 3}, {"quake": "Earthquake"}
    script.article("q3", "quake", "Toll rises")
    async with ReadModel.open(ViewerSettings(directory=tmp_path), "test") as model:
        assert model.positions() == {0: 11}
        await model.take(script.drain(), {0: 12})
    with closing(Database(tmp_path / "read-model.sqlite")) as database:
        assert layout(database) == layout(build())
        held = {topic.topic_id: (topic.size, topic.state) for topic in topics(database)}
        assert held == {"quake": (4, "live"), "inquiry": (1, "closed"), "boj": (1, "live")}
        assert [each.article_id for each in articles(database, "tremor")] == ["q3", "t1", "q1"]
        assert [topic.topic_id for topic in topics(database, q="日銀")] == ["boj"]
        assert lists.filters(database).tags == ["disaster", "finance"]
        assert [each.tags for each in details.corrections(database)] == [["finance"]]
        assert len(log.caused_by(database, ("finance",))) == 1


async def test_a_damaged_file_is_rebuilt_and_a_newer_one_refused(tmp_path):
    settings, path = ViewerSettings(directory=tmp_path), tmp_path / "read-model.sqlite"
    path.write_bytes(b"not a database" * 100)
    async with ReadModel.open(settings, "test") as model:
        assert await model.ask(topics) == []
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(IncompatibleDataError, match="format 99"):
        await ReadModel.open(settings, "test").__aenter__()


async def test_by_default_nothing_is_shared_or_left_behind(tmp_path, monkeypatch, script):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    killed = "from tdtstream.web.store.location import *; c = claim(None, 'x'); c.__enter__()"
    command = [sys.executable, "-c", f"{killed}; os._exit(0)"]
    subprocess.run(command, env={"TMPDIR": str(tmp_path)}, check=True)
    [abandoned] = tmp_path.iterdir()

    script.article("a", "T", "Ferry fire")
    async with ReadModel.open(ViewerSettings(), "same") as one:
        assert not abandoned.exists()
        await one.take(script.drain(), {0: 1})
        await one.settle()
        async with ReadModel.open(ViewerSettings(), "same") as other:
            assert (other.positions(), await other.ask(topics)) == ({}, [])
            assert len(list(tmp_path.iterdir())) == 2
    assert not list(tmp_path.iterdir())
