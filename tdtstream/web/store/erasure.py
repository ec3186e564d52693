"""Taking a removed article's text out of everything that the read model holds."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from msgspec import Struct

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store.changes import TopicRow, load_topics, store_topics
from tdtstream.web.store.database import Database, given, to_json


class Removal(Struct, array_like=True):
    stream: str
    id: str
    #: Whether its topic's size already allows for it. The detector knows no closed topic.
    counted: bool
    event_number: int


_REMOVED = "(SELECT stream, id FROM given)"


def redact(event: AnyEvent) -> AnyEvent:
    """Blank the text that an event can repeat after its article has been erased."""
    if isinstance(event, events.ArticleSkipped):
        return msgspec.structs.replace(event, title="", url=None, extra=None)
    if isinstance(event, events.TopicClosed) and event.cause == "emptied":
        return msgspec.structs.replace(event, headline="")
    return event


def erase(database: Database, removals: Collection[Removal]) -> None:
    if not removals:
        return
    # Stored events also know the titles that the articles had before an edit.
    titles = _collect(
        database,
        removals,
        f"""SELECT title AS found FROM articles WHERE (stream, id) IN {_REMOVED}
        UNION SELECT coalesce(json_extract(body, '$.opening'), json_extract(body, '$.title'))
        FROM events WHERE (stream, article_id) IN {_REMOVED}""",
    )
    erased = set(filter(None, titles))
    homes = "SELECT topic AS found FROM given CROSS JOIN articles USING (stream, id)"
    left = _collect(database, removals, homes)
    uncounted = Counter(_collect(database, removals, f"{homes} WHERE NOT counted"))

    _erase_from_events(database, removals, erased)
    for sql in (
        f"DELETE FROM articles WHERE (stream, id) IN {_REMOVED}",
        f"DELETE FROM corrections WHERE (stream, article_id) IN {_REMOVED}",
    ):
        database.run_on(Removal.__struct_fields__, removals, sql)

    topics = {t.key: t for t in load_topics(database, "key IN {}", left)}
    topics |= {t.key: t for t in load_topics(database, "headline IN {}", erased)}
    for topic in topics.values():
        topic.size = max(topic.size - uncounted[topic.key], 0)
        # The detector relabels a live topic itself, in an event that may not be here yet.
        if topic.state != "live" or topic.headline in erased:
            _relabel(database, topic, keep_headline=topic.headline not in erased)
    store_topics(database, topics.values())
    database.run("UPDATE progress SET needs_scrub = true")


def _erase_from_events(database: Database, removals: Collection[Removal], titles: set[str]) -> None:
    # If an article began before the first event read, any headline of unknown origin may be its.
    suspects = _collect(
        database,
        removals,
        """, partial AS (
            SELECT key, id FROM topics WHERE partial AND stream IN (
                SELECT stream FROM given LEFT JOIN articles USING (stream, id) WHERE joined IS NULL
            )
        )
        SELECT headline AS found FROM events
        WHERE EXISTS (SELECT 1 FROM partial) AND topic_id IN (SELECT id FROM partial)
        EXCEPT SELECT title FROM articles WHERE topic IN (SELECT key FROM partial)""",
    )
    database.run(
        """UPDATE events
        SET headline = '', body = json_replace(body, '$.headline', '', '$.keywords', json('[]'))
        WHERE headline != '' AND headline IN (SELECT value FROM json_each(:titles))""",
        titles=to_json([*titles, *filter(None, suspects)]),
    )
    for sql in (
        f"""UPDATE events SET body = json_replace(body, '$.keywords', json('[]'))
        WHERE type IN ('topic.updated', 'topic.split')
            AND number < (SELECT max(event_number) FROM given) AND topic_id IN (
                SELECT topic_id FROM events WHERE (stream, article_id) IN {_REMOVED}
                UNION SELECT t.id FROM given CROSS JOIN articles a USING (stream, id)
                CROSS JOIN topics t ON t.key = a.topic
            )""",
        f"""UPDATE events SET body = json_replace(
            json_remove(body, '$.extra', '$.opening'), '$.title', '', '$.url', NULL,
            '$.keywords', json('[]'), '$.shared_words', json('[]')
        ) WHERE (stream, article_id) IN {_REMOVED}""",
    ):
        database.run_on(Removal.__struct_fields__, removals, sql)


def _collect(database: Database, removals: Collection[Removal], sql: str) -> list[Any]:
    values = {"given": to_json(list(removals))}
    return database.column(f"{given(Removal.__struct_fields__)} {sql}", values)


def drop_untraceable_labels(database: Database, topics: Iterable[TopicRow]) -> None:
    """Label closed topics that began before the first event read from their known articles only.

    Their headline may be the title of an article that is not stored, and so could not be erased.
    """
    if keys := [topic.key for topic in topics if topic.partial and topic.state == "closed"]:
        closed = load_topics(database, "key IN {}", keys)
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
