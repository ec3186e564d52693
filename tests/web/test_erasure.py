"""A removed article's words leave every answer, and every byte on disk."""

import time

import pytest

from tdtstream.records import events
from tdtstream.records.removals import RemovalNote, hash_id
from tdtstream.web.api import reading

TITLE = "Qwxzvkj named in court 鬱蒼"
URL = "https://news.example/jkvzxwq"


def traces(directory):
    held = b"".join(path.read_bytes() for path in directory.iterdir()).lower()
    # The index leaves out a word's first letters if the word before has them too.
    return [word for word in ("xzvkj", "jkvzxwq", "蒼") if word.encode() in held]


def in_a_closed_topic(script):
    script.article("x", "T", TITLE, keywords=["Qwxzvkj", "court"], url=URL)
    script.article("y", "T", "Court case goes on")
    script.close("T")
    yield
    script.remove("x", live=False)


def in_a_live_topic(script):
    script.article("x", "T", TITLE, keywords=["Qwxzvkj", "court"], url=URL, extra={"by": URL})
    script.article("y", "T", "Court case goes on")
    script.relabel("T", "Court case goes on", ["Qwxzvkj", "court"])
    yield
    script.remove("x")
    script.relabel("T", "Court case goes on", ["court"])
    fields = {"article_id": "x", "title": TITLE, "url": URL}
    script.emit(events.ArticleSkipped, reason="taken_down", **fields)


def before_an_edit(script):
    script.article("x", "T", TITLE, url=URL)
    script.article("y", "T", "Court case goes on")
    script.edit("x", "A man named in court")
    script.relabel("T", "A man named in court", ["court"])
    script.close("T")
    yield
    script.remove("x", live=False)


def heading_a_merged_topic(script):
    script.article("x", "Gone", TITLE, keywords=["Qwxzvkj"], url=URL)
    script.article("y", "T", "Court case goes on", keywords=["court"])
    script.merge("Gone", "T")
    yield
    script.remove("x")


def heading_a_closed_topic_that_it_left(script):
    script.article("x", "T", TITLE, keywords=["Qwxzvkj", "court"], url=URL)
    script.article("y", "T", "Court case goes on")
    script.article("z", "Elsewhere", "A fire")
    script.move("x", "Elsewhere")
    script.close("T")
    script.remove("z")
    script.close("Elsewhere")
    yield
    script.remove("x", live=False)


def with_no_title(script):
    script.article("x", "T", "", opening=TITLE, keywords=["court"], url=URL)
    script.article("y", "T", "Court case goes on")
    script.close("T")
    yield
    script.remove("x", live=False)


def before_the_first_event_read(script):
    script.article("x", "T", TITLE, url=URL)
    script.drain()
    script.article("y", "T", "Court case goes on")
    script.relabel("T", TITLE, ["Qwxzvkj", "court"])
    script.close("T")
    yield
    script.remove("x", live=False)


HISTORIES = [in_a_closed_topic, in_a_live_topic, before_an_edit, heading_a_merged_topic]


@pytest.mark.parametrize("rebuilt", [False, True], ids=["as it happens", "in a rebuild"])
@pytest.mark.parametrize(
    "history", [*HISTORIES, heading_a_closed_topic_that_it_left, with_no_title]
)
def test_a_removal_leaves_no_trace(make_site, script, tmp_path, history, rebuilt):
    site = make_site(viewer={"directory": tmp_path})
    for _ in history(script):
        if not rebuilt:
            site.take(script)
            assert traces(tmp_path)
    site.take(script)

    [topic] = site.get("topics")["topics"]
    assert (topic["headline"], topic["size"]) == ("Court case goes on", 1)
    assert topic["keywords"] == ["court"]
    assert site.ids(q="Qwxzvkj") == site.ids(q="鬱蒼") == []
    site.close()
    assert traces(tmp_path) == []


@pytest.mark.parametrize("history", [*HISTORIES, before_the_first_event_read])
def test_a_missed_removal_leaves_no_trace_and_spares_the_rest(make_site, script, tmp_path, history):
    site = make_site(viewer={"directory": tmp_path})
    next(history(script))
    site.take(script, script.record("T", keywords=["Qwxzvkj", "court"]))
    elsewhere = RemovalNote("another stream", script.seq + 1, hash_id("y"))
    missed = [RemovalNote("default", script.seq + 1, hash_id("x")), elsewhere]

    site.run(site.model.bridge_gap(["default"], missed))

    [topic] = site.get("topics")["topics"]
    assert (topic["headline"], topic["keywords"]) == ("Court case goes on", ["court"])
    assert [each["article_id"] for each in site.get("topics/T/articles")["articles"]] == ["y"]
    site.close()
    assert traces(tmp_path) == []


def test_the_disk_is_scrubbed_while_the_viewer_runs(make_site, script, tmp_path):
    site = make_site(viewer={"directory": tmp_path})
    for _ in in_a_closed_topic(script):
        site.take(script)
    assert traces(tmp_path) == ["xzvkj", "jkvzxwq", "蒼"]
    site.take(script)
    give_up = time.monotonic() + 60
    while traces(tmp_path) and time.monotonic() < give_up:
        time.sleep(0.1)
    assert traces(tmp_path) == []
    assert site.get("topics/T")["size"] == 1


def test_a_headline_from_before_the_first_event_read_goes_too(make_site, script, tmp_path):
    site = make_site(viewer={"directory": tmp_path})
    list(before_the_first_event_read(script))
    site.take(script)
    [topic] = site.get("topics")["topics"]
    assert (topic["headline"], topic["keywords"]) == ("Court case goes on", ["court"])
    site.close()
    assert traces(tmp_path) == []


def test_a_rebuild_shows_nothing_until_it_has_caught_up(site, script, monkeypatch):
    async def set_behind(behind):
        site.model.set_behind(0, behind)

    site.run(set_behind(True))
    for _ in in_a_closed_topic(script):
        site.take(script)
    with monkeypatch.context() as patch:
        patch.setattr(reading, "CATCH_UP_SECONDS", 0.01)
        for path in ("topics", "topics/T/articles", "events?after=start"):
            assert site.http.get(f"/api/{path}").status_code == 503
        assert site.get("status")["articles"] == 2
    site.run(site.model.take(script.drain(), {}))
    site.run(set_behind(False))
    assert site.get("topics/T")["headline"] == "Court case goes on"


def test_a_topic_with_nothing_left_is_not_listed(site, script):
    script.article("x", "T", TITLE, keywords=["Qwxzvkj"])
    script.close("T")
    script.remove("x", live=False)
    site.take(script)
    assert site.ids() == []
    topic = site.get("topics/T")
    assert (topic["state"], topic["headline"], topic["keywords"]) == ("emptied", "", [])


def test_another_topic_keeps_its_own_identical_headline(site, script):
    script.article("x", "T", "Markets close")
    script.article("y", "U", "Markets close")
    script.close("U")
    script.remove("x")
    site.take(script)
    assert site.get("topics/U")["headline"] == "Markets close"
