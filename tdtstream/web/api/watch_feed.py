"""A watch as an Atom feed. Each topic is an entry, which lists the articles that match."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from html import escape
from urllib.parse import quote, urlencode
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from tdtstream.records.watches import WatchRecord
from tdtstream.web.store.queries.watches import Group, Match, TopicMatches

MEDIA_TYPE = "application/atom+xml"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
_NO_DATE = datetime.fromtimestamp(0, UTC)


def atom_feed(watch: WatchRecord, groups: list[Group], site: str, address: str) -> bytes:
    """`site` is the dashboard's address, and `address` the feed's own."""
    topics = [topic for group in groups for topic in group.topics]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", _id_of(watch.name))
    _add(feed, "title", watch.name)
    _add(feed, "subtitle", watch.query)
    _add(feed, "updated", _latest(article for topic in topics for article in topic.articles))
    _add(SubElement(feed, "author"), "name", "tdtstream")
    _add(feed, "link", rel="self", href=address)
    _add(feed, "link", href=f"{site}#/watches?{urlencode({'watch': watch.name})}")
    for topic in topics:
        _add_entry(feed, watch, topic, site)
    return bytes(tostring(feed, "utf-8", xml_declaration=True))


def _add_entry(feed: Element, watch: WatchRecord, found: TopicMatches, site: str) -> None:
    entry, topic, latest = SubElement(feed, "entry"), found.topic, found.articles[0]
    # Many readers never show an entry twice, so a topic that gains a match is a new one.
    _add(entry, "id", _id_of(watch.name, topic.topic_id, str(found.count), latest.article_id))
    _add(entry, "title", topic.headline or "Untitled topic")
    _add(entry, "updated", _latest(found.articles))
    _add(entry, "link", href=f"{site}#/topics/{quote(topic.topic_id, safe='')}")
    content = f"<ul>{''.join(map(_item, found.articles))}</ul>"
    if (rest := found.count - len(found.articles)) > 0:
        content += f"<p>And {rest:,} earlier.</p>"
    if topic.storyline:
        _add(entry, "category", term=topic.parent_id, label=topic.storyline)
        content = f"<p>Storyline: {escape(topic.storyline)}</p>{content}"
    _add(entry, "content", content, type="html")


def _item(article: Match) -> str:
    title = escape(article.title or "Untitled article")
    if article.url and _WEB_ADDRESS.fullmatch(article.url):
        title = f'<a href="{escape(article.url)}">{title}</a>'
    date = f"{article.published_at:%Y-%m-%d}" if article.published_at else None
    notes = ", ".join(filter(None, (article.source, date, article.duplicate_of and "reprint")))
    return f"<li>{title} ({escape(notes)})</li>" if notes else f"<li>{title}</li>"


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> None:
    plain = {name: _NOT_IN_XML.sub("\ufffd", value) for name, value in attributes.items()}
    SubElement(parent, tag, plain).text = _NOT_IN_XML.sub("\ufffd", text)


def _id_of(*parts: str) -> str:
    return uuid5(NAMESPACE_URL, "\0".join(("tdtstream watch", *parts))).urn


def _latest(articles: Iterable[Match]) -> str:
    return max((each.published_at or _NO_DATE for each in articles), default=_NO_DATE).isoformat()
