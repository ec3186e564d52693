import pytest

from tdtstream import Pipeline
from tdtstream.records.addresses import address_of, without_tracking

PAGE = "https://news.example/2025/café?id=7&page=2"


@pytest.mark.parametrize(
    "url",
    [
        "http://news.example/2025/café?id=7&page=2",
        "https://WWW.News.example:443/2025/caf%C3%A9/?page=2&id=7",
        "news.example/2025/café?id=7&page=2#comments",
        " https://news.example/2025/café?utm_source=rss&id=7&fbclid=x&page=2&UTM_Medium=a\n",
    ],
)
def test_spellings_of_one_page_have_one_address(url):
    assert address_of(url) == address_of(PAGE)


def test_different_pages_have_different_addresses():
    urls = [
        PAGE,
        PAGE.replace("7", "8"),
        PAGE.replace("café", "Café"),
        f"{PAGE}#/story/1",
        f"{PAGE}#/story/2",
        "https://news.example/%82%A0",
        "https://news.example/%82%A2",
        "urn:news:1",
        "not a url",
    ]
    assert len(set(map(address_of, urls))) == len(urls)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://www.a.example/x/?utm_source=rss", "http://www.a.example/x/"),
        ("https://a.example/?p=2&fbclid=x&id=7#top", "https://a.example/?p=2&id=7#top"),
        ("https://a.example/?", "https://a.example/?"),
        ("urn:news:1?utm_source=rss", "urn:news:1?utm_source=rss"),
    ],
)
def test_only_tracking_is_taken_out_of_a_url(url, expected):
    assert without_tracking(url) == expected


VERSIONS = {
    "https://a.example/ferry?utm_source=rss": "Ferry catches fire off Skerry Island",
    "https://a.example/ferry?fbclid=x": "Ferry catches fire off Skerry Island: all safe",
}


def assert_one_edited_article(events):
    assert [(each.type, each.article_id) for each in events if each.type != "topic.updated"] == [
        ("topic.new", "https://a.example/ferry"),
        ("article.updated", "https://a.example/ferry"),
    ]


def test_urls_that_differ_in_tracking_are_one_article():
    records = [{"url": url, "title": title, "source": url[-3:]} for url, title in VERSIONS.items()]
    assert_one_edited_article(Pipeline().process_all(records))


@pytest.mark.parametrize("element", ["link", "guid"])
def test_feed_entries_that_differ_in_tracking_are_one_article(tmp_path, element):
    pipeline, feed, events = Pipeline(), tmp_path / "feed.xml", []
    for url, title in VERSIONS.items():
        item = f"<item><title>{title}</title><{element}>{url}</{element}></item>"
        feed.write_text(f'<rss version="2.0"><channel>{item}</channel></rss>')
        events += pipeline.process_all(feed)
    assert_one_edited_article(events)
