"""Watches through the API, the command line and the dashboard."""

import json
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import httpx
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.detection import Detector
from tdtstream.errors import TdtstreamError
from tdtstream.records import events
from tdtstream.records.commands import Join, Move
from tests.web.support import EDIT_TOKEN, READ_TOKEN, TOKENS, bearer, story

SAMPLE = files("tdtstream") / "sample" / "news.jsonl"
ATOM = {"": "http://www.w3.org/2005/Atom"}
NAME = "Oil & gas / <b>100%"
NEWS = [
    *story("talks", "OPEC meets in Vienna", "Ministers arrive", "OPEC <i> & \x0b agrees on cuts"),
    *story("spill", "Oil tanker runs aground"),
    *story("prices", "Prices jump after OPEC deal"),
]


@pytest.fixture
def watched(site):
    assert site.post("watches", name=NAME, query="OPEC OR oil").json()["status"] == "done"
    site.send(NEWS)
    talks, prices = site.topic_of("talks0"), site.topic_of("prices0")
    site.run(
        site.process.submit(
            Join(id="join", stream="default", actor="a", topic_id=prices, parent_id=talks)
        )
    )
    site.run(site.model.settle())
    return site


def matches(site, watch=NAME, **query):
    return [each["article_id"] for each in site.get("matches", watch=watch, **query)["articles"]]


