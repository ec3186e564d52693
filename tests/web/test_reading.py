"""Lists, search, topics, the timeline and the hierarchy, over HTTP."""

import json
import random
import re
from collections import Counter
from datetime import timedelta

import pytest

from tdtstream.records import events
from tests.web.support import START, Script, Site, story


@pytest.fixture(scope="module")
def news():
    site, script, other = Site(), Script(), Script("other")
    script.article("q1", "quake", "Earthquake strikes Kelvara", ["quake", "epicentre"])
    script.tag("q1", disaster=1.0)
    script.article("q2", "quake", "Rescuers reach Dunmarrow café", ["Kelvara"], source="Post")
    script.tag("q2", disaster=0.5, health=0.5)
    script.article("q3", "quake", "Quake hits Kelvara", duplicate_of="q1")
    script.alert("q2")
    script.article("i1", "inquiry", "Inquiry into earthquakes opens", parent="quake")
    script.close("inquiry")
    script.article("j1", "boj", "日銀が利上げを決めた", lang="ja")
    script.article("j2", "jet", "Ｆ－３５が東京都に飛来、ｶﾒﾗも", lang="ja")
    other.article("q1", "cup", "Harrowgill win the cup")
    site.take(script)
    site.take(other)
    yield site
    site.close()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["jet", "boj", "inquiry", "quake", "cup"]),
        ({"sort": "largest", "limit": 1}, ["quake"]),
        ({"sort": "trending"}, ["quake"]),
        ({"state": "closed"}, ["inquiry"]),
        ({"stream": "other"}, ["cup"]),
        ({"tag": "health"}, ["quake"]),
        ({"tag": "sport"}, []),
        ({"parent_id": "quake"}, ["inquiry", "quake"]),
        ({"q": "EARTHQUAKE"}, ["inquiry", "quake"]),
        ({"q": "earthquake", "state": "live"}, ["quake"]),
        ({"q": "earthquake", "sort": "largest"}, ["quake", "inquiry"]),
        ({"q": "epicentre"}, ["quake"]),
        ({"q": "cafe rescuers"}, ["quake"]),
        ({"q": "Dunmar"}, ["quake"]),
        ({"q": "earthquake cup"}, []),
        ({"q": "cup - harrowg"}, ["cup"]),
        ({"since": "2025-03-01T00:07:00Z"}, ["jet", "boj", "inquiry"]),
        ({"until": "2025-03-01T00:01:00Z"}, ["quake", "cup"]),
        ({"since": "2025-03-01T00:03:00Z", "until": "2025-03-01T00:03:00Z"}, ["quake"]),
        ({"since": "2025-03-01T00:02:00Z", "until": "2025-03-01T00:02:30Z"}, []),
        ({"since": "2025-03-01T00:04:00Z", "until": "2025-03-01T00:02:00Z"}, []),
        ({"q": "日銀"}, ["boj"]),
        ({"q": "利上げ　日銀"}, ["boj"]),
        ({"q": "銀"}, ["boj"]),
        ({"q": "来"}, ["jet"]),
        ({"q": "日銀上げ"}, []),
        ({"q": "f-35 カメラ"}, ["jet"]),
        ({"q": "cup -"}, ["cup"]),
        ({"q": "cup OR earthquake"}, []),
        *(({"q": odd}, []) for odd in ('"', '"""', "*", "NEAR(", "words:", "%", "\0", "'--", "。")),
    ],
)
def test_lists_and_searches(news, query, expected):
    assert news.ids(**query) == expected
    if "limit" not in query:
        assert news.get("topic-count", **query) == {"count": len(expected), "exact": True}


@pytest.mark.parametrize("word", ["election", "Presidential", "companies", "running", "nationally"])
def test_a_word_finds_its_topics_at_every_key_that_is_typed(site, script, word):
    script.article("a", "whole", f"Vote on {word} rules")
    script.article("b", "misprint", f"Vote on {word[:-1]}")
    script.article("c", "other", "Vote on pre-elected runners")
    site.take(script)
    for length in range(5, len(word) + 1):
        assert "whole" in site.ids(q=f"vote {word[:length]}"), word[:length]


def test_a_whole_word_is_not_completed(site, script):
    script.article("a", "cart", "Cart overturns")
    script.article("b", "cartel", "Car cartel fined")
    site.take(script)
    assert site.ids(q="cart") == ["cart"]


