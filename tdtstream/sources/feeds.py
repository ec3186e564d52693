"""RSS and Atom feeds, polled for entries that are new or have changed."""

import calendar
import html
import io
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any
from urllib.parse import urljoin, urlsplit

import feedparser
import httpx
import msgspec
import xxhash

from tdtstream.errors import TdtstreamError
from tdtstream.records.articles import InputRecord, RecordBatch
from tdtstream.settings.input import InputSettings

logger = logging.getLogger(__name__)
# httpx logs each address in full, and those of paid feeds hold a key.
logging.getLogger("httpx").setLevel(logging.WARNING)

MAX_FEED_BYTES = 16 * 1024 * 1024
_SILENCE_SECONDS = 15
_DOWNLOAD_SECONDS = 60
_PARALLEL_FETCHES = 8
#: Entries drop out of a feed and come back, so more are remembered than it shows.
_REMEMBERED_ENTRIES = 20_000
_VALIDATORS = {b"etag": b"If-None-Match", b"last-modified": b"If-Modified-Since"}


class FeedError(TdtstreamError):
    """A feed could not be fetched or read this time."""


def read_feeds(
    urls: Sequence[str],
    settings: InputSettings,
    *,
    follow: bool,
    stop: threading.Event | None = None,
) -> Iterator[RecordBatch]:
    """Yield each feed's entries, oldest first.

    With `follow`, go on polling until `stop` is set, and log a feed that fails. Without it, poll
    once, and raise `FeedError` after the other feeds have been read.
    """
    stop = stop or threading.Event()
    feeds = [Feed(url, settings) for url in urls]
    client = httpx.Client(
        timeout=_SILENCE_SECONDS,
        follow_redirects=True,
        # One layer of gzip expands by a bounded factor, so the size check comes in time.
        headers={"User-Agent": "tdtstream", "Accept-Encoding": "gzip"},
    )
    # Unlike an executor's, these threads do not hold up the exit while a server is silent.
    with client, ThreadPool(_PARALLEL_FETCHES) as fetchers:
        while True:
            failures = []
            for poll in [fetchers.apply_async(feed.poll, [client]) for feed in feeds]:
                try:
                    batch = poll.get()
                except FeedError as error:
                    failures.append(str(error))
                    continue
                if batch.records:
                    yield batch
            if failures and not follow:
                raise FeedError("; ".join(failures))
            for failure in failures:
                logger.warning("%s; trying again in %g s", failure, settings.feed_interval_seconds)
            if not follow or stop.wait(settings.feed_interval_seconds):
                return


class Feed:
    """One feed, and what has been seen of it."""

    def __init__(self, url: str, settings: InputSettings) -> None:
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise FeedError(f"a feed's address is malformed: {error}") from error
        self._url = url
        self._host = parts.netloc.rpartition("@")[2]
        #: The address without its password and query, which is safe to log.
        self._name = f"{parts.scheme}://{self._host}{parts.path}"
        self._paths: dict[str, str] = settings.fields.model_dump()
        self._conditions: dict[bytes, bytes] = {}
        self._digests: dict[str, int] = {}

    def poll(self, client: httpx.Client) -> RecordBatch:
        """Return the entries that are new or changed since the last poll."""
        batch = RecordBatch(self._name, [], [])
        try:
            with client.stream("GET", self._url, headers=self._conditions) as response:
                if response.status_code == httpx.codes.NOT_MODIFIED:
                    return batch
                articles = self._parse(self._download(response), response)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise self._error(str(error) or type(error).__name__) from error
        self._conditions = {
            _VALIDATORS[name.lower()]: value
            for name, value in response.headers.raw
            if name.lower() in _VALIDATORS
        }
        # Feeds list the newest entry first, which settles the order of those with no date.
        numbered = reversed(list(enumerate(articles, 1)))
        for number, article in sorted(numbered, key=lambda pair: pair[1]["published_at"] or 0):
            if self._is_news(article):
                # Under the mapped names, since the same settings will parse these records.
                fields = {self._paths[name]: value for name, value in article.items()}
                value = msgspec.json.encode(fields)
                batch.records.append(InputRecord(value, key=article["id"].encode()))
                batch.positions.append(number)
        return batch

    def _download(self, response: httpx.Response) -> bytes:
        if not response.is_success:
            raise self._error(f"HTTP status {response.status_code}")
        if "," in response.headers.get("content-encoding", ""):
            raise self._error("it is compressed more than once")
        deadline = time.monotonic() + _DOWNLOAD_SECONDS
        body = bytearray()
        for piece in response.iter_bytes():
            body += piece
            if len(body) > MAX_FEED_BYTES:
                raise self._error(f"it is over {MAX_FEED_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise self._error(f"it took over {_DOWNLOAD_SECONDS} s")
        return bytes(body)

    def _parse(self, body: bytes, response: httpx.Response) -> list[dict[str, Any]]:
        headers = {"content-type": response.headers.get("content-type", "application/xml")}
        try:
            # Given bytes and not a stream, feedparser would first try them as a file's name.
            document = feedparser.parse(
                io.BytesIO(body),
                response_headers=headers,
                sanitize_html=False,
                resolve_relative_uris=False,
            )
            articles = [self._article(entry, document.feed) for entry in document.entries]
        except Exception as error:  # Broken documents give assorted errors, and misshapen entries.
            raise self._error(f"it is malformed ({type(error).__name__})") from error
        if not document.get("version") and not articles:
            raise self._error("it is not RSS or Atom")
        return articles

    def _article(self, entry: Any, channel: Any) -> dict[str, Any]:
        link = self._resolve(entry.get("link"))
        bodies = [*entry.get("content", []), entry.get("summary_detail")]
        article = {
            "title": _as_html(entry.get("title_detail")),
            "text": max(map(_as_html, bodies), key=len),
            "published_at": _timestamp(entry),
            "url": link,
            "source": entry.get("source", {}).get("title") or channel.get("title") or self._host,
            "lang": channel.get("language"),
            "tags": [tag["term"] for tag in entry.get("tags", []) if tag.get("term")],
        }
        guid = entry.get("id")
        if guid and ":" not in guid:
            # Unlike a URI, a bare "1234" is unique only within its own site.
            guid = f"{self._host}/{guid}"
        return {"id": guid or link or f"{self._host}/{_digest(article):016x}", **article}

    def _resolve(self, link: str | None) -> str | None:
        try:
            return urljoin(self._name, link) if link else None
        except ValueError:
            return None

    def _is_news(self, article: dict[str, Any]) -> bool:
        digest = _digest(article)
        previous = self._digests.pop(article["id"], None)
        self._digests[article["id"]] = digest
        if len(self._digests) > _REMEMBERED_ENTRIES:
            del self._digests[next(iter(self._digests))]
        return digest != previous

    def _error(self, cause: str) -> FeedError:
        return FeedError(f"cannot read the feed {self._name}: {cause}")


def _as_html(content: Any) -> str:
    if not content:
        return ""
    value: str = content["value"]
    return html.escape(value, quote=False) if content["type"] == "text/plain" else value


def _timestamp(entry: Any) -> int | None:
    moment = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    try:
        return calendar.timegm(moment) if moment else None
    except ValueError:  # A placeholder, such as 0000-00-00.
        return None


def _digest(article: dict[str, Any]) -> int:
    return xxhash.xxh3_64_intdigest(msgspec.json.encode((article["title"], article["text"])))
