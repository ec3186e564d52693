"""Taking a removed article's text out of everything that the read model holds."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store import log, search
from tdtstream.web.store.database import Database, given, to_json
from tdtstream.web.store.queries.selection import family
from tdtstream.web.store.writing import archive, rows
from tdtstream.web.store.writing.rows import ArticleName, StorylineRow, TopicRow


class Removal(Struct, array_like=True):
    stream: str
    id: str
    seq: int
    event_number: int


_REMOVED = "given CROSS JOIN names USING (stream, id) CROSS JOIN articles USING (key)"
#: What an event's fields become when its article, its headline or its keywords are erased.
_NO_KEYWORDS: Mapping[str, object] = {"keywords": []}
_NO_LABEL = {"headline": "", "name": "", **_NO_KEYWORDS}
_NO_TEXT = {
    "title": "",
    "url": None,
    "opening": None,
    "extra": None,
    "shared_words": [],
    **_NO_KEYWORDS,
}
_RELABELLINGS = (events.TopicUpdated, events.TopicSplit, events.TopicReopened)


def redact(event: AnyEvent) -> AnyEvent:
    """Blank the text that an event can repeat after its article has been erased."""
    if type(event) is events.ArticleSkipped:
        return _blank(event, _NO_TEXT)
    if type(event) is events.TopicClosed and event.cause == "emptied":
        return _blank(event, _NO_LABEL)
    return event


def erase(database: Database, removals: Collection[Removal]) -> list[TopicRow]:
    """Returns the topics that this concerned."""
    if not removals:
        return []
    homes = _collect(database, removals, f"SELECT topic AS found FROM {_REMOVED}")
    # A topic that has a record gets its new size from the detector. The others are counted down.
    database.run_on(
        Removal.__struct_fields__,
        removals,
        f"""UPDATE topics SET size = max(size - lost, 0) FROM (
            SELECT topic, count(*) AS lost FROM {_REMOVED} CROSS JOIN topics t ON t.key = topic
            WHERE t.seq < given.seq AND t.record_seq IS NULL GROUP BY topic
        ) WHERE key = topic""",
    )
    topics = {topic.key: topic for topic in rows.load(database, TopicRow, "key", homes)}

    # The log also knows the titles that the articles had before an edit, and their former topics.
    logged = list(_events_about(database, {(each.stream, each.id) for each in removals}))
    stored = f"SELECT title AS found FROM {_REMOVED}"
    former = [e.title or e.opening for e in logged if isinstance(e, events.Placement)]
    titles = set(filter(None, former + _collect(database, removals, stored)))
    topic_ids = {
        *(topic.id for topic in topics.values()),
        *(topic.parent_id for topic in topics.values()),
        *filter(None, (getattr(event, "topic_id", None) for event in logged)),
    }
    _erase_from_log(database, removals, titles | _suspects(database, removals), topic_ids)
    for sql in (
        f"DELETE FROM articles WHERE key IN (SELECT key FROM {_REMOVED})",
        "DELETE FROM retags WHERE (stream, article_id) IN (SELECT stream, id FROM given)",
    ):
        database.run_on(Removal.__struct_fields__, removals, sql)

    headed = rows.load(database, TopicRow, "key", search.headed_by(database, titles))
    topics |= {topic.key: topic for topic in headed}
    _erase_from_topics(database, topics.values(), titles)
    _erase_from_storylines(database, {topic.parent_id for topic in topics.values()}, titles)
    database.run("UPDATE progress SET needs_scrub = true")
    return list(topics.values())


def _erase_from_topics(database: Database, topics: Collection[TopicRow], titles: set[str]) -> None:
    for topic in topics:
        # The detector relabels a topic that it holds, but the new label may come in a later batch.
        is_archived = topic.record_seq is None and topic.state != "live"
        if is_archived or not titles.isdisjoint([topic.headline, *topic.headlines.values()]):
            archive.relabel(database, topic, keep_headline=topic.headline not in titles)
    rows.store_topics(database, topics)


def _erase_from_storylines(database: Database, ids: Collection[str], titles: set[str]) -> None:
    """Rename each that has no record, if a word of its name is only in the removed titles."""
    storylines = rows.load(database, StorylineRow, "id", ids)
    removed_words = set(_words(" ".join(titles)))
    members = f"FROM topics WHERE key IN {family(':id')}"
    for storyline in (each for each in storylines if each.record_seq is None):
        values = {"id": storyline.id}
        sql = f"SELECT title AS found FROM articles WHERE topic IN (SELECT key {members})"
        left = set(_words(" ".join(database.column(sql, values))))
        if (removed_words - left).intersection(_words(storyline.name)):
            sql = f"SELECT keywords AS found {members} AND keywords != '[]' ORDER BY size DESC"
            keywords = database.column(f"{sql} LIMIT 1", values, nested=True)
            storyline.name = ", ".join(keywords[0][:3]) if keywords else ""
    rows.store_storylines(database, storylines)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", (search.respell(text) or text).casefold())


def _events_about(database: Database, articles: Collection[ArticleName]) -> Iterator[AnyEvent]:
    for block in log.blocks_about(database, [article_id for _, article_id in articles]):
        yield from (event for event in block.events if _article_of(event) in articles)


def _article_of(event: AnyEvent) -> tuple[str, str | None]:
    return event.stream, getattr(event, "article_id", None)


def _suspects(database: Database, removals: Collection[Removal]) -> set[str]:
    """Logged headlines that may be a removed article's title.

    The title of an article from before the first event read is unknown. So if one is removed, any
    headline of a partial topic may be its title, unless a stored article has that title.
    """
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
    """Blank the articles' own text, and these headlines.

    In the events before the last removal, also blank the keywords and names of the topics and
    storylines with these ids, which may have come from the articles.
    """
    articles = {(each.stream, each.id) for each in removals}
    last_removal = max(each.event_number for each in removals)

    def erased(number: int, event: AnyEvent) -> AnyEvent:
        if _article_of(event) in articles:
            event = _blank(event, _NO_TEXT)
        if getattr(event, "headline", getattr(event, "name", None)) in headlines:
            event = _blank(event, _NO_LABEL)
        if number < last_removal:
            if isinstance(event, _RELABELLINGS) and event.topic_id in topic_ids:
                event = _blank(event, _NO_KEYWORDS)
            elif isinstance(event, events.StorylineUpdated) and event.parent_id in topic_ids:
                event = _blank(event, _NO_LABEL)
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


def scrub(database: Database) -> None:
    """Overwrite erased words on disk. Costs as much as rewriting the search index."""
    # A deletion only adds a marker to the index, and the words go when its segments are merged.
    database.run("INSERT INTO search (search) VALUES ('optimize')")
    if not database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        database.run("UPDATE progress SET needs_scrub = false")
