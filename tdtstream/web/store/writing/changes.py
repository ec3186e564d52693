"""The rows that a batch of events adds or alters, and the few statements that store them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Literal

import msgspec
from msgspec import Struct

from tdtstream.records.analysed import Tag
from tdtstream.records.events import AnyEvent
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.search import respell

State = Literal["live", "closed", "merged", "emptied"]
#: An article's stream and id.
ArticleName = tuple[str, str]


class TopicRow(Struct, array_like=True, gc=False):
    key: int
    id: str
    stream: str
    first_at: int
    last_at: int
    parent_id: str
    state: State = "live"
    headline: str = ""
    keywords: list[str] = []
    size: int = 0
    lang: str | None = None
    confirmed: int = False
    followed: int = False
    partial: int = True
    trending_at: int | None = None
    merged_into: str | None = None
    ended_at: float | None = None
    words: str | None = None

    def cover(self, at: int) -> None:
        """Stretch the topic's time to take this one in. 0, which is no date, never stays."""
        if at:
            if at < self.first_at or not self.first_at:
                self.first_at = at
            if at > self.last_at or not self.last_at:
                self.last_at = at


class ArticleRow(Struct, array_like=True, gc=False):
    key: int
    stream: str
    id: str
    topic: int
    at: int
    published_at: datetime
    title: str
    words: str | None
    url: str | None
    source: str | None
    tags: list[Tag] | None
    #: ``None`` for an edit, which leaves the stored reason for joining as it is.
    joined: str | None = None
    score: float | None = None
    shared_words: list[str] = []
    duplicate_of: str | None = None
    actor: str | None = None


class Milestone(Struct, array_like=True, gc=False):
    topic: int
    at: int
    kind: str
    cause: str | None
    actor: str | None
    other_id: str | None


class Move(Struct, array_like=True, gc=False):
    stream: str
    id: str
    topic: int
    cause: str
    actor: str | None


