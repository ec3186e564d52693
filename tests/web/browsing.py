"""What a reader does in the dashboard."""

from contextlib import contextmanager

from playwright.sync_api import expect


@contextmanager
def watched_page(browser, **options):
    """A page on which any script error, or anything that the policy blocks, fails the test."""
    with browser.new_context(**options) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on(
            "console",
            lambda line: "Content Security Policy" in line.text and faults.append(line.text),
        )
        yield page
        assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def confirm(page, verb):
    page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def on_article(page, title, action):
    page.locator(".articles > li", has_text=title).get_by_role("button", name=action).click()
