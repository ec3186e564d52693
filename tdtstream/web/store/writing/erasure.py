"""Taking a removed article's text out of everything that the read model holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store import log, search
from tdtstream.web.store.database import Database, given, to_json
from tdtstream.web.store.writing.changes import ArticleName, TopicRow, load_topics, store_topics


class Removal(Struct, array_like=True):
    stream: str
    id: str
    #: Whether events have already taken it off its topic's size. They do only for a live topic.
    counted: bool
    event_number: int


_REMOVED = "given CROSS JOIN names USING (stream, id) CROSS JOIN articles USING (key)"
#: What an event's fields become when its article, its headline or its keywords are erased.
_NO_KEYWORDS: Mapping[str, object] = {"keywords": []}
_NO_LABEL = {"headline": "", **_NO_KEYWORDS}
_NO_TEXT = {
    "title": "",
    "url": None,
    "opening": None,
    "extra": None,
    "shared_words": [],
    **_NO_KEYWORDS,
}


def redact(event: AnyEvent) -> AnyEvent:
    """Blank the text that an event can repeat after its article has been erased."""
    if type(event) is events.ArticleSkipped:
        return _blank(event, _NO_TEXT)
    if type(event) is events.TopicClosed and event.cause == "emptied":
        return _blank(event, _NO_LABEL)
    return event


def erase(database: Database, removals: Collection[Removal]) -> None:
    if not removals:
        return
    homes = f"SELECT topic AS found FROM {_REMOVED}"
    topics = {t.key: t for t in load_topics(database, "key", _collect(database, removals, homes))}
    uncounted = Counter(_collect(database, removals, f"{homes} WHERE NOT counted"))

    # The log also knows the titles that the articles had before an edit, and their former topics.
    logged = list(_events_about(database, {(each.stream, each.id) for each in removals}))
    stored = f"SELECT title AS found FROM {_REMOVED}"
    former = [e.title or e.opening for e in logged if isinstance(e, events.Placement)]
    titles = set(filter(None, former + _collect(database, removals, stored)))
    topic_ids = {
        *(topic.id for topic in topics.values()),
        *filter(None, (getattr(event, "topic_id", None) for event in logged)),
    }
    _erase_from_log(database, removals, titles | _suspects(database, removals), topic_ids)
    for sql in (
        f"DELETE FROM articles WHERE key IN (SELECT key FROM {_REMOVED})",
        "DELETE FROM corrections WHERE (stream, article_id) IN (SELECT stream, id FROM given)",
    ):
        database.run_on(Removal.__struct_fields__, removals, sql)

    topics |= {t.key: t for t in load_topics(database, "key", search.headed_by(database, titles))}
    for topic in topics.values():
        topic.size = max(topic.size - uncounted[topic.key], 0)
        # The detector relabels a live topic itself, in an event that may not be here yet.
        if topic.state != "live" or topic.headline in titles:
            _relabel(database, topic, keep_headline=topic.headline not in titles)
    store_topics(database, topics.values())
    database.run("UPDATE progress SET needs_scrub = true")


def _events_about(database: Database, articles: Collection[ArticleName]) -> Iterator[AnyEvent]:
    for block in log.blocks_about(database, [article_id for _, article_id in articles]):
        yield from (event for event in block.events if _article_of(event) in articles)


def _article_of(event: AnyEvent) -> tuple[str, str | None]:
    return event.stream, getattr(event, "article_id", None)


def _suspects(database: Database, removals: Collection[Removal]) -> set[str]:
    """The headlines that may be the titles of removed articles from before the first event read."""
    partial = """FROM topics WHERE partial AND stream IN (
        SELECT given.stream FROM given LEFT JOIN names USING (stream, id)
        LEFT JOIN articles USING (key) WHERE joined IS NULL
    )"""
    ids = set(_collect(database, removals, f"SELECT id AS found {partial}"))
    if not ids:
        return set()
    headlines = {
        event.headline
        for block in log.blocks_about(database, ids)
        for event in block.events
        if isinstance(event, events.TopicEvent) and event.topic_id in ids and event.headline
    }
    known = f"SELECT title AS found FROM articles WHERE topic IN (SELECT key {partial})"
    return headlines.difference(_collect(database, removals, known))


def _erase_from_log(
    database: Database, removals: Collection[Removal], headlines: set[str], topic_ids: set[str]
) -> None:
    """Blank the articles' own text, these headlines, and these topics' keywords until then."""
    articles = {(each.stream, each.id) for each in removals}
    last_removal = max(each.event_number for each in removals)

    def erased(number: int, event: AnyEvent) -> AnyEvent:
        if _article_of(event) in articles:
            event = _blank(event, _NO_TEXT)
        if getattr(event, "headline", None) in headlines:
            event = _blank(event, _NO_LABEL)
        if (
            isinstance(event, events.TopicUpdated | events.TopicSplit)
            and event.topic_id in topic_ids
            and number < last_removal
        ):
            event = _blank(event, _NO_KEYWORDS)
        return event

    subjects = {each.id for each in removals} | headlines | topic_ids
    for start, before in log.blocks_about(database, subjects):
        after = [erased(number, event) for number, event in enumerate(before, start.number + 1)]
        if after != before:
            log.overwrite(database, log.Block(start, after))


def _blank(event: AnyEvent, blanks: Mapping[str, object]) -> AnyEvent:
    held = {name: blank for name, blank in blanks.items() if hasattr(event, name)}
    return msgspec.structs.replace(event, **held)


def _collect(database: Database, removals: Collection[Removal], sql: str) -> list[Any]:
    values = {"given": to_json(list(removals))}
    return database.column(f"{given(Removal.__struct_fields__)} {sql}", values)


def drop_untraceable_labels(database: Database, topics: Iterable[TopicRow]) -> None:
    """Label closed topics that began before the first event read from their known articles only.

    Their headline may be the title of an article that is not stored, and so could not be erased.
    """
    if keys := [topic.key for topic in topics if topic.partial and topic.state == "closed"]:
        closed = load_topics(database, "key", keys)
        for topic in closed:
            _relabel(database, topic, keep_headline=False)
        store_topics(database, closed)


def scrub(database: Database) -> None:
    """Overwrite erased words on disk. Costs as much as rewriting the search index."""
    # A deletion only adds a marker to the index, and the words go when its segments are merged.
    database.run("INSERT INTO search (search) VALUES ('optimize')")
    if not database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        database.run("UPDATE progress SET needs_scrub = false")


def _relabel(database: Database, topic: TopicRow, keep_headline: bool) -> None:
    """Keep only as much of a label as the topic's stored articles bear out."""
    titles = database.column(
        "SELECT title AS found FROM articles WHERE topic = :key ORDER BY at, key",
        {"key": topic.key},
    )
    if not keep_headline and topic.headline not in titles:
        topic.headline = next(filter(None, titles), "")
    text = "\n".join(titles).casefold()
    topic.keywords = [word for word in topic.keywords if word.casefold() in text]
    if topic.state == "closed" and not titles and not topic.followed:
        topic.state, topic.headline, topic.size = "emptied", "", 0
