"""The dashboard's main paths, in Chromium."""

import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.web.browsing import confirm, on_article, press
from tests.web.support import EDIT_TOKEN, READ_TOKEN, TOKENS, Script, story

pytestmark = pytest.mark.browser

FERRY = story("ferry", "Ferry catches fire", "Crew rescued at Skerrow", "Hull towed to harbour")
VIEWS = (
    "",
    "timeline",
    "storylines",
    "storylines/quake",
    "digest",
    "topics",
    "topics/quake",
    "try",
    "api",
)


@pytest.fixture
def news(site, script):
    script.article("q1", "quake", "Earthquake strikes Kelvara", ["Kelvara"])
    script.tag("q1", disaster=1.0)
    script.article("q2", "quake", "Rescuers reach Dunmarrow", ["aftershock"], source="Post")
    script.article("q3", "quake", "Quake hits province", duplicate_of="q1")
    script.alert("q1")
    script.article("i1", "inquiry", f"Inquiry opens {'w' * 200}", ["Kelvara"], parent="quake")
    script.storyline("quake", "Kelvara earthquake")
    script.article("j1", "boj", "日銀が利上げを決めた", lang="ja")
    other = Script("sport")
    other.article("c1", "cup", "Harrowgill win the cup")
    site.take(script)
    site.take(other)
    return site


@contextmanager
def other_site(directory):
    handler = partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_from_empty_to_live_to_disconnected_and_back(make_site, page, script):
    site = make_site()
    page.goto(site.url)
    expect(page.get_by_text("No news yet")).to_be_visible()
    script.article("a", "T", "Dam fails at Orrin")
    script.alert("a")
    site.take(script)
    for name in ("Top stories", "Trending", "First stories"):
        expect(page.get_by_role("region", name=name)).to_contain_text("Dam fails at Orrin")
    expect(page.locator("#strip")).to_contain_text("1 live topic")

    port = site.http.base_url.port
    site.close()
    expect(page.locator("#banner")).to_contain_text("Disconnected")
    expect(page.locator("main")).to_contain_text("Dam fails at Orrin")
    make_site(http={"port": port})
    expect(page.get_by_text("No news yet")).to_be_visible()
    expect(page.locator("#banner")).to_be_empty()


def test_search_filter_and_read_by_keyboard_and_link(news, page, script):
    page.goto(f"{news.url}/#/topics")
    headlines = page.locator("main .headline")
    expect(headlines).to_have_count(4)
    page.keyboard.press("/")
    page.keyboard.insert_text("日銀")
    expect(headlines).to_have_text(["日銀が利上げを決めた"])
    page.reload()
    expect(headlines).to_have_text(["日銀が利上げを決めた"])
    page.keyboard.press("4")
    page.get_by_label("Filter by stream").select_option("sport")
    expect(headlines).to_have_text(["Harrowgill win the cup"])

    page.goto(f"{news.url}/#/topics?tag=disaster")
    expect(headlines).to_have_text(["Earthquake strikes Kelvara"])
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Earthquake strikes Kelvara")
    expect(page.locator(".why")).to_have_text(
        ["Joined with score 0.75 on aftershock", "First story"]
    )
    expect(page.get_by_role("region", name="Tag shares")).to_contain_text("disaster100%")
    expect(page.get_by_role("region", name="Sources")).to_contain_text("Wire2Post1")
    expect(page.get_by_text("Quake hits province")).to_be_hidden()

    page.get_by_text("1 reprint").click()
    script.article("q4", "quake", "Toll rises")
    news.take(script)
    expect(page.get_by_text("Toll rises")).to_be_visible()
    expect(page.get_by_text("Quake hits province")).to_be_visible()
    expect(page.get_by_text("1 reprint")).to_be_focused()


