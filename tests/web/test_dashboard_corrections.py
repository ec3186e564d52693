"""Storylines, undo and takedowns, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import confirm, on_article, press
from tests.web.support import sample, story

pytestmark = pytest.mark.browser


def test_a_storyline_is_begun_named_told_in_order_and_left(site, page):
    later = {"published_at": "2025-03-02T00:00:00Z"}
    site.send(story("dam", "Dam fails") + story("aid", "Aid arrives", **later))
    page.goto(f"{site.url}/#/topics/{site.topic_of('aid0')}")
    press(page, "Join a storyline…")
    page.get_by_role("radio", name="Dam fails").check()
    confirm(page, "Join")
    page.locator(".topic > header a.storyline").click()
    expect(page.locator(".chapters .headline")).to_have_text(["Dam fails", "Aid arrives"])
    press(page, "Rename…")
    page.get_by_label("Name", exact=True).fill("The flood")
    confirm(page, "Rename")
    expect(page.locator("h1")).to_have_text("The flood")
    press(page, "Take out")
    confirm(page, "Take out")
    expect(page.locator(".chapters .headline")).to_have_text(["Dam fails"])
    page.goto(f"{site.url}/#/hierarchy")
    expect(page.locator(".storylines h3")).to_have_text(["The flood"])


def test_history_says_what_came_in_and_undoes_it(site, page):
    site.send(story("ferry", "Ferry catches fire", "Crew rescued") + story("vote", "Rents capped"))
    ferry, vote = site.topic_of("ferry0"), site.topic_of("vote0")
    site.post(f"topics/{ferry}/split", article_ids=["ferry1"])
    part = site.topic_of("ferry1")
    site.post(f"topics/{part}/merge", into=vote, actor="Mina")
    page.goto(f"{site.url}/#/topics/{part}")
    history = page.get_by_role("region", name="History")
    expect(history).to_contain_text("Absorbed a topic of 1 article: Crew rescued, by Mina")
    press(history, "Undo…")
    confirm(page, "Undo")
    expect(page.locator("h1")).to_have_text("Crew rescued")

    press(page, "Close…")
    confirm(page, "Close the topic")
    expect(page.locator(".topic > header")).to_contain_text("Closed")
    press(page.locator("#toast"), "Undo")
    expect(page.locator(".topic > header")).not_to_contain_text("Closed")
    page.get_by_role("link", name="Corrections").click()
    expect(page.locator("li", has_text="Merged two topics")).to_contain_text("undone by dashboard")


def test_a_takedown_offers_the_reprints(site, page):
    original = max(sample(), key=lambda article: len(article["text"]))
    copy = {"id": "copy", "url": "https://b.example/1", "source": "The Copy"}
    site.send([original, original | copy])
    page.goto(f"{site.url}/#/topics/{site.topic_of('copy')}")
    on_article(page, original["title"], "Take down")
    page.get_by_role("dialog").get_by_role("button", name="Take down", exact=True).click()
    expect(page.locator(".remains")).to_have_text("The Copy: https://b.example/1")
    confirm(page, "Take down 1 reprint")
    expect(page.locator("main")).not_to_contain_text(original["title"])
    assert site.get("status")["articles"] == 0
