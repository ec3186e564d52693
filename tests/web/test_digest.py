"""The digest, alerts and the reader's language."""

import json
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from tdtstream.cli import app
from tdtstream.cli.commands.demo.body import SAMPLE
from tests.web.support import START, Script, Site

ATOM = "{http://www.w3.org/2005/Atom}"
MARKUP = "1. <b>[Bold](x)</b> *claims* &amp; `more`\n# of\x1b them"


def on(day, hour=12):
    return {"published_at": START + timedelta(days=day, hours=hour)}


@pytest.fixture(scope="module")
def news():
    """On the first day a quake breaks. On the second it ticks over, and a crash leads."""
    site, script = Site(), Script()
    for n in range(9):
        script.article(f"q{n}", "quake", "Earthquake strikes Kelvara", source=f"P{n}", **on(0, n))
    script.alert("q8", "Earthquake strikes Kelvara", 0.8)
    script.article("aid", "aid", "Convoy reaches Dunmarrow", parent="quake", **on(1))
    script.storyline("quake", "Kelvara earthquake")
    titles = (
        "Shares slide as trading opens",
        "Minister appeals for calm",
        "Shares slide further in heavy trading",
        "Shares slide 22% in record trading",
    )
    for n, title in enumerate(titles):
        script.article(f"c{n}", "crash", title, source=f"P{n % 3}", **on(1, n))
    script.article("copy", "crash", titles[0], duplicate_of="c0", source="Copier", **on(1, 9))
    script.article("ja", "crash", "株価が暴落", lang="ja", source="P0", **on(1, 1))
    script.alert("c3", titles[3], 0.6)
    for n in range(8):
        script.article(f"p{n}", "postings", "Crude postings raised", **on(1, n))
    script.article("c9", "crash", "Shares recover in heavy trading", **on(2))
    script.article("m", "markup", MARKUP, url="https://a.example/x_(y)", **on(3))
    script.article("n", "markup", f"{MARKUP[:3]}Other words", url="javascript:x()", **on(3, 1))
    site.take(script)
    yield site
    site.close()


def test_a_story_ranks_by_its_importance_in_the_period(news):
    first, second = (news.get("digest", day=day) for day in ("2025-03-01", "2025-03-02"))
    assert [(s["topic_id"], s["importance"]) for s in first["stories"]] == [("quake", 0.8)]
    assert [story["topic_id"] for story in second["stories"]] == ["crash", "aid", "postings"]
    assert (second["articles"], second["story_count"]) == (15, 3)
    assert news.get("digest", day="2025-03-02", limit=1)["stories"] == second["stories"][:1]


def test_a_story_is_told_as_it_stood_then(news):
    crash, aid, postings = news.get("digest", day="2025-03-02")["stories"]
    assert crash["headline"] == "Shares slide 22% in record trading"
    assert [each["article_id"] for each in crash["developments"]] == ["c1", "ja"]
    assert (crash["is_new"], crash["articles"], crash["sources"]) == (True, 6, 3)
    assert aid["storyline"] == {"parent_id": "quake", "name": "Kelvara earthquake"}
    assert (aid["is_new"], aid["earlier_articles"]) == (False, 9)
    assert postings["developments"] == []


def test_a_routine_sinks_and_one_event_takes_one_place(site, script):
    def burst(topic, importance, *titles):
        for n, title in enumerate(titles):
            script.article(f"{topic}{n}", topic, title, **on(1, n))
        script.alert(f"{topic}0", importance=importance)

    for n in range(20):
        script.article(
            f"old{n}", f"old{n}", f"Firm{n} files offering" if n % 2 else f"W{n}x", **on(0)
        )
    burst("files", 0.6, *(f"{firm} files offering" for firm in ("Acme", "Bolt", "Core", "Dyn")))
    burst("raid", 0.55, *(f"Navy raids {target}" for target in ("rig", "port", "base", "dock")))
    burst("fall", 0.5, *(f"Stocks {verb}" for verb in ("fall", "dive", "sink", "slump")))
    burst("halt", 0.4, *(f"{city} halts stocks" for city in ("Tokyo", "Paris", "Oslo", "Rome")))
    site.take(script)
    stories = site.get("digest", day="2025-03-02")["stories"]
    assert [story["articles"] for story in stories] == [8, 4, 4]
    assert [story["topic_id"] for story in stories[1:]] == ["raid", "files"]


