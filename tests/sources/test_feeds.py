import gzip
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tdtstream.records.articles import Article
from tdtstream.settings.input import InputSettings
from tdtstream.sources.feeds import MAX_FEED_BYTES, FeedError, read_feeds
from tdtstream.sources.files import read_file
from tdtstream.steps.parsing import Parser

SETTINGS = InputSettings(feed_interval_seconds=0.01)
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en"><title>Wire</title><entry>
<id>urn:a</id><title type="text">Why &lt;ARV&gt; &amp; R&amp;D</title><link href="/a"/>
<updated>2025-03-04T18:00:00+09:00</updated><summary>Short.</summary>
<content type="html">&lt;p&gt;One.&lt;/p&gt;&lt;p&gt;Two words.&lt;/p&gt;</content>
</entry></feed>"""


def rss(*items, encoding="utf-8"):
    entries = "".join(
        f'<item><guid isPermaLink="false">{guid}</guid><title>{title}</title></item>'
        for guid, title in items
    )
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>'
        f'<rss version="2.0"><channel><title>Wire</title>{entries}</channel></rss>'
    ).encode(encoding)


@pytest.fixture
def site():
    """A server that gives its `answers` in turn: a status or a body, alone or with headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.times.append(time.monotonic())
            server.requests.append(self.headers)
            answer = server.answers.pop(0) if server.answers else 304
            body, headers = answer if isinstance(answer, tuple) else (answer, {})
            self.send_response(body if isinstance(body, int) else 200)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if isinstance(body, int) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.requests, server.times = [], [], []
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/feed"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def articles(batch, settings=SETTINGS):
    return [Parser(settings).parse(record) for record in batch.records]


@pytest.mark.parametrize("fields", [{}, {"title": "head.line", "id": "uid"}])
def test_an_entry_becomes_an_article_under_any_field_mapping(site, fields):
    settings = InputSettings(fields=fields)
    site.answers = [ATOM.encode()]
    [batch] = read_feeds([site.url], settings, follow=False)
    assert articles(batch, settings) == [
        Article(
            id="urn:a",
            title="Why <ARV> & R&D",
            text="One.\nTwo words.",
            published_at=1741078800,
            lang="en",
            source="Wire",
            url=f"http://{site.host}/a",
        )
    ]


def test_a_feed_is_read_in_its_declared_encoding(site):
    site.answers = [rss(("1", "日銀が利上げ"), encoding="shift_jis")]
    [batch] = read_feeds([site.url], SETTINGS, follow=False)
    assert [(each.id, each.title) for each in articles(batch)] == [
        (f"{site.host}/1", "日銀が利上げ")
    ]


def test_polling_gives_only_what_is_new_or_changed_and_outlasts_failures(site, caplog):
    validators = {"ETag": '"v1"', "Last-Modified": "Tue, 04 Mar 2025 09:00:00 GMT"}
    site.answers = [
        (rss(("2", "3 hurt"), ("1", "Vote")), validators),
        304,
        503,
        b"<html>Log in</html>",
        rss(("3", "Flood"), ("2", "5 hurt"), ("1", "Vote")),
    ]
    stop = threading.Event()
    polls = read_feeds([f"{site.url}?key=hunter2"], SETTINGS, follow=True, stop=stop)
    assert [each.title for each in articles(next(polls))] == ["Vote", "3 hurt"]
    assert [each.title for each in articles(next(polls))] == ["5 hurt", "Flood"]
    stop.set()
    assert list(polls) == []
    assert site.requests[1]["If-None-Match"] == validators["ETag"]
    assert site.requests[1]["If-Modified-Since"] == validators["Last-Modified"]
    assert "status 503" in caplog.text
    assert "not RSS or Atom" in caplog.text
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize("date", ["0000-00-00 00:00:00", "0001-01-01T00:00:00+09:00"])
def test_an_entry_with_a_placeholder_for_a_date_has_none(site, date):
    site.answers = [ATOM.replace("2025-03-04T18:00:00+09:00", date).encode()]
    [batch] = read_feeds([site.url], SETTINGS, follow=False)
    assert [(each.id, each.published_at) for each in articles(batch)] == [("urn:a", None)]


def test_an_entry_that_cannot_be_read_is_a_failure_of_its_feed(site):
    site.answers = [b"<rss><channel><item><title_detail>Vote</title_detail></item></channel></rss>"]
    with pytest.raises(FeedError, match="malformed"):
        list(read_feeds([site.url], SETTINGS, follow=False))


def test_a_single_poll_fails_on_an_oversized_feed(site):
    site.answers = [(gzip.compress(bytes(MAX_FEED_BYTES + 1), 1), {"Content-Encoding": "gzip"})]
    with pytest.raises(FeedError, match="it is over"):
        list(read_feeds([site.url], SETTINGS, follow=False))


def test_a_body_that_names_a_local_file_is_not_opened(site, tmp_path):
    (local := tmp_path / "feed.xml").write_bytes(rss(("1", "Private")))
    site.answers = [bytes(local)]
    with pytest.raises(FeedError, match="not RSS or Atom"):
        list(read_feeds([site.url], SETTINGS, follow=False))


