"""Commands and dry runs, through a real detector."""

import pytest

from tdtstream.web.api import dispatch
from tdtstream.web.standalone import Standalone
from tests.web.support import EDIT_TOKEN, READ_TOKEN, TOKENS, Backlogged, bearer, sample, story

FERRY = story("ferry", "Ferry catches fire", "Crew rescued at Skerrow", "Hull towed to harbour")
VOTE = story("vote", "Parliament backs rent cap", "Landlords vow to appeal")


@pytest.fixture
def site(site):
    site.send(FERRY + VOTE)
    return site


def caused(reply):
    assert reply.status_code == 200, reply.text
    return [event["type"] for event in reply.json()["events"]]


def test_a_move_answers_with_its_events_and_shows_at_once(site):
    vote = site.topic_of("vote0")
    reply = site.post("articles/move", article_id="ferry2", topic_id=vote, actor="Mina")
    assert "article.reassigned" in caused(reply)
    assert {event["actor"] for event in reply.json()["events"]} == {"Mina"}
    [moved] = site.get("articles", article_id="ferry2")["articles"]
    assert (moved["topic_id"], moved["joined"], moved["actor"]) == (vote, "command", "Mina")
    assert site.get(f"topics/{site.topic_of('ferry0')}")["size"] == 2
    assert site.get(f"commands/{reply.json()['command_ids'][0]}") == reply.json()


def test_split_rename_merge_and_close(site):
    ferry = site.topic_of("ferry0")
    assert "topic.split" in caused(site.post(f"topics/{ferry}/split", article_ids=["ferry1"]))
    part = site.topic_of("ferry1")
    caused(site.post(f"topics/{part}/rename", headline="The salvage"))
    assert site.ids(q="salvage") == [part] != [ferry]
    caused(site.post(f"topics/{part}/merge", into=ferry))
    assert (site.get(f"topics/{part}")["topic_id"], site.topic_of("ferry1")) == (ferry, ferry)
    caused(site.post(f"topics/{ferry}/close", actor="Mina"))
    topic = site.get(f"topics/{ferry}")
    assert (topic["state"], topic["size"]) == ("closed", 3)
    history = [(m["kind"], m["actor"], m["articles"], m["title"]) for m in topic["milestones"]]
    assert history[-3:] == [
        ("split_off", "api", 1, "Crew rescued at Skerrow"),
        ("absorbed", "api", 1, "Crew rescued at Skerrow"),
        ("closed", "Mina", None, None),
    ]


def test_a_followed_topic_gathers_later_articles(site):
    reply = site.post("topics", name="Rail strike", examples=[{"title": "Unions call rail strike"}])
    assert caused(reply) == ["topic.followed"]
    site.send([{"id": "r", "title": "Unions call rail strike for Monday"}])
    assert site.ids(followed=True) == [site.topic_of("r")]


def test_a_refusal_says_why(site):
    ferry = site.topic_of("ferry0")
    caused(site.post(f"topics/{ferry}/close"))
    reply = site.post(f"topics/{ferry}/rename", headline="Too late")
    assert (reply.status_code, reply.json()["status"]) == (409, "rejected")
    assert ferry in reply.json()["detail"]
    assert site.post("topics/nope/close").status_code == 404
    assert site.post("articles/retag", article_id="nope", tags=[]).status_code == 404
    assert site.post("topics", name="Nothing").json()["detail"] == "give an example article"
    assert "add a watch" in site.post("topics", name="Rail", keywords=["rail"]).json()["detail"]
    reply = site.post(f"topics/{ferry}/rename", headline="a\x1b[2J")
    assert (
        reply.json()["detail"] == "headline: must be one line, with no tabs or control characters"
    )


def test_a_command_that_is_retried_under_its_id_is_carried_out_once(site):
    path, body = f"topics/{site.topic_of('ferry0')}/split", {"article_ids": ["ferry2"]}
    first, again = (site.post(path, **body, command_id="split-0001") for _ in range(2))
    assert caused(again) == caused(first)
    assert first.json()["command_ids"] == ["split-0001"]


def test_a_command_that_is_still_queued_is_pending(make_site, monkeypatch):
    monkeypatch.setattr(dispatch, "WAIT_SECONDS", 0.05)
    site = make_site(process=Backlogged)
    for _ in range(2):
        reply = site.post("articles/take-down", article_id="x", command_id="take-down-x")
        assert (reply.status_code, reply.json()["status"]) == (202, "pending")
    assert len(site.process.queued) == 1
    site.run(site.process.release())
    site.run(site.model.settle())
    assert site.get(f"commands/{reply.json()['command_ids'][0]}")["status"] == "done"


def test_a_takedown_by_url_reaches_articles_that_the_detector_has_forgotten(make_site):
    site = make_site(detector={"max_articles": 2})
    site.send([*FERRY, *(article | {"stream": "other"} for article in FERRY[:1])])
    site.post(f"topics/{site.topic_of('ferry1')}/close")
    site.send(VOTE)
    reply = site.post("articles/take-down", url=FERRY[0]["url"])
    assert caused(reply).count("article.removed") == 2
    site.send(FERRY[:1])
    assert site.get("articles", article_id="ferry0")["articles"] == []
    assert site.ids(q="catches fire") == []