def test_every_view_fits_a_phone_and_asks_no_other_server(news, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    marks = (
        ".stories",
        ".ridges",
        ".branches",
        ".chapters",
        ".digest",
        ".listing",
        ".articles",
        ".trial",
        ".reference",
    )
    for view, mark in zip(VIEWS, marks, strict=True):
        page.goto(f"{news.url}/#/{view}")
        expect(page.locator(mark)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    assert all(url.startswith(news.url) for url in asked)

    expect(page.locator("body")).to_have_css("background-color", "rgb(251, 250, 247)")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 26)")


def test_a_followed_topic_is_no_first_story(site, page):
    site.post("topics", name="Rail strike", examples=[{"title": "Rail strike"}])
    page.goto(site.url)
    expect(page.get_by_role("region", name="Following")).to_contain_text("Rail strike")
    site.send(FERRY)
    first_stories = page.get_by_role("region", name="First stories").get_by_role("listitem")
    expect(first_stories.locator(".headline")).to_have_text(["Ferry catches fire"])


def test_undated_articles_show_no_date(site, page, script):
    script.dated = False
    for n in range(3):
        script.article(f"q{n}", "quake", "Earthquake strikes Kelvara")
    script.article("i1", "inquiry", "Inquiry opens", parent="quake")
    script.close("inquiry")
    script.storyline("quake", "Kelvara earthquake")
    site.take(script)
    for view in VIEWS[:7]:
        page.goto(f"{site.url}/#/{view}")
        page.reload()
        expect(page.locator("main")).to_contain_text(
            "no dates" if view in ("timeline", "digest") else "Kelv"
        )
        assert not re.search("19(69|70)|NaN", page.content()), view


def test_markup_stays_text_and_only_web_links_are_links(site, page, script):
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    script.article("a", "quake", markup, [markup], source=markup, url="javascript:alert(1)")
    script.tag("a", **{markup: 1.0})
    script.article("b", "quake", "Data", url=" data:text/html,x")
    script.article("c", "quake", "Web")
    script.article("d", "other", markup, parent="quake")
    script.storyline("quake", markup)
    site.take(script)
    for view in VIEWS[:7]:
        page.goto(f"{site.url}/#/{view}")
        page.reload()
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main img")).to_have_count(0)
    expect(page.locator(".articles a.title")).to_have_text(["Web"])


def test_steering_asks_first_and_shows_the_outcome(site, page):
    site.send(FERRY)
    ferry = site.topic_of("ferry0")
    page.goto(f"{site.url}/#/topics/{ferry}")
    titles = page.locator(".articles .title")

    page.get_by_label("Select Hull towed").check()
    press(page, "Split off 1 article…")
    page.get_by_label("Your name").fill("Mina")
    confirm(page, "Split")
    expect(titles).to_have_text(["Hull towed to harbour"])
    expect(page.locator(".why")).to_have_text("Moved here by Mina")
    part = page.url

    press(page, "Rename…")
    page.get_by_label("Headline").fill("The salvage")
    confirm(page, "Rename")
    expect(page.locator("h1")).to_have_text("The salvage")

    press(page, "Merge…")
    page.get_by_role("radio").check()
    confirm(page, "Merge")
    expect(titles).to_have_count(3)
    page.goto(part)
    expect(page.get_by_text("was merged into this one")).to_be_visible()

    on_article(page, "Crew rescued", "Retag")
    page.get_by_label("Other tags").fill("sea, rescue")
    confirm(page, "Retag")
    expect(page.get_by_role("region", name="Tag shares")).to_contain_text("sea50%")

    before = site.get("status")["events"]
    on_article(page, "Crew rescued", "Take down")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert site.get("status")["events"] == before
    on_article(page, "Crew rescued", "Take down")
    confirm(page, "Take down")
    expect(titles).to_have_count(2)

    press(page, "Follow…")
    page.get_by_label("Name", exact=True).fill("Salvage")
    press(page, "Follow")
    expect(page.get_by_role("dialog")).to_contain_text("Give an example article.")
    page.get_by_label("An example article").fill("Salvage of the hull")
    confirm(page, "Follow")
    expect(page.locator("h1")).to_have_text("Salvage")

    page.go_back()
    on_article(page, "Hull towed", "Move")
    page.get_by_role("radio").check()
    confirm(page, "Move")
    expect(titles).to_have_count(1)
    press(page, "Close…")
    confirm(page, "Close the topic")
    expect(page.locator(".topic > header")).to_contain_text("Closed")

    press(page, "Take down…")
    page.get_by_role("textbox", name="Article").fill(FERRY[0]["url"])
    expect(page.get_by_role("dialog")).to_contain_text("Ferry catches fire")
    confirm(page, "Take down")
    expect(page.locator("main")).not_to_contain_text("Ferry catches fire")


def test_a_dry_run_shows_candidates_and_keeps_what_was_typed(site, page):
    site.send(FERRY)
    page.goto(f"{site.url}/#/try")
    page.get_by_label("Text").fill("The ferry fire at Skerrow is out.")
    site.send(story("vote", "Parliament backs rent cap"))
    expect(page.locator("#strip")).to_contain_text("2 live topics")
    press(page, "Try it")
    expect(page.locator(".candidates li").first).to_contain_text("z-score")
    expect(page.get_by_label("Text")).to_have_value("The ferry fire at Skerrow is out.")


def test_tokens_unlock_reading_and_then_editing(make_site, page):
    site = make_site(http=TOKENS)
    site.send(FERRY)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(site.url)
    press(page, "Enter a token")
    page.get_by_label("Token").fill("not-the-token")
    press(page, "Sign in")
    expect(page.get_by_role("dialog")).to_contain_text("not accepted")
    page.get_by_label("Token").fill(READ_TOKEN)
    press(page, "Sign in")
    expect(page.locator(".stories li")).to_have_count(1)
    expect(page.get_by_role("button", name="Follow…")).to_have_count(0)

    press(page, "Sign in to edit")
    page.get_by_label("Token").fill(f"Bearer {EDIT_TOKEN} ")
    press(page, "Sign in")
    expect(page.get_by_role("button", name="Follow…")).to_be_visible()
    second_tab = page.context.new_page()
    second_tab.goto(site.url)
    expect(second_tab.locator(".stories li")).to_have_count(1)
    press(page, "Sign out")
    expect(second_tab.get_by_text("A token is needed")).to_be_visible()
    expect(page.get_by_text("A token is needed")).to_be_visible()
    assert not any(token in url for url in asked for token in TOKENS.values())


def test_another_sites_page_can_neither_read_nor_command(site, page, tmp_path):
    site.send(FERRY)
    with other_site(tmp_path) as address:
        page.goto(address)
        outcomes = page.evaluate(
            """api => {
                const body = JSON.stringify({article_id: "ferry0"});
                const json = {"content-type": "application/json"};
                return Promise.allSettled([
                    fetch(`${api}/topics`),
                    fetch(`${api}/articles/take-down`, {method: "POST", body, headers: json}),
                    fetch(`${api}/articles/take-down`, {method: "POST", body, mode: "no-cors"}),
                ]).then(all => all.map(each => each.status));
            }""",
            f"{site.url}/api",
        )
    assert outcomes == ["rejected"] * 3
    assert site.get("status")["articles"] == 3