@pytest.mark.parametrize("word", ["everywhere", "small"])
def test_a_common_word_lists_the_largest_topics_in_order(site, script, word):
    dice = random.Random(0)
    for n in range(2400):
        topic = dice.randrange(dice.choice((20, 150)))
        title = f"Everywhere {'small' * (topic >= 20)}" if topic % 3 else "Nothing"
        script.article(f"a{n}", f"t{topic}", title)
    # A topic's only match may come from before its own time, or from after its last article.
    script.article("late", "t1", "Everywhere small")
    script.move("late", "t3")
    script.move(next(a for a, home in script.homes.items() if home == "t22"), "t6")
    site.take(script)
    holders = set(site.ids(q=word, limit=500))
    assert {"t3", "t6"} < holders
    expected = [topic for topic in site.ids(sort="largest", limit=500) if topic in holders]
    found, page = [], {"next": "9999_0"}
    while len(found) < 24:
        page = site.get("topics", q=word, sort="largest", limit=1, cursor=page["next"])
        found += [topic["topic_id"] for topic in page["topics"]]
    assert found == expected[:24]


def test_a_tag_given_by_hand_finds_its_topic_and_a_mistyped_one_goes(site):
    site.send(story("ferry", *(f"Ferry fire, day {n}" for n in range(9))))
    for tag in ("maritme", "maritime"):
        site.post("articles/retag", article_id="ferry4", tags=[tag])
    assert site.ids(tag="maritime") == [site.topic_of("ferry4")]
    assert site.ids(tag="maritme") == []
    assert site.get("filters")["tags"] == ["maritime"]


def test_a_merged_topic_has_one_first_story(site, script):
    script.article("early", "T", "Storm nears")
    script.article("late", "U", "Storm lands")
    script.merge("T", "U")
    site.take(script)
    articles = site.get("topics/U/articles", order="oldest")["articles"]
    assert [article["joined"] for article in articles] == ["first_story", "merge"]


def test_a_topics_cut_lists_have_counts_and_can_be_had_whole(site, script):
    script.article("a", "T", "Storm nears")
    for n in range(110):
        script.article(f"r{n}", "T", "Storm nears", duplicate_of="a", source=f"Paper {n}")
        script.tag(f"r{n}", **{f"tag {n}": 1.0})
        script.alert("a")
        script.article(f"k{n}", f"kin{n}", "Relief", parent="T")
        script.article(f"m{n}", f"kin{n}", "Roundup", shares=[events.TopicShare("T", 0.5)])
    site.take(script)
    cut, whole = site.get("topics/T"), site.get("topics/T", whole=True)
    counts = {
        "top_sources": "sources",
        "tag_shares": "tag_count",
        "milestones": "milestone_count",
        "mentions": "mention_count",
    }
    for name, count in counts.items():
        assert len(cut[name]) < cut[count] == len(whole[name]), name
    assert cut["related_count"] == 110
    [article] = site.get("topics/T/articles", whole=True)["articles"]
    assert len(article["reprints"]) == article["reprint_count"] == 110


def test_a_topic_has_its_sources_tags_relatives_and_history(news):
    topic = news.get("topics/quake")
    assert (topic["headline"], topic["size"]) == ("Earthquake strikes Kelvara", 3)
    assert topic["top_sources"] == [
        {"source": "Wire", "articles": 2},
        {"source": "Post", "articles": 1},
    ]
    assert topic["tag_shares"] == [
        {"tag": "disaster", "share": 0.75},
        {"tag": "health", "share": 0.25},
    ]
    assert [each["topic_id"] for each in topic["related"]] == ["inquiry"]
    assert [(m["kind"], m["at"]) for m in topic["milestones"]] == [
        ("trending", "2025-03-01T00:06:00Z")
    ]


def test_reprints_fold_under_their_original(news):
    first, second = news.get("topics/quake/articles", order="oldest")["articles"]
    assert (first["joined"], first["reprint_count"]) == ("first_story", 1)
    assert first["reprints"][0]["article_id"] == "q3"
    assert (second["joined"], second["shared_words"]) == ("tracked", ["Kelvara"])


def test_the_timeline_counts_only_its_own_time(news):
    timeline = news.get("timeline", stream="default", hours=0.1, until="2025-03-01T00:08:00Z")
    assert timeline["since"] == "2025-03-01T00:02:00Z"
    lanes = {lane["topic"]["topic_id"]: sum(lane["counts"]) for lane in timeline["lanes"]}
    assert lanes == {"quake": 2, "inquiry": 1}