def channel(*items, head=""):
    entries = "".join(f"<item>{item}</item>" for item in items)
    return f'{head}<rss version="2.0"><channel><title>Wire</title>{entries}</channel></rss>'


def poll(site, *answers, settings=SETTINGS):
    site.answers = list(answers)
    [batch] = read_feeds([site.url], settings, follow=False)
    return articles(batch, settings)


@pytest.mark.parametrize(
    "date", ["Tue, 04 Mar 2025 18:00:00 JST", "Di, 04 Mär 2025 10:00 CET", "2025/03/04 04:00:00"]
)
def test_a_feeds_dates_follow_the_rules_of_all_dates(site, date):
    body = channel(f"<title>Vote</title><pubDate>{date}</pubDate>").encode()
    [article] = poll(site, body, settings=InputSettings(timezone="America/Lima"))
    assert article.published_at == 1741078800


@pytest.mark.parametrize(
    ("declared", "served", "encoding", "title"),
    [
        ("Shift_JIS", "text/xml", "cp932", "髙島屋が①位"),
        ("ISO-8859-1", "text/xml", "cp1252", "Café’s €2m"),
        ("UTF-8", "text/xml; charset=koi8-r", "koi8-r", "Пожар"),
        ("UTF-16", "text/xml", "utf-16", "日銀"),
        ("no-such", "text/xml", "utf-8", "日銀"),
    ],
)
def test_labels_mean_what_they_do_in_a_browser(site, declared, served, encoding, title):
    body = channel(f"<title>{title}</title>", head=f'<?xml version="1.0" encoding="{declared}"?>')
    [article] = poll(site, (body.encode(encoding), {"Content-Type": served}))
    assert article.title == title


def test_a_stray_byte_spoils_one_character(site):
    body = rss(("2", "日銀"), ("1", "Mayor*s plan")).replace(b"*", b"\x92")
    assert [each.title for each in poll(site, body)] == ["Mayor\ufffds plan", "日銀"]


def test_links_are_relative_to_the_address_after_redirects(site):
    body = channel("<title>Vote</title><link>vote.html</link>").encode()
    [article] = poll(site, (301, {"Location": "/news/feed?key=1"}), body)
    assert (article.url, article.id_is_borrowed) == (f"http://{site.host}/news/vote.html", True)


def test_an_entry_has_its_own_language(site):
    [article] = poll(site, ATOM.replace("<entry>", '<entry xml:lang="fr">').encode())
    assert article.lang == "fr"


def test_an_aggregators_item_names_its_outlet_and_has_no_body(site):
    body = channel(
        '<title>R&amp;D vote - Harbour Post</title><source url="http://h.example">Harbour Post'
        "</source><description><![CDATA[<a href='/x'>R&amp;D vote</a>&nbsp;"
        "<font>Harbour Post</font>]]></description>"
    )
    [article] = poll(site, body.encode())
    assert (article.source, article.text) == ("Harbour Post", "")


def test_entries_that_share_a_guid_are_each_passed_on_once(site):
    first = [("none", "Flood"), ("none", "Vote")]
    site.answers = [rss(*first), rss(*first), rss(("none", "Fire"), *first)]
    polls = read_feeds([site.url], SETTINGS, follow=True)
    found = [[(a.title, a.id_is_borrowed) for a in articles(next(polls))] for _ in range(2)]
    polls.close()
    assert found == [[("Vote", True), ("Flood", True)], [("Fire", True)]]


def test_a_feed_is_left_alone_for_as_long_as_it_asks(site):
    site.answers = [(429, {"Retry-After": "1"}), rss(("1", "Vote"))]
    polls = read_feeds([site.url], SETTINGS, follow=True)
    next(polls)
    polls.close()
    assert site.times[1] - site.times[0] >= 1


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_feed_is_the_same_saved_or_served(site, tmp_path, indent):
    item = {"id": 7, "title": "Why <b>", "content_text": "One.", "url": "/a"}
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": "Wire", "language": "en"}
    feed |= {"feed_url": site.url, "items": [item | {"date_published": "2025-03-04T09:00:00Z"}]}
    (file := tmp_path / "feed.json").write_text(json.dumps(feed, indent=indent))
    [article] = poll(site, file.read_bytes())
    assert [articles(batch) for batch in read_file(file)] == [[article]]
    assert (article.id, article.text, article.source) == (f"{site.host}/7", "One.", "Wire")


@pytest.mark.parametrize("body", [ATOM.encode(), rss(("urn:a", "日銀"), encoding="shift_jis")])
def test_a_saved_feed_is_read(site, tmp_path, body):
    (file := tmp_path / "saved").write_bytes(body)
    [[saved]], [served] = map(articles, read_file(file)), poll(site, body)
    assert (saved.id, saved.title, saved.text) == ("urn:a", served.title, served.text)