def test_it_prefers_the_readers_language(news):
    asked = {"params": {"day": "2025-03-02"}, "headers": {"accept-language": "fr, ja-JP;q=0.8"}}
    assert news.http.get("/api/digest", **asked).json()["stories"][0]["headline"] == "株価が暴落"
    assert news.get("digest", day="2025-03-02", lang="ja")["stories"][0]["lead"]["lang"] == "ja"


def test_titles_stay_text_in_markdown_and_atom(news):
    def fetch(format_):
        return news.http.get("/api/digest", params={"format": format_}).raise_for_status()

    tokens = MarkdownIt().parse(fetch("markdown").text)
    parts = [part for token in tokens for part in token.children or ()]
    assert {part.type for part in parts} == {"text", "link_open", "link_close"}
    assert "1. <b>[Bold](x)</b> *claims* &amp; `more` # of them" in [p.content for p in parts]
    assert [p.attrs["href"] for p in parts if p.attrs] == ["https://a.example/x_%28y%29"]
    assert not any(token.type == "ordered_list_open" for token in tokens)

    [entry] = ElementTree.fromstring(fetch("atom").content).iter(f"{ATOM}entry")
    assert entry.findtext(f"{ATOM}title") == MARKUP.replace("\x1b", "\ufffd")
    assert "javascript" not in entry.findtext(f"{ATOM}content")


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ({"day": "2025-03-02", "since": "2025-03-01T00:00:00Z"}, "not both"),
        ({"since": "2025-03-02T00:00:00Z", "until": "2025-03-01T00:00:00Z"}, "later than"),
        ({"stream": "defualt"}, "no stream"),
        ({"format": "pdf"}, "format"),
    ],
)
def test_a_wrong_request_is_refused(news, query, named):
    assert named in news.http.get("/api/digest", params=query).json()["detail"]


def digest(*arguments):
    result = CliRunner().invoke(app, ["digest", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


def test_the_command_asks_a_viewer_or_reads_files(news):
    status, text = digest("--server", news.url, "--since", "2025-03-02", "--until", "2025-03-02")
    assert (status, text.splitlines()[0]) == (0, "# Top stories: 2 March 2025")
    assert "**Kelvara earthquake** · 1 new article" in text
    assert "no articles" in digest("--server", news.url, "--day", "1999-01-01")[1]
    status, text = digest("--day", "yesterday")
    assert (status, "not like 2025-03-16" in text) == (2, True)

    status, text = digest(SAMPLE, "--since", "2025-01-01", "--format", "json", "--limit", 3)
    stories = json.loads(text)["stories"]
    assert (status, len(stories)) == (0, 3)
    assert stories[0]["importance"] >= stories[2]["importance"] > 0


def test_an_alert_has_its_article_until_that_is_taken_down(site, script):
    script.article("a", "T", "IBM computer to ship early")
    script.article("b", "U", "Secretary dies")
    script.alert("b", "Secretary dies")
    script.merge("U", "T")
    site.take(script)
    [alert] = site.get("alerts")["alerts"]
    assert (alert["title"], alert["topic"]["topic_id"]) == ("Secretary dies", "T")
    assert site.get("alerts", min_importance=0.6)["count"] == 0
    script.remove("b")
    site.take(script)
    assert "Secretary" not in json.dumps([site.get("alerts"), site.get("topics/T")])


def test_a_topic_has_the_headline_of_the_readers_language(site, script):
    script.article("a", "T", "Shares crash")
    script.article("b", "T", "株価が暴落", lang="ja")
    site.take(script, script.record("T", headlines={"en": "Shares crash", "ja": "株価が暴落"}))

    def headline(accepted):
        page = site.http.get("/api/topics", headers={"accept-language": accepted}).json()
        return page["topics"][0]["headline"]

    assert [headline(each) for each in ("en;q=0.5, ja", "fr", "ja;q=0", "*;;")] == [
        "株価が暴落",
        *["Shares crash"] * 3,
    ]
    script.remove("b")
    site.take(script)
    assert headline("ja") == "Shares crash"
