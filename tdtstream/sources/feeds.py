"""Feeds, polled for entries that are new or have changed."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import UTC
from multiprocessing.pool import ThreadPool
from urllib.parse import urlsplit

import httpx

from tdtstream.records.articles import RecordBatch
from tdtstream.records.dates import DateReader
from tdtstream.records.limits import MAX_FEED_BYTES
from tdtstream.settings.input import InputSettings
from tdtstream.sources.feed_documents import Entry, FeedError, read_entries

logger = logging.getLogger(__name__)
# httpx logs each address in full, and those of paid feeds hold a key.
logging.getLogger("httpx").setLevel(logging.WARNING)

_SILENCE_SECONDS = 15
_DOWNLOAD_SECONDS = 60
_PARALLEL_FETCHES = 8
#: A mistaken Retry-After must not silence a feed for good.
_LONGEST_REST_SECONDS = 86_400
#: Entries drop out of a feed and come back, so more are remembered than it shows.
_REMEMBERED_ENTRIES = 20_000
_VALIDATORS = {b"etag": b"If-None-Match", b"last-modified": b"If-Modified-Since"}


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
                logger.warning("%s; it will be tried again", failure)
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
        self._settings = settings
        self._conditions: dict[bytes, bytes] = {}
        #: For each id, the digests of the entries that last had it. There can be several, since
        #: some feeds give all their entries one id.
        self._digests: dict[str, set[int]] = {}
        self._rests_until = 0.0

    def poll(self, client: httpx.Client) -> RecordBatch:
        """Return the entries that are new or changed since the last poll."""
        try:
            entries = self._fetch(client) if time.monotonic() >= self._rests_until else []
        except (FeedError, httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = str(error) or type(error).__name__
            raise FeedError(f"cannot read the feed {self._name}: {cause}") from error
        news = [entry for entry in entries if entry.digest not in self._digests.get(entry.id, ())]
        self._remember(entries)
        return RecordBatch(
            self._name, [each.record for each in news], [each.number for each in news]
        )

    def _fetch(self, client: httpx.Client) -> list[Entry]:
        with client.stream("GET", self._url, headers=self._conditions) as response:
            if response.status_code == httpx.codes.NOT_MODIFIED:
                return []
            if not response.is_success:
                rest = _rest_seconds(response.headers.get("retry-after", ""))
                self._rests_until = time.monotonic() + rest
                request = f", and a request to wait {rest:.0f} s" if rest else ""
                raise FeedError(f"HTTP status {response.status_code}{request}")
            entries = read_entries(
                _download(response),
                self._settings,
                charset=response.charset_encoding,
                address=str(response.url.copy_with(userinfo=b"", query=None)),
                site=self._host,
            )
        self._conditions = {
            _VALIDATORS[name.lower()]: value
            for name, value in response.headers.raw
            if name.lower() in _VALIDATORS
        }
        return entries

    def _remember(self, entries: list[Entry]) -> None:
        for entry in entries:
            self._digests.pop(entry.id, None)
        for entry in entries:
            self._digests.setdefault(entry.id, set()).add(entry.digest)
        while len(self._digests) > max(_REMEMBERED_ENTRIES, len(entries)):
            del self._digests[next(iter(self._digests))]


def _download(response: httpx.Response) -> bytes:
    if "," in response.headers.get("content-encoding", ""):
        raise FeedError("it is compressed more than once")
    deadline = time.monotonic() + _DOWNLOAD_SECONDS
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_FEED_BYTES:
            raise FeedError(f"it is over {MAX_FEED_BYTES:,} bytes")
        if time.monotonic() > deadline:
            raise FeedError(f"it took over {_DOWNLOAD_SECONDS} s")
    return bytes(body)


def _rest_seconds(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    if retry_after.isdecimal():
        seconds = float(retry_after)
    else:
        seconds = (DateReader(UTC).read(retry_after) or 0) - time.time()
    return min(max(seconds, 0), _LONGEST_REST_SECONDS)