@dataclass
class Changes:
    """Each dictionary holds only the latest change to its subject, so its order is free."""

    events: list[AnyEvent] = field(default_factory=list)
    #: The time of each stream's last event.
    clocks: dict[str, int] = field(default_factory=dict)
    topics: dict[str, TopicRow] = field(default_factory=dict)
    articles: dict[ArticleName, ArticleRow] = field(default_factory=dict)
    moves: dict[ArticleName, Move] = field(default_factory=dict)
    #: Tags for articles that an earlier batch stored.
    taggings: dict[ArticleName, list[Tag]] = field(default_factory=dict)
    corrections: dict[ArticleName, tuple[list[str], str | None]] = field(default_factory=dict)
    mentions: dict[ArticleName, list[tuple[str, float]]] = field(default_factory=dict)
    milestones: list[Milestone] = field(default_factory=list)
    merged: list[TopicRow] = field(default_factory=list)

    def store(self, database: Database, seqs: Mapping[str, int]) -> None:
        database.run_on(
            ("name", "seq", "clock"),
            [(name, seqs[name], clock) for name, clock in self.clocks.items()],
            """INSERT INTO streams (name, seq, clock) SELECT * FROM given WHERE true
            ON CONFLICT (name) DO UPDATE SET seq = excluded.seq, clock = excluded.clock""",
        )
        store_topics(database, self.topics.values())
        _insert(database, "milestones", Milestone.__struct_fields__, self.milestones)
        self._store_articles(database)
        self._store_tags(database)
        self._store_merges(database)
        self._stretch_spans(database)

    def _store_articles(self, database: Database) -> None:
        replaced = "topic", "published_at", "title", "words", "url", "source"
        reasons = "joined", "score", "shared_words", "duplicate_of", "actor"
        assignments = [f"{name} = excluded.{name}" for name in replaced] + [
            f"{name} = iif(excluded.joined IS NULL, {name}, excluded.{name})" for name in reasons
        ]
        database.run_on(
            ArticleRow.__struct_fields__,
            self.articles.values(),
            f"""INSERT INTO articles
            SELECT coalesce(names.key, given.key), {", ".join(ArticleRow.__struct_fields__[1:])}
            FROM given LEFT JOIN names USING (stream, id) WHERE true
            ON CONFLICT (key) DO UPDATE
            SET {", ".join(assignments)}, tags = coalesce(excluded.tags, tags)""",
        )
        database.run_on(
            Move.__struct_fields__,
            self.moves.values(),
            """UPDATE articles
            SET topic = given.topic, joined = given.cause, actor = given.actor,
                score = NULL, shared_words = '[]'
            FROM given CROSS JOIN names USING (stream, id) WHERE articles.key = names.key""",
        )
        database.run_on(
            ("stream", "id", "topic_id", "share"),
            [(*name, *share) for name, shares in self.mentions.items() for share in shares],
            """INSERT OR REPLACE INTO mentions
            SELECT key, topic_id, share FROM given CROSS JOIN names USING (stream, id)""",
        )

    def _store_tags(self, database: Database) -> None:
        database.run_on(
            ("stream", "id", "tags"),
            [(*name, tags) for name, tags in self.taggings.items()],
            """UPDATE articles SET tags = given.tags
            FROM given CROSS JOIN names USING (stream, id) WHERE articles.key = names.key""",
        )
        _insert(
            database,
            "corrections",
            ("stream", "article_id", "tags", "actor"),
            [(*name, *correction) for name, correction in self.corrections.items()],
        )

    def _survivor(self, topic: TopicRow) -> TopicRow:
        while topic.merged_into is not None and topic.merged_into in self.topics:
            topic = self.topics[topic.merged_into]
        return topic

    def _stretch_spans(self, database: Database) -> None:
        """Make each topic's time cover the articles that were moved into it."""
        filled = {move.topic for move in self.moves.values()}
        dated = "FROM articles WHERE topic = topics.key AND at"
        database.run_on(
            ("key",),
            {(self._survivor(t).key,) for t in self.topics.values() if t.key in filled},
            f"""UPDATE topics SET
                first_at = min(iif(first_at, first_at, 1e18), (SELECT min(at) {dated})),
                last_at = max(last_at, (SELECT max(at) {dated}))
            WHERE key IN given AND EXISTS (SELECT 1 {dated})""",
        )

    def _store_merges(self, database: Database) -> None:
        survivors = [(topic, self._survivor(topic)) for topic in self.merged]
        merges = [(old.key, old.id, new.key, new.id) for old, new in survivors]
        for sql in (
            "UPDATE articles SET topic = new_key FROM given WHERE topic = old_key",
            "UPDATE OR REPLACE mentions SET topic_id = new_id FROM given WHERE topic_id = old_id",
            "UPDATE topics SET merged_into = new_id FROM given WHERE merged_into = old_id",
        ):
            database.run_on(("old_key", "old_id", "new_key", "new_id"), merges, sql)


_decode_topics = msgspec.json.Decoder(list[TopicRow]).decode


def load_topics(
    database: Database, by: Literal["id", "key"], wanted: Collection[object]
) -> list[TopicRow]:
    cells = ", ".join(TopicRow.__struct_fields__).replace("keywords", "json(keywords)")
    return _decode_topics(
        database.value(
            f"""SELECT json_group_array(json_array({cells})) FROM topics
            WHERE {by} IN (SELECT value FROM json_each(:wanted))""",
            wanted=to_json(list(wanted)),
        )
    )


def store_topics(database: Database, topics: Collection[TopicRow]) -> None:
    for topic in topics:
        topic.words = respell(f"{topic.headline} {' '.join(topic.keywords)}")
    columns = TopicRow.__struct_fields__
    database.run_on(
        columns,
        # FTS5 writes a new segment whenever a key is lower than the one before.
        sorted(topics, key=attrgetter("key")),
        f"""INSERT INTO topics ({", ".join(columns)}) SELECT * FROM given WHERE true
        ON CONFLICT (key) DO UPDATE
        SET {", ".join(f"{name} = excluded.{name}" for name in columns[3:])}""",
    )


def _insert(
    database: Database, table: str, columns: tuple[str, ...], rows: Collection[object]
) -> None:
    database.run_on(columns, rows, f"INSERT OR REPLACE INTO {table} SELECT * FROM given")