def test_an_id_in_several_streams_needs_its_stream(site):
    site.send([FERRY[0] | {"stream": "other"}])
    assert site.post("articles/take-down", article_id="ferry0").status_code == 409
    caused(site.post("articles/retag", article_id="ferry0", stream="other", tags=["sea"]))
    assert site.get("corrections") == [
        {"stream": "other", "article_id": "ferry0", "tags": ["sea"], "actor": "api"}
    ]
    caused(site.post("articles/take-down", article_id="ferry0", stream="other"))
    assert site.get("corrections") == []


def test_a_retag_takes_the_spelling_that_is_in_use(site):
    site.post("articles/retag", article_id="ferry0", tags=["Sea"])
    site.post("articles/retag", article_id="ferry1", tags=["ＳＥＡ", "sea", "Fire"])
    assert [each["tags"] for each in site.get("corrections")] == [["Sea"], ["Sea", "Fire"]]


def test_a_dry_run_explains_and_changes_nothing(make_site, sample_tagger):
    site = make_site(tagger={"model": sample_tagger})
    articles = sample()[:80]
    site.send(articles)
    before = site.get("status")["events"]
    quake = next(a for a in articles if "earthquake" in a["title"])
    answer = site.post("dry-run", **quake).json()
    [chosen] = [candidate for candidate in answer["candidates"] if candidate["chosen"]]
    assert chosen["topic_id"] == site.topic_of(quake["id"])
    assert chosen["z"] > 3
    assert chosen["shared_words"]
    assert answer["tags"][0]["tag"] in quake["tags"]
    assert site.post("dry-run", title="of the").json()["words"] == 0
    assert site.post("dry-run", text="ox " * 100_000).status_code == 422
    assert site.get("status")["events"] == before


class HoldsNoStream(Standalone):
    async def explain(self, article):
        return None


def test_a_viewer_forwards_a_dry_run_to_the_detector_that_holds_the_stream(make_site):
    idle = make_site(process=HoldsNoStream, with_viewer=False, http=TOKENS)
    owner = make_site(with_viewer=False, http=TOKENS)
    owner.send(FERRY)
    detectors = {"detectors": [idle.url, owner.url]}
    viewer = make_site(process=HoldsNoStream, http=TOKENS, viewer=detectors)
    viewer.http.headers.update(bearer(EDIT_TOKEN))
    answer = viewer.post("dry-run", title="Ferry fire at Skerrow").json()
    assert answer["candidates"][0]["size"] == 3

    reply = make_site(process=HoldsNoStream, viewer=detectors).post("dry-run", title="Ferry")
    assert reply.status_code == 503
    assert "status 401" in reply.json()["detail"]
    idle.http.headers.update(bearer(READ_TOKEN))
    assert "viewer.detectors" in idle.post("dry-run", title="Ferry").json()["detail"]


def undo(site, reply):
    return site.post(f"commands/{reply.json()['command_ids'][0]}/undo", actor="Noor")


def picture(site):
    """All that a correction may change."""
    return {
        topic["topic_id"]: (
            [topic[name] for name in ("headline", "size", "state", "first_at", "last_at")],
            [(a["article_id"], a["tags"]) for a in site.get(f"{path}/articles")["articles"]],
        )
        for topic in site.get("topics")["topics"]
        for path in [f"topics/{topic['topic_id']}"]
    }, site.get("corrections")


def test_each_correction_is_undone(site):
    ferry, vote = site.topic_of("ferry0"), site.topic_of("vote0")
    site.post(f"topics/{ferry}/rename", headline="The fire")
    site.post(f"topics/{vote}/rename", headline="The vote")
    site.post("articles/retag", article_id="vote0", tags=["housing"])
    before = picture(site)
    for path, body in (
        (f"topics/{ferry}/split", {"article_ids": ["ferry2"]}),
        (f"topics/{ferry}/rename", {"headline": "Other"}),
        (f"topics/{ferry}/close", {}),
        ("articles/move", {"article_id": "ferry0", "topic_id": vote}),
        ("articles/retag", {"article_id": "vote0", "tags": ["law"]}),
        ("articles/retag", {"article_id": "vote1", "tags": ["law"]}),
    ):
        reply = site.post(path, **body)
        assert reply.json()["can_undo"]
        assert picture(site) != before
        assert caused(undo(site, reply))[0] == "command.undone"
        assert picture(site) == before, path
    again, latest = undo(site, reply), site.get("commands", limit=2)["commands"]
    assert again.status_code == 409
    assert [(c["kind"], c["undone_by"]) for c in latest] == [("undo", None), ("retag", "Noor")]


