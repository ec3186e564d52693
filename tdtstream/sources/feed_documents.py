"""The entries of one RSS, Atom or JSON Feed document, whether it was fetched or saved."""

import html
import io
import re
from collections import Counter
from typing import Any
from urllib.parse import urljoin, urlsplit

import feedparser
import msgspec
import webencodings
import xxhash
from msgspec import Struct

from tdtstream.errors import TdtstreamError
from tdtstream.records.addresses import without_tracking
from tdtstream.records.articles import InputRecord
from tdtstream.records.dates import DateReader
from tdtstream.settings.input import InputSettings, find_encoding

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf-16))([\w.:-]+)""")
_NOT_WORDS = re.compile(r"<[^<>]*>|\W")


class FeedError(TdtstreamError):
    """A feed could not be fetched or read this time."""


class Entry(Struct, frozen=True):
    id: str
    #: Its place in the document, from 1.
    number: int
    #: Changes with its title and text.
    digest: int
    record: InputRecord


class _Item(Struct, kw_only=True):
    """An entry as its feed gives it. The title and text are HTML."""

    guid: str | None
    title: str
    text: str
    #: When it was published, and when it was last changed.
    dates: list[Any]
    link: str | None
    outlet: str | None
    lang: str | None
    tags: list[str]


class _Document(Struct):
    title: str | None
    #: Where the document says that it, or its site, is.
    address: str | None
    items: list[_Item]


def read_entries(
    body: bytes,
    settings: InputSettings,
    *,
    charset: str | None = None,
    address: str | None = None,
    site: str | None = None,
) -> list[Entry]:
    """The entries, oldest first.

    Links are relative to `address`, and bare ids belong to the host `site`. For a saved document,
    both come from the address that the document itself gives.
    """
    text = _decode(body, charset)
    try:
        document = _read_json(text) if text.lstrip().startswith("{") else _read_xml(text)
        base = address or document.address or ""
        return _entries(document, base, site or _host(base), settings)
    except FeedError:
        raise
    except Exception as error:  # Broken documents give assorted errors, and misshapen entries.
        raise FeedError(f"it is malformed ({type(error).__name__})") from error


def _decode(body: bytes, charset: str | None) -> str:
    """As browsers do: by a byte-order mark, the server's label or the document's, in that order."""
    declared = _DECLARED_ENCODING.match(body)
    labels = [charset, declared and declared[1].decode(), "utf-8"]
    encoding = next(filter(None, (find_encoding(label) for label in labels if label)))
    text: str = webencodings.decode(body, encoding)[0]
    return text


def _read_xml(text: str) -> _Document:
    # Given bytes and not a stream, feedparser would first try them as a file's name.
    parsed = feedparser.parse(
        io.BytesIO(text.lstrip().encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not parsed.get("version") and not parsed.entries:
        raise FeedError("it is not RSS or Atom")
    channel = parsed.feed
    own = (link.get("href") for link in channel.get("links", []) if link.get("rel") == "self")
    items = [_xml_item(entry, channel) for entry in parsed.entries]
    return _Document(channel.get("title"), next(own, None) or channel.get("link"), items)


def _xml_item(entry: Any, channel: Any) -> _Item:
    title = entry.get("title_detail") or {}
    body = max(
        [*entry.get("content", []), entry.get("summary_detail") or {}],
        key=lambda content: len(_as_html(content)),
    )
    source = entry.get("source", {})
    languages = (part.get("language") for part in (entry, body, title, channel))
    return _Item(
        guid=entry.get("id"),
        title=_as_html(title),
        text=_as_html(body),
        dates=[entry.get("published"), dict.get(entry, "updated")],
        link=entry.get("link"),
        outlet=source.get("title") or entry.get("news_source") or _host(source.get("href", "")),
        lang=next(filter(None, languages), None),
        tags=[tag["term"] for tag in entry.get("tags", []) if tag.get("term")],
    )


def _as_html(content: Any) -> str:
    value: str = content.get("value", "")
    return _escape(value) if content.get("type") == "text/plain" else value


def _read_json(text: str) -> _Document:
    feed = msgspec.json.decode(text)
    if not isinstance(feed.get("items"), list):
        raise FeedError("it is JSON, but not a JSON Feed")
    items = [
        _Item(
            guid=None if item.get("id") is None else str(item["id"]),
            title=_escape(item.get("title")),
            text=item.get("content_html")
            or _escape(item.get("content_text") or item.get("summary")),
            dates=[item.get("date_published"), item.get("date_modified")],
            link=item.get("url") or item.get("external_url"),
            outlet=None,
            lang=item.get("language") or feed.get("language"),
            tags=item.get("tags") or [],
        )
        for item in feed["items"]
    ]
    return _Document(feed.get("title"), feed.get("feed_url") or feed.get("home_page_url"), items)


def _escape(text: str | None) -> str:
    return html.escape(text or "", quote=False)


def _entries(document: _Document, base: str, site: str, settings: InputSettings) -> list[Entry]:
    paths, dates = settings.fields.model_dump(), DateReader(settings.timezone, settings.date_order)
    uses = Counter(item.guid and without_tracking(item.guid) for item in document.items)
    dated = []
    for number, item in enumerate(document.items, 1):
        digest = xxhash.xxh3_64_intdigest(msgspec.json.encode((item.title, item.text)))
        link = _resolve(base, item.link)
        # Unlike a URI, a bare "1234" is unique only within its own site.
        guid = f"{site}/{item.guid}" if site and item.guid and ":" not in item.guid else item.guid
        guid = guid and without_tracking(guid)
        entry_id = guid or (link and without_tracking(link)) or f"{site}/{digest:016x}"
        readable = (date for date in item.dates if dates.read(date) is not None)
        date = next(readable, None) or next(filter(None, item.dates), None)
        article = {
            # An id that other entries may share goes only in the key, where it is trusted less.
            "id": guid if item.guid and uses[without_tracking(item.guid)] == 1 else None,
            "title": item.title,
            "text": "" if _only_names_itself(item) else item.text,
            "published_at": date,
            "url": link,
            "source": item.outlet or document.title or site,
            "lang": item.lang,
            "tags": item.tags,
        }
        # Under the mapped names, since the same settings will parse these records.
        value = msgspec.json.encode({paths[name]: value for name, value in article.items()})
        entry = Entry(entry_id, number, digest, InputRecord(value, key=entry_id.encode()))
        dated.append((dates.read(date) or 0, -number, entry))
    # Feeds list the newest entry first, which settles the order of those with no date.
    return [entry for *_, entry in sorted(dated)]


def _only_names_itself(item: _Item) -> bool:
    """An aggregator's summary is often the title again, as a link, and then the outlet's name."""
    if not item.outlet:
        return False
    title, text, outlet = (
        _NOT_WORDS.sub("", html.unescape(part)) for part in (item.title, item.text, item.outlet)
    )
    return text.removesuffix(outlet) == title.removesuffix(outlet)


def _resolve(base: str, link: str | None) -> str | None:
    try:
        return urljoin(base, link) if link else None
    except ValueError:
        return None


def _host(address: str) -> str:
    try:
        return urlsplit(address).netloc.rpartition("@")[2]
    except ValueError:
        return ""
