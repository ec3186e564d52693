"""The dashboard says when it is out of date, and what has become of each command."""

import pytest
from playwright.sync_api import expect

from tdtstream.records.reports import Candidate
from tdtstream.web.api import dispatch
from tdtstream.web.standalone import Standalone
from tests.web.browsing import confirm, on_article, press
from tests.web.support import Backlogged, story

pytestmark = pytest.mark.browser

FERRY = story("ferry", "Ferry catches fire", "Crew rescued at Skerrow", "Hull towed to harbour")
VOTE = story("vote", "Parliament backs rent cap")


def test_the_light_says_live_only_when_news_would_show(make_site, page):
    site = make_site(process=Backlogged)
    site.send(FERRY)
    page.goto(site.url)
    light = page.locator(".light")
    expect(light).to_have_text("Live")
    page.get_by_role("heading", name="Top stories").select_text()
    expect(light).to_have_text("Held while text is selected")
    page.evaluate("getSelection().removeAllRanges()")
    expect(light).to_have_text("Live")
    site.process.silence = 10.0
    expect(light).to_have_text("Stalled")
    expect(page.locator("#banner")).to_contain_text("Kafka is not answering")


def test_a_paused_page_holds_still_through_a_reconnection(make_site, page):
    site = make_site()
    site.send(FERRY)
    page.goto(site.url)
    expect(page.locator("main")).to_contain_text("Ferry catches fire")
    press(page, "Pause")
    port = site.http.base_url.port
    site.close()
    expect(page.locator(".light")).to_have_text("Disconnected")
    site = make_site(http={"port": port})
    site.send(VOTE)
    expect(page.locator("#strip")).to_contain_text("1 article")
    site.send(story("cup", "Harrowgill win the cup"))
    expect(page.locator("#strip")).to_contain_text("2 articles")
    expect(page.locator("main")).to_contain_text("Ferry catches fire")
    press(page, "Resume")
    expect(page.locator("main")).to_contain_text("Parliament backs rent cap")


def test_a_command_is_pending_until_answered_and_is_sent_once(make_site, page, monkeypatch):
    monkeypatch.setattr(dispatch, "WAIT_SECONDS", 1.0)
    site = make_site(process=Backlogged)
    site.send(FERRY)
    page.goto(f"{site.url}/#/topics/{site.topic_of('ferry0')}")
    commands = page.get_by_role("status", name="Commands")

    press(page, "Close…")
    press(page, "Close the topic")
    page.keyboard.press("Escape")
    expect(commands).to_contain_text("Close the topic: pending")
    press(page, "Rename…")
    page.get_by_label("Headline").fill("Too late")
    confirm(page, "Rename")

    page.reload()
    press(page, "Close…")
    press(page, "Close the topic")
    expect(page.get_by_role("dialog")).to_contain_text("sent already")
    press(page, "Cancel")
    assert len(site.process.queued) == 2

    site.run(site.process.release())
    expect(commands).to_have_text("Rename: refused. “Ferry catches fire” is not live.Dismiss")
    expect(page.locator(".topic > header")).to_contain_text("Closed")
    press(page, "Dismiss")
    expect(commands).to_be_empty()


def test_only_what_can_be_done_is_offered(site, page):
    site.send([*FERRY, *VOTE])
    site.post("topics", name="Rail strike", examples=[{"title": "Rail strike"}])
    page.goto(f"{site.url}/#/topics/{site.ids(followed=True)[0]}")
    expect(page.locator(".topic > header button")).to_have_text(
        ["Rename…", "Join a storyline…", "Close…"]
    )
    press(page, "Rename…")
    page.get_by_label("Headline").fill("Rail\tstrike")
    press(page, "Rename")
    expect(page.locator("dialog .error")).to_contain_text("Headline must be one line")
    press(page, "Cancel")

    page.goto(f"{site.url}/#/topics/{site.topic_of('ferry0')}")
    for title in ("Hull towed", "Crew rescued"):
        page.get_by_label(f"Select {title}").check()
    expect(page.get_by_role("button", name="Split off 2 articles")).to_be_visible()
    site.post("articles/move", article_id="ferry2", topic_id=site.topic_of("vote0"))
    press(page, "Split off 1 article…")
    confirm(page, "Split")
    expect(page.locator(".articles .title")).to_have_text(["Crew rescued at Skerrow"])

    press(page, "Close…")
    confirm(page, "Close the topic")
    on_article(page, "Crew rescued", "Retag")
    page.get_by_label("Other tags").fill("sea")
    confirm(page, "Retag")
    expect(page.get_by_role("region", name="Tag shares")).to_contain_text("sea")


def test_a_dry_run_drops_a_headline_that_is_taken_down(site, page):
    site.send(FERRY)
    page.goto(f"{site.url}/#/try")
    page.get_by_label("Text").fill("The ferry fire at Skerrow is out.")
    press(page, "Try it")
    expect(page.locator(".candidates")).to_contain_text("Ferry catches fire")
    site.post("articles/take-down", article_id="ferry0")
    expect(page.locator("main")).not_to_contain_text("Ferry catches fire")
    expect(page.get_by_role("button", name="Try it")).to_be_enabled()


def test_a_dry_run_says_what_decided(make_site, page):
    class Decided(Standalone):
        async def explain(self, article):
            topic = {"topic_id": "T", "headline": "Ferry", "size": 1, "shared_words": []}
            why = {"decided_by": article.headline, "evidence": {"shared_names": 0.256}}
            return [Candidate(**topic, score=1.0, z=0.0, chosen=True, **why)]

    page.goto(f"{make_site(process=Decided).url}/#/try")
    for decider, words in (("reprint", "is a reprint"), ("rule", "names a known topic")):
        page.get_by_label("Title").fill(decider)
        press(page, "Try it")
        expect(page.locator(".verdict")).to_contain_text(words)
    expect(page.locator(".candidates")).to_contain_text("shared names 0.26")
