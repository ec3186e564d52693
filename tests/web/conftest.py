import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tdtstream.cli.commands.demo.body import train_on_sample
from tdtstream.settings import Settings
from tests.web.browsing import watched_page
from tests.web.firefox import open_tab
from tests.web.support import Script, Site

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]


@pytest.fixture
def make_site():
    sites = []

    def make(**options):
        sites.append(Site(**options))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def script():
    return Script()


@pytest.fixture(scope="session")
def sample_tagger(tmp_path_factory):
    path = tmp_path_factory.mktemp("tagger") / "sample.tagger"
    train_on_sample(Settings(), path)
    return path


def find_browser(name, *programs):
    variable = f"TDTSTREAM_TEST_{name.upper()}"
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, programs)), None)
    return path or pytest.skip(f"needs {name} on PATH, or its path in {variable}")


@pytest.fixture(scope="module")
def chromium():
    """Playwright runs an event loop in this thread, so its module can have no async test."""
    path = find_browser("Chromium", "chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def firefox(tmp_path_factory):
    path = find_browser("Firefox", "firefox-esr", "firefox")
    with open_tab(path, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def page(chromium):
    # West of UTC, a date that is taken for a time falls on the day before.
    place = {"locale": "en-US", "timezone_id": "America/Los_Angeles"}
    with watched_page(chromium, color_scheme="light", **place) as page:
        yield page