def test_the_timeline_has_the_busiest_topics_of_any_time(site, script):
    dice, arrivals = random.Random(0), []
    for minute in range(1, 1501):
        # Long stories that tick over are larger than the brief ones that lead each hour.
        topic = dice.choice((f"long{dice.randrange(12)}", f"brief{minute // 30}"))
        script.article(f"a{minute}", topic, "A story")
        arrivals.append(topic)
    site.take(script)
    for end in range(61, 1501, 97):
        until = START + timedelta(minutes=end)
        counts = Counter(arrivals[end - 61 : end])
        lanes = site.get("timeline", hours=1, until=until.isoformat(), limit=4)["lanes"]
        assert [sum(lane["counts"]) for lane in lanes] == [n for _, n in counts.most_common(4)]
        period = {"since": (until - timedelta(hours=1)).isoformat(), "until": until.isoformat()}
        assert set(site.ids(**period)) == counts.keys()


def test_only_parents_of_several_topics_are_listed(news):
    [family] = news.get("parents")["parents"]
    assert (family["parent_id"], family["topic_count"], family["size"]) == ("quake", 2, 4)


@pytest.mark.parametrize(
    "query", [{}, {"sort": "newest"}, {"sort": "largest"}, {"q": "story"}, {"tag": "news"}]
)
def test_paging_gives_each_topic_once_while_others_arrive(site, script, query):
    for n in range(40):
        script.article(f"a{n}", f"t{n % 23}", "A story")
        script.tag(f"a{n}", news=1.0)
    site.take(script)
    page = site.get("topics", limit=5, **query)
    seen = [topic["topic_id"] for topic in page["topics"]]
    script.article("late", "late", "A late story")
    site.take(script)
    while page["next"]:
        page = site.get("topics", limit=5, cursor=page["next"], **query)
        seen += [topic["topic_id"] for topic in page["topics"]]
    assert sorted(set(seen) - {"late"}) == sorted(f"t{n}" for n in range(23))
    assert len(seen) == len(set(seen))


def test_articles_are_paged(site, script):
    for n in range(5):
        script.article(f"a{n}", "T", "A story")
    site.take(script)
    first = site.get("topics/T/articles", limit=3)
    rest = site.get("topics/T/articles", cursor=first["next"])
    ids = [article["article_id"] for article in first["articles"] + rest["articles"]]
    assert (ids, rest["next"]) == (["a4", "a3", "a2", "a1", "a0"], None)


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("topics/nope", 404, "nope"),
        ("topics/nope/articles", 404, "nope"),
        ("topics?limit=0", 422, "limit"),
        ("topics?sort=best", 422, "sort"),
        ("topics?cursor=99999999999999999999_1", 422, "cursor"),
        ("topics?taag=sport", 422, "taag"),
        ("timeline?hours=nan", 422, "hours"),
        ("timeline?until=0001-01-01T00:00:00Z", 422, "until"),
        ("articles", 422, "article_id or url"),
        ("events?after=yesterday", 422, "after"),
    ],
)
def test_a_bad_request_gets_one_line(news, path, status, named):
    reply = news.http.get(f"/api/{path}")
    assert reply.status_code == status
    assert named in reply.json()["detail"]


def test_no_answer_gives_a_date_that_the_stream_has_not_seen(site):
    site.send([{"id": "a", "title": "Ferry catches fire"}])
    topic = f"topics/{site.topic_of('a')}"
    site.post(f"{topic}/close")
    for path in ("topics", topic, f"{topic}/articles", "timeline", "filters", "status"):
        assert not re.search("19(69|70)-", json.dumps(site.get(path))), path
    assert site.get(topic)["first_at"] is None


@pytest.mark.parametrize("way", ["tracked", "moved", "merged"])
def test_a_topic_with_undated_articles_begins_at_its_first_date(site, script, way):
    script.dated = False
    script.article("undated", "T", "Ferry catches fire")
    site.take(script)
    script.dated = True
    script.article("dated", "T" if way == "tracked" else "U", "Crew rescued")
    if way == "moved":
        script.move("dated", "T")
    elif way == "merged":
        script.merge("T", "U")
    site.take(script)
    topic = site.get("topics/T")
    assert topic["first_at"] == topic["last_at"] == "2025-03-01T00:02:00Z"


def test_an_empty_viewer_answers_everything(site):
    assert site.get("topics", q="ferry") == {"topics": [], "next": None}
    assert site.get("timeline")["lanes"] == site.get("parents")["parents"] == []
    assert site.get("filters") == {"streams": [], "tags": []}
    assert site.get("status")["articles"] == 0


def test_the_schema_describes_every_operation(news):
    schema = news.get("openapi.json")
    assert {"/api/topics", "/api/events", "/api/dry-run"} <= schema["paths"].keys()
    assert all(op["description"] for path in schema["paths"].values() for op in path.values())
    fields = schema["components"]["schemas"]["Topic"]["properties"]
    assert fields.keys() == news.get("topics")["topics"][0].keys()
    assert {"z", "chosen"} < schema["components"]["schemas"]["Candidate"]["properties"].keys()
