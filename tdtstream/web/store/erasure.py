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

    def collect(sql: str) -> list[Any]:
        values = {"given": to_json(list(removals))}
        return database.column(f"{given(Removal.__struct_fields__)} {sql}", values)

    # Stored events also know the titles that the articles had before an edit.
    titles = collect(
        f"""SELECT title AS found FROM articles WHERE (stream, id) IN {_REMOVED}
        UNION SELECT coalesce(json_extract(body, '$.opening'), json_extract(body, '$.title'))
        FROM events WHERE (stream, article_id) IN {_REMOVED}"""
    )
    homes = "SELECT topic AS found FROM given CROSS JOIN articles USING (stream, id)"
    left = collect(homes)
    uncounted = Counter(collect(f"{homes} WHERE NOT counted"))

    for sql in (
        f"DELETE FROM articles WHERE (stream, id) IN {_REMOVED}",
        f"DELETE FROM corrections WHERE (stream, article_id) IN {_REMOVED}",
        f"""UPDATE events SET body = json_replace(
            json_remove(body, '$.extra', '$.opening'), '$.title', '', '$.url', NULL,
            '$.keywords', json('[]'), '$.shared_words', json('[]')
        ) WHERE (stream, article_id) IN {_REMOVED}""",
    ):
        database.run_on(Removal.__struct_fields__, removals, sql)
    database.run(
        """UPDATE events
        SET headline = '', body = json_replace(body, '$.headline', '', '$.keywords', json('[]'))
        WHERE headline != '' AND headline IN (SELECT value FROM json_each(:titles))""",
        titles=to_json(titles),
    )

    erased = set(filter(None, titles))
    topics = {t.key: t for t in load_topics(database, "key IN {}", left)}
    topics |= {t.key: t for t in load_topics(database, "headline IN {}", erased)}
    for topic in topics.values():
        topic.size = max(topic.size - uncounted[topic.key], 0)
        if topic.state != "live" or topic.headline in erased:
            _relabel(database, topic, keep_headline=topic.headline not in erased)
    store_topics(database, topics.values())
    database.run("UPDATE progress SET needs_scrub = true")


def drop_untraceable_labels(database: Database, topics: Iterable[TopicRow]) -> None:
    """Label closed topics that began before the first event read from their known articles only.

    Their headline may be the title of an article that is not stored, and so could not be erased.
    """
    closed = [topic for topic in topics if topic.partial and topic.state == "closed"]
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
