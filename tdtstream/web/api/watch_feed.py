"""A watch as an Atom feed. Each topic is an entry, which lists the articles that match."""

from collections.abc import Iterable
from html import escape
from urllib.parse import quote, urlencode
from xml.etree.ElementTree import Element, SubElement

from tdtstream.records.watches import WatchRecord
from tdtstream.web import atom
from tdtstream.web.store.queries.watches import Group, Match, TopicMatches


def atom_feed(watch: WatchRecord, groups: list[Group], site: str, address: str) -> bytes:
    """`site` is the dashboard's address, and `address` the feed's own."""
    topics = [topic for group in groups for topic in group.topics]
    updated = _latest(article for topic in topics for article in topic.articles)
    feed = atom.new_feed(_id_of(watch.name), watch.name, updated)
    atom.add(feed, "subtitle", watch.query)
    atom.add(feed, "link", rel="self", href=address)
    atom.add(feed, "link", href=f"{site}#/watches?{urlencode({'watch': watch.name})}")
    for topic in topics:
        _add_entry(feed, watch, topic, site)
    return atom.encode(feed)


def _add_entry(feed: Element, watch: WatchRecord, found: TopicMatches, site: str) -> None:
    entry, topic, latest = SubElement(feed, "entry"), found.topic, found.articles[0]
    # Many readers never show an entry twice, so a topic that gains a match is a new one.
    atom.add(entry, "id", _id_of(watch.name, topic.topic_id, str(found.count), latest.article_id))
    atom.add(entry, "title", topic.headline or "Untitled topic")
    atom.add(entry, "updated", _latest(found.articles))
    atom.add(entry, "link", href=f"{site}#/topics/{quote(topic.topic_id, safe='')}")
    content = f"<ul>{''.join(map(_item, found.articles))}</ul>"
    if (rest := found.count - len(found.articles)) > 0:
        content += f"<p>And {rest:,} earlier.</p>"
    if topic.storyline:
        atom.add(entry, "category", term=topic.parent_id, label=topic.storyline)
        content = f"<p>Storyline: {escape(topic.storyline)}</p>{content}"
    atom.add(entry, "content", content, type="html")


def _item(article: Match) -> str:
    title = atom.anchor(article.title, article.url)
    date = f"{article.published_at:%Y-%m-%d}" if article.published_at else None
    notes = ", ".join(filter(None, (article.source, date, article.duplicate_of and "reprint")))
    return f"<li>{title} ({escape(notes)})</li>" if notes else f"<li>{title}</li>"


def _id_of(*parts: str) -> str:
    return atom.id_of("tdtstream watch", *parts)


def _latest(articles: Iterable[Match]) -> str:
    return max(
        (each.published_at or atom.NO_DATE for each in articles), default=atom.NO_DATE
    ).isoformat()