def watch(site, *arguments):
    result = CliRunner().invoke(
        app, ["watch", *map(str, arguments), "--server", site.url], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def told(site, watch):
    """The types and articles in a watch's event stream, up to its first removal."""
    said, query = [], {"watch": watch, "after": "start"}
    with httpx.stream("GET", f"{site.url}/api/events", params=query, trust_env=False) as reply:
        for line in reply.iter_lines():
            if line.startswith("data: "):
                event = json.loads(line.removeprefix("data: "))
                said.append((event["type"], event["article_id"]))
                if event["type"] == "article.removed":
                    break
    return said


def test_articles_are_grouped_by_storyline_and_topic_and_paged(watched):
    first = watched.get("matches/groups", watch=NAME, limit=1, articles=1)
    [group] = first["groups"]
    assert (group["count"], group["topic_count"], bool(group["storyline"])) == (3, 2, True)
    assert [(t["count"], [a["article_id"] for a in t["articles"]]) for t in group["topics"]] == [
        (2, ["talks2"]),
        (1, ["prices0"]),
    ]
    second = watched.get("matches/groups", watch=NAME, limit=1, cursor=first["next"])
    assert (second["groups"][0]["storyline"], second["next"]) == (None, None)
    assert matches(watched, topic_id=watched.topic_of("talks0")) == ["talks2", "talks0"]
    page = watched.get("matches", watch=NAME, limit=3)
    assert matches(watched, cursor=page["next"]) == ["talks0"]
    assert matches(watched, stream="other") == []


def test_matches_follow_edits_and_takedowns_and_narrow_the_topics(watched):
    watched.send(
        [NEWS[0] | {"title": "Cartel meets in Vienna"}, NEWS[1] | {"title": "Oil men come"}]
    )
    watched.post("articles/take-down", article_id="spill0")
    assert matches(watched) == ["talks2", "talks1", "prices0"]
    watched.post("watches", name="tanker", query="deal")
    watched.send(story("other", "A deal on fish"))
    assert watched.ids(watch="tanker") == [watched.topic_of("other0")]
    assert [(w["name"], w["articles"]) for w in watched.get("watches")["watches"]] == [
        (NAME, 3),
        ("tanker", 1),
    ]


def test_a_watch_that_was_a_keyword_follow_has_the_articles_of_its_topic(site):
    stored = (Path(__file__).parents[1] / "fixtures" / "detector-1.snapshot").read_bytes()
    detector = Detector.restore(stored, site.settings.detector)
    followed = detector.watches()["Ferries"].former_topic
    site.process.start(detector)
    site.send([*story("old", "Harbour dues rise"), *story("new", "Ferries now sail by night")])
    move = Move(id="move", stream="default", actor="a", article_id="old0", topic_id=followed)
    site.run(site.process.submit(move))
    site.run(site.model.settle())
    assert matches(site, "Ferries") == ["new0", "old0"]


def test_names_that_go_on_in_a_further_event_are_added(site, script):
    site.post("watches", watches=[{"name": name, "query": "x"} for name in "ab"])
    script.stream = "scripted"
    script.article("x", "T", "Title")
    for name in "ab":
        fields = {"watches": [name], "continued": name == "b"}
        script.emit(events.ArticleMatched, article_id="x", topic_id="T", **fields)
        site.take(script)
    assert matches(site, "a") == matches(site, "b") == ["x"]


def test_the_feed_has_an_entry_for_each_topic_which_is_new_when_it_gains_a_match(watched):
    def entries():
        reply = watched.http.get("/api/matches/feed.atom", params={"watch": NAME})
        assert reply.headers["content-type"].startswith("application/atom+xml")
        feed = ElementTree.fromstring(reply.content)
        assert feed.findtext("title", namespaces=ATOM) == NAME
        return feed.findall("entry", ATOM)

    def ids():
        return {entry.findtext("id", namespaces=ATOM) for entry in entries()}

    talks, prices, spill = entries()
    content = talks.findtext("content", namespaces=ATOM)
    assert '<a href="https://news.example/talks/0">OPEC meets in Vienna</a>' in content
    assert "Ministers" not in content
    assert talks.find("category", ATOM).attrib == prices.find("category", ATOM).attrib
    assert spill.find("category", ATOM) is None
    before = ids()
    watched.send(story("spill", "Oil tanker runs aground", "Oil reaches the shore")[1:])
    assert len(ids() - before) == 1


def test_a_feed_reader_gives_the_token_as_a_password_which_opens_only_feeds(make_site):
    site = make_site(http=TOKENS)
    body = {"name": "a", "query": "oil"}
    assert site.http.post("/api/watches", json=body, headers=bearer(EDIT_TOKEN)).is_success
    for feed in ("/api/matches/feed.atom?watch=a", "/api/digest?watch=a&format=atom"):
        assert site.http.get(feed).headers["www-authenticate"].startswith("Basic")
        assert site.http.get(feed, auth=("any", READ_TOKEN)).is_success
        assert site.http.get(feed, auth=("any", "wrong")).status_code == 401
    assert site.http.get("/api/digest", auth=("any", READ_TOKEN)).status_code == 401
    assert site.http.get("/api/watches", auth=("any", READ_TOKEN)).status_code == 401
    assert site.http.delete("/api/watches/a.atom", auth=("any", EDIT_TOKEN)).status_code == 401
    assert site.http.delete("/api/watches/a", headers=bearer(READ_TOKEN)).status_code == 403
    assert site.http.delete("/api/watches/a", headers=bearer(EDIT_TOKEN)).is_success


def test_a_watch_has_the_alerts_of_its_own_articles_only(site):
    site.post("watches", name="bank", query="Corrandel")
    site.send([json.loads(line) for line in SAMPLE.read_bytes().splitlines()])
    command = ["topics", "alerts", "--server", site.url, "--watch"]
    printed = CliRunner().invoke(app, [*command, "bank"]).stdout.splitlines()
    alerts = [json.loads(line) for line in reversed(printed)]
    assert {alert["topic"]["topic_id"] for alert in alerts} == {site.topic_of("nc-0313-1036")}
    assert site.get("alerts")["count"] > len(alerts)
    assert "there is no watch" in str(CliRunner().invoke(app, [*command, "bnak"]).exception)

    site.post("articles/take-down", article_id="hk-0303-0710")
    streamed = [event for event in told(site, "bank") if event[0] == "topic.trending"]
    assert streamed == [("topic.trending", alert["article_id"]) for alert in alerts]


def test_the_event_stream_of_a_watch_has_its_articles_outcomes_and_matches(watched):
    watched.post("articles/take-down", article_id="spill0")
    said = told(watched, NAME)
    assert said[:4] == [
        ("topic.new", "talks0"),
        ("article.matched", "talks0"),
        ("topic.tracked", "talks2"),
        ("article.matched", "talks2"),
    ]
    assert len(said) == 9


@pytest.mark.parametrize("route", ["events", "digest", "alerts", "topics", "storylines"])
def test_a_mistyped_watch_is_refused(watched, route):
    answer = watched.http.get(f"/api/{route}?watch=none")
    assert (answer.status_code, answer.json()["detail"]) == (404, "there is no watch 'none'")


def test_a_feed_for_publishing_has_no_link_to_the_dashboard(watched):
    address = "/api/digest?format=atom"
    assert "#/topics/" in watched.http.get(address).text
    assert "#/" not in watched.http.get(f"{address}&dashboard_links=false").text


def test_a_digest_can_be_limited_to_a_watch(watched):
    watched.post("watches", name="fish", query="fish")
    watched.send(story("fish", "Fish quotas are cut", "Fleet protests at fish quotas"))
    digest = watched.http.get("/api/digest", params={"watch": "fish"}).raise_for_status().text
    assert "quotas" in digest
    assert "OPEC" not in digest
    assert "OPEC" in watched.http.get("/api/digest").text


def test_mistakes_are_explained(watched):
    def refusal(path, **body):
        reply = watched.post(path, **body)
        return reply.status_code, reply.json()["detail"]

    assert refusal("watches", name="a", query='oil "gas') == (
        422,
        "watch 'a': this quote is never closed, at character 5: oil ▸\"gas",
    )
    assert refusal("watches", name="a") == (422, "give a name and a query, or a list of watches")
    assert refusal("watches", name=NAME, query="gas", replace=False)[0] == 409
    assert refusal("watches/remove", name="a") == (404, "there is no watch 'a'")
    assert refusal("watches", name="a", query="x" * 1_000_000)[0] == 413
    retried = {"name": NAME, "command_id": "0123456789"}
    assert [watched.post("watches/remove", **retried).status_code for _ in range(2)] == [200, 200]


def test_the_command_line_adds_lists_loads_and_removes(site, tmp_path):
    assert watch(site, "add", NAME, "oil")[0]["queries"] == {NAME: "oil"}
    file = tmp_path / "watches.csv"
    rows = "".join(f"w{number},word{number}\r\n" for number in range(6000))
    file.write_text(f"Name,Query\r\n{rows}", "utf-16", newline="")
    watch(site, "load", file)
    assert len({each["name"] for each in watch(site, "list")}) == 6001
    assert watch(site, "remove", "w1")[0]["watches"] == ["w1"]

    file = tmp_path / "kept.jsonl"
    file.write_text("".join(f"{json.dumps(each)}\n" for each in watch(site, "list", "gas")))
    watch(site, "load", file, "--replace")
    assert [each["name"] for each in watch(site, "list")] == [NAME]
    with pytest.raises(TdtstreamError, match="there is no watch 'w1'"):
        watch(site, "remove", "w1")


def test_the_dashboard_adds_shows_changes_and_removes_a_watch(site, page):
    def press(name, within=page):
        within.get_by_role("button", name=name, exact=True).click()

    dialog = page.get_by_role("dialog")
    page.goto(site.url)
    page.get_by_role("link", name="Watches").click()
    press("Add a watch…")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("Query").fill("OPEC OR")
    press("Add", dialog)
    expect(dialog).to_contain_text("a word or a phrase is missing, at character 8")
    page.get_by_label("Query").fill("OPEC")
    press("Add", dialog)
    page.get_by_role("link", name=NAME).click()
    site.send(NEWS)
    expect(page.locator("h1")).to_have_text(NAME)
    expect(page.locator(".matched .title")).to_have_count(3)
    expect(page.locator("main")).to_contain_text("2 of 3 articles")

    press("Change…")
    page.get_by_label("Query").fill("OPEC OR oil")
    press("Change", dialog)
    expect(page.locator(".query")).to_have_text("OPEC OR oil")
    assert site.post("dry-run", title="Oil prices fall").json()["watches"] == [NAME]
    page.get_by_role("link", name="Dry run").click()
    page.get_by_label("Title").fill("Oil prices fall")
    press("Try it")
    page.get_by_role("region", name="Watches").get_by_role("link", name=NAME).click()
    press("Remove…")
    press("Remove", dialog)
    expect(page.locator("main")).to_contain_text("No watches yet")


def test_a_watch_added_before_any_article_leaves_no_stream_behind(site):
    site.post("watches", name=NAME, query="OPEC").raise_for_status()
    site.send(story("talks", "OPEC meets in Vienna", stream="wire"))
    assert [stream["name"] for stream in site.get("filters")["streams"]] == ["wire"]
    follow = site.post("topics", name="Strike", examples=[{"title": "Drivers vote to strike"}])
    assert {event["stream"] for event in follow.json()["events"]} == {"wire"}
