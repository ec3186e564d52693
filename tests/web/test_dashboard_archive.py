"""Finding one's way in a long stream: dates, long lists and Back."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from tests.web.browsing import press
from tests.web.support import START, Script, Site

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def archive():
    """A storm on 3 March with 70 related topics, one a day. No article has a time of day."""
    site, script = Site(), Script()
    for day in range(72):
        script.seq = 1440 * day + 1
        date = {"published_at": START + timedelta(days=day)}
        for n in range(120 if day == 2 else 1):
            topic, title = ("storm", "Storm lands") if day == 2 else (f"t{day}", f"Relief {day}")
            parent = "storm" if day else None
            script.article(f"a{day}-{n}", topic, title, parent=parent, source=f"P{n}", **date)
    site.take(script)
    yield site
    site.close()


def test_a_date_stays_that_date_and_can_be_gone_to(archive, page):
    page.goto(f"{archive.url}/#/timeline?hours=24")
    page.get_by_label("Up to").fill("2025-03-03")
    expect(page.locator(".ridges li")).to_have_text(["Storm lands120"])
    expect(page.locator("main header")).to_contain_text("Mar 3, 2025")
    page.get_by_role("link", name="7 d").click()
    page.get_by_role("link", name="By size").click()
    expect(page.locator(".ridges .headline").first).to_have_text("Storm lands")

    page.goto(f"{archive.url}/#/topics")
    page.get_by_label("From").fill("2025-03-03")
    page.get_by_label("To", exact=True).fill("2025-03-04")
    expect(page.locator(".listing time")).to_have_text(["Mar 4", "Mar 3"])


def test_a_date_is_read_in_the_zone_of_the_input(make_site, page):
    site = make_site(input={"timezone": "Asia/Tokyo"})
    dates = {"Ferry catches fire": "2025-03-03", "Parliament votes": "2025-03-05T09:30:00Z"}
    site.send([{"id": title, "title": title, "published_at": at} for title, at in dates.items()])
    page.goto(f"{site.url}/#/topics")
    expect(page.locator(".listing time")).to_have_text(["01:30", "Mar 3"])


def test_back_returns_to_each_search_and_to_the_place_in_a_list(archive, page):
    page.goto(f"{archive.url}/#/")
    box, total = page.get_by_label("Search topics"), page.locator(".total")
    box.press_sequentially("storm", delay=250)
    expect(total).to_have_text("1 matching “storm”")
    box.fill("relief")
    expect(total).to_have_text("71 matching “relief”")

    row = page.get_by_role("link", name="Relief 30")
    row.scroll_into_view_if_needed()
    place = row.bounding_box()["y"]
    row.click()
    expect(page.locator("h1")).to_have_text("Relief 30")
    page.go_back()
    expect(row).to_be_focused()
    assert row.bounding_box()["y"] == pytest.approx(place, abs=1)

    box.focus()
    page.go_back()
    expect(total).to_have_text("1 matching “storm”")
    expect(box).to_have_value("storm")
    page.go_back()
    expect(page.locator(".stories")).to_be_visible()
    expect(box).to_have_value("")


def test_every_cut_list_gives_its_count_and_the_rest(archive, page):
    page.goto(f"{archive.url}/#/topics/storm")
    sources, related = (page.get_by_role("region", name=name) for name in ("Sources", "Related"))
    expect(sources).to_contain_text("12 of 120")
    press(sources, "Show all")
    expect(sources.get_by_role("listitem")).to_have_count(120)
    expect(related).to_contain_text("5 of 70")
    related.get_by_role("link", name="See all").click()
    expect(page.locator(".total")).to_have_text("71")

    page.goto(f"{archive.url}/#/")
    expect(page.get_by_role("region", name="First stories")).to_contain_text("20 of 72")
    page.goto(f"{archive.url}/#/timeline?hours=720")
    expect(page.get_by_role("region", name="Timeline")).to_contain_text("28 of 30")
    page.get_by_role("link", name="See all").click()
    expect(page.locator(".total")).to_have_text("30")


def test_an_empty_list_blames_the_words_or_the_filters_as_is_due(archive, page):
    page.goto(f"{archive.url}/#/topics?q=zebra&state=closed")
    expect(page.locator(".empty")).to_contain_text("No topic matches")
    page.goto(f"{archive.url}/#/topics?q=relief&state=closed")
    expect(page.locator(".empty")).to_contain_text("Without them, there are 71")
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.locator(".total")).to_have_text("71 matching “relief”")


def test_the_keyboard_and_a_phone_reach_things_quickly(archive, page):
    page.goto(f"{archive.url}/#/timeline?hours=168")
    earlier = page.get_by_role("link", name="Earlier")
    earlier.focus()
    for day in ("05-07", "05-04"):
        page.keyboard.press("Enter")
        expect(page.get_by_label("Up to")).to_have_value(f"2025-{day}")
    expect(earlier).to_be_focused()

    page.keyboard.press("4")
    expect(page.locator(".listing li")).to_have_count(50)
    stops = page.locator("main a").all_inner_texts()
    assert stops.index("Next page") < stops.index("Relief 71")
    page.keyboard.press("]")
    expect(page).to_have_url(re.compile("cursor"))
    expect(page.locator(".listing li")).to_have_count(22)

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{archive.url}/#/topics/storm")
    expect(page.get_by_role("heading", name="Related topics")).to_be_in_viewport()
