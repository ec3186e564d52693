"""The read model's rows, as the writer holds them in memory."""

from collections.abc import Collection
from datetime import datetime
from operator import attrgetter
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from tdtstream.records.analysed import Tag
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.search import respell

State = Literal["live", "closed", "merged", "emptied"]
#: An article's stream and id.
ArticleName = tuple[str, str]

_JSON_COLUMNS = {"keywords", "headlines", "languages", "source_names"}


class Subject(Struct, array_like=True, gc=False):
    """What topics and storylines have in common. schema.sql explains the fields."""

    key: int
    id: str
    stream: str
    seq: int = 0
    record_seq: int | None = None
    state: State = "closed"
    size: int = 0
    first_at: int = 0
    last_at: int = 0
    importance: float = 0.0
    merged_into: str | None = None


class TopicRow(Subject):
    parent_id: str = ""
    told_parent_id: str | None = None
    headline: str = ""
    headlines: dict[str, str] = {}
    keywords: list[str] = []
    lang: str | None = None
    languages: list[str] | None = None
    source_names: list[str] | None = None
    source_count: int | None = None
    known_topic: str | None = None
    named: int = False
    confirmed: int = False
    followed: int = False
    partial: int = True
    trending_at: int | None = None
    ended_at: float | None = None
    words: str | None = None


class StorylineRow(Subject):
    name: str = ""
    topics: int = 0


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
    lang: str
    #: ``None`` for an edit, which leaves the stored reason for joining as it is.
    joined: str | None = None
    score: float | None = None
    shared_words: list[str] = []
    duplicate_of: str | None = None
    actor: str | None = None


class Move(Struct, array_like=True, gc=False):
    stream: str
    id: str
    topic: int
    #: ``None`` leaves the stored reason for joining as it is.
    cause: str | None
    actor: str | None


S = TypeVar("S", bound=Subject)

_TABLES: dict[type[Subject], str] = {TopicRow: "topics", StorylineRow: "storylines"}


def load(
    database: Database, kind: type[S], by: Literal["id", "key"], wanted: Collection[object]
) -> list[S]:
    cells = (f"json({name})" if name in _JSON_COLUMNS else name for name in kind.__struct_fields__)
    rows = database.value(
        f"""SELECT json_group_array(json_array({", ".join(cells)})) FROM {_TABLES[kind]}
        WHERE {by} IN (SELECT value FROM json_each(:wanted))""",
        wanted=to_json(list(wanted)),
    )
    return msgspec.json.decode(rows, type=list[kind])  # type: ignore[valid-type]


def store_topics(database: Database, topics: Collection[TopicRow]) -> None:
    for topic in topics:
        topic.words = respell(f"{topic.headline} {' '.join(topic.keywords)}")
    _store(database, TopicRow, topics)


def store_storylines(database: Database, storylines: Collection[StorylineRow]) -> None:
    _store(database, StorylineRow, storylines)


def _store(database: Database, kind: type[S], rows: Collection[S]) -> None:
    columns = kind.__struct_fields__
    database.run_on(
        columns,
        # FTS5 writes a new segment whenever a key is lower than the one before.
        sorted(rows, key=attrgetter("key")),
        f"""INSERT INTO {_TABLES[kind]} ({", ".join(columns)}) SELECT * FROM given WHERE true
        ON CONFLICT (key) DO UPDATE
        SET {", ".join(f"{name} = excluded.{name}" for name in columns[3:])}""",
    )