def test_an_undone_merge_gives_back_articles_name_and_address(site):
    ferry = site.topic_of("ferry0")
    site.post(f"topics/{ferry}/split", article_ids=["ferry1", "ferry2"])
    part, vote = site.topic_of("ferry1"), site.topic_of("vote0")
    site.post(f"topics/{part}/rename", headline="The salvage")
    before = picture(site)
    merge = site.post(f"topics/{part}/merge", into=vote, actor="Mina")
    [entry] = [m for m in site.get(f"topics/{part}")["milestones"] if m["kind"] == "absorbed"]
    assert (entry["other_id"], entry["articles"], entry["actor"]) == (part, 2, "Mina")
    assert site.http.post(f"/api/commands/{entry['command_id']}/undo").status_code == 200
    assert picture(site) == before
    assert site.get(f"topics/{part}")["headline"] == "The salvage"
    assert not site.get(f"commands/{merge.json()['command_ids'][0]}")["can_undo"]


def test_a_takedown_holds_in_all_streams_until_it_is_undone(site):
    site.send([FERRY[0] | {"stream": "other", "id": "copy"}])
    reply = site.post("articles/take-down", url="http://www.news.example/ferry/0/?utm_source=x")
    removed = [(each["stream"], each["article_id"]) for each in reply.json()["removed"]]
    assert sorted(removed) == [("default", "ferry0"), ("other", "copy")]
    again = [FERRY[0] | {"stream": stream} for stream in ("default", "other", "later")]
    site.send(again)
    assert site.get("articles", url=FERRY[0]["url"])["articles"] == []
    caused(undo(site, reply))
    site.send(again)
    assert len(site.get("articles", url=FERRY[0]["url"])["articles"]) == 3


def test_a_takedown_says_what_it_removed_and_what_is_left(site):
    original = max(sample(), key=lambda article: len(article["text"]))
    site.send([original, original | {"id": "copy", "url": "https://b.example/1", "source": "B"}])
    topic, name = site.topic_of("copy"), original["title"][:-5]
    site.post(f"topics/{topic}/rename", headline=name)
    [removal] = site.post("articles/take-down", article_id=original["id"]).json()["removed"]
    assert removal == {
        "stream": "default",
        "article_id": original["id"],
        "reprints": [{"article_id": "copy", "source": "B", "url": "https://b.example/1"}],
        "quoted_by": [{"kind": "topic", "id": topic, "name": name}],
    }
    for nothing in ({"article_id": "nope"}, {"url": "https://nope.example/1"}):
        outcome = site.post("articles/take-down", **nothing).json()
        assert (outcome["status"], outcome["removed"]) == ("done", [])


def test_an_address_that_other_stories_share_is_not_banned(site):
    home = {"url": "https://home.example/"}
    site.send([story("a", "Dam opens")[0] | home, story("b", "Zoo shuts")[0] | home])
    [removal] = site.post("articles/take-down", article_id="a0").json()["removed"]
    assert removal["article_id"] == "a0"
    assert site.topic_of("b0")


def test_a_mistyped_stream_is_an_error(site):
    follow = {"name": "Strike", "examples": [{"title": "Drivers vote for a rail strike"}]}
    for path, body in (("articles/take-down", {"url": FERRY[0]["url"]}), ("topics", follow)):
        reply = site.post(path, **body, stream="defualt")
        assert reply.json()["detail"] == "there is no stream 'defualt': did you mean 'default'?"
    assert [stream["name"] for stream in site.get("filters")["streams"]] == ["default"]
    caused(site.post("topics", **follow, stream="rail", new_stream=True))


def test_storylines_are_begun_renamed_merged_and_left(site):
    site.send(story("dam", "Dam opens") + story("zoo", "Zoo shuts"))
    ferry, vote, dam, zoo = (site.topic_of(f"{name}0") for name in ("ferry", "vote", "dam", "zoo"))
    caused(site.post(f"topics/{vote}/join", parent_id=ferry))
    caused(site.post(f"topics/{zoo}/join", parent_id=dam))
    first, second = (site.get(f"topics/{topic}")["parent_id"] for topic in (vote, zoo))
    caused(site.post(f"storylines/{first}/rename", name="A busy week"))
    caused(site.post(f"storylines/{second}/merge", into=first))
    caused(site.post(f"topics/{vote}/leave"))

    told = site.get(f"storylines/{second}", limit=2)
    assert (told["parent_id"], told["name"], told["size"]) == (first, "A busy week", 5)
    rest = site.get(f"storylines/{first}", cursor=told["next"])
    assert [topic["topic_id"] for topic in told["topics"] + rest["topics"]] == [ferry, dam, zoo]
    assert sum(told["activity"]) == 5
    assert [each["parent_id"] for each in site.get("storylines", q="BUSY")["storylines"]] == [first]
    assert site.get("storylines", tag="none")["count"] == 0
    assert [site.get(f"topics/{t}")["storyline"] for t in (zoo, vote)] == ["A busy week", None]
    kinds = [command["kind"] for command in site.get("commands")["commands"]]
    assert kinds == ["regroup", "merge_storylines", "rename_storyline", "regroup", "regroup"]
