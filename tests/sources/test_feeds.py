import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tdtstream.records.articles import Article
from tdtstream.settings.input import InputSettings
from tdtstream.sources.feeds import MAX_FEED_BYTES, FeedError, read_feeds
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
    """A server that gives its `answers` in turn: a status, a body, or a body with headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.headers)
            answer = server.answers.pop(0) if server.answers else 304
            body, headers = answer if isinstance(answer, tuple) else (answer, {})
            self.send_response(answer if isinstance(answer, int) else 200)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if isinstance(answer, int) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.requests = [], []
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
