"""Queries about one topic, and about single articles."""

import re
from typing import Literal, NamedTuple

from pydantic import ConfigDict, Field

from tdtstream.records.addresses import address_of
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries import answers, history
from tdtstream.web.store.queries.answers import (
    Article,
    ArticlePage,
    Shape,
    TopicDetail,
    epoch_seconds,
    select,
)
from tdtstream.web.store.queries.selection import (
    SOURCES,
    Cursor,
    absorbed,
    family,
    page,
    summaries,
    survivor,
)
from tdtstream.web.store.queries.timeline import activity

#: Whether the article ``a`` is a reprint that is listed under its original. It is not if the
#: original is in another topic, or is itself a reprint.
_FOLDED = """a.duplicate_of IS NOT NULL AND EXISTS (
    SELECT 1 FROM names n CROSS JOIN articles o USING (key)
    WHERE n.stream = a.stream AND n.id = a.duplicate_of AND +o.topic = a.topic
        AND o.duplicate_of IS NULL
)"""
_REPRINTS = """FROM articles r INDEXED BY reprints
    WHERE r.topic = a.topic AND r.duplicate_of = a.id AND a.duplicate_of IS NULL"""
#: Merged topics each bring a first story, and only the earliest is still that.
_JOINED = """CASE WHEN a.joined = 'first_story' AND EXISTS (
    SELECT 1 FROM articles e
    WHERE e.topic = a.topic AND (e.at, e.key) < (a.at, a.key) AND e.joined = 'first_story'
) THEN 'merge' ELSE a.joined END"""
_MENTIONS = f"""FROM mentions m JOIN articles a ON a.key = m.article
    JOIN topics t ON t.key = a.topic
    WHERE m.topic_id IN {absorbed("SELECT :id")} AND a.topic != :key"""
_RELATIVES = f"FROM topics WHERE key IN {family(':parent_id')} AND key != :key"
_TAGS = "FROM facets WHERE topic = :key AND kind = 'tag'"
_MILESTONES = "FROM milestones WHERE topic = :key"
_URL_WORDS = 8


class ArticleQuery(Shape):
    model_config = ConfigDict(extra="forbid")

    order: Literal["newest", "oldest"] = "newest"
    limit: int = Field(50, ge=1, le=500)
    cursor: Cursor | None = None
    whole: bool = False
    """Whether to give all of each article's reprints."""


class Located(NamedTuple):
    """A topic or a storyline."""

    key: int
    id: str
    stream: str


def locate(database: Database, topic_id: str) -> Located | None:
    """The topic with this id, or the one that it was merged into."""
    rows = database.column(
        f"SELECT json_array(key, id, stream) AS found FROM topics WHERE key = {survivor('topics')}",
        {"id": topic_id},
        nested=True,
    )
    return Located(*rows[0]) if rows else None


def topic_detail(database: Database, topic_id: str, whole: bool = False) -> TopicDetail | None:
    if (located := locate(database, topic_id)) is None:
        return None
    [topic] = summaries(database, [located.key])
    values = located._asdict() | {"parent_id": topic.parent_id}

    def count(rows: str) -> int:
        return int(database.value(f"SELECT count(*) {rows}", **values))

    related = database.column(
        f"SELECT key AS found {_RELATIVES} ORDER BY size DESC LIMIT 30", values
    )
    span = epoch_seconds(topic.first_at), epoch_seconds(topic.last_at)
    return TopicDetail(
        **dict(topic),
        source_names=database.column(
            f"""SELECT value AS found FROM topics t, json_each(coalesce(source_names, (
                SELECT json_group_array(name) FROM (SELECT name {SOURCES} LIMIT 100)
            ))) WHERE t.key = :key""",
            values,
        ),
        top_source_count=count("FROM facets WHERE topic = :key AND kind = 'source'"),
        top_sources=select(
            database,
            answers.Source,
            f"""SELECT name AS source, articles FROM facets WHERE topic = :key AND kind = 'source'
            ORDER BY articles DESC, name {_limit(50, whole)}""",
            values,
        ),
        tag_shares=select(
            database,
            answers.TagShare,
            f"""SELECT name AS tag, coalesce(share / sum(share) OVER (), 0) AS share
            {_TAGS} ORDER BY 2 DESC {_limit(50, whole)}""",
            values,
        ),
        milestones=history.milestones(database, located.key, None if whole else 100),
        related=summaries(database, related),
        mentions=select(
            database,
            answers.Mention,
            f"""SELECT a.id AS article_id, title, url, source, published_at, t.id AS topic_id,
            sum(share) AS share {_MENTIONS}
            GROUP BY m.article ORDER BY m.article DESC {_limit(30, whole)}""",
            values,
        ),
        tag_count=count(_TAGS),
        milestone_count=count(_MILESTONES),
        related_count=count(_RELATIVES),
        mention_count=count(f"FROM (SELECT DISTINCT m.article {_MENTIONS})"),
        activity=activity(database, [located.key], *span)[located.key],
    )


def topic_articles(database: Database, topic_id: str, query: ArticleQuery) -> ArticlePage | None:
    if (located := locate(database, topic_id)) is None:
        return None
    source = f"FROM articles a WHERE a.topic = :topic AND NOT ({_FOLDED})"
    values = query.model_dump() | {"topic": located.key}
    keys, cursor = page(database, source, values, ("a.at", "a.key"), query.order == "newest")
    return ArticlePage(articles=_articles(database, keys, query.whole), next=cursor)


def find_articles(
    database: Database, stream: str | None, article_id: str | None, url: str | None
) -> list[Article]:
    """The articles with this id, or at this URL however it is spelt."""
    streams = "SELECT name FROM streams WHERE :stream IS NULL OR name = :stream"
    keys = database.column(
        f"SELECT key AS found FROM names WHERE stream IN ({streams}) AND id = :id",
        {"stream": stream, "id": article_id},
    )
    return _articles(database, sorted({*keys, *(_at(database, stream, url) if url else ())}))


def _at(database: Database, stream: str | None, url: str) -> list[int]:
    """A URL is seldom asked for and has no index. A scan finds those with its longest words."""
    address = address_of(url)
    path = address.split("/", 3)[-1] if address.count("/") > 2 else ""
    words = sorted(re.findall("[A-Za-z0-9]+", path), key=len)[-_URL_WORDS:]
    likely = database.column(
        f"""SELECT json_array(key, url) AS found FROM articles
        WHERE url IS NOT NULL AND (:stream IS NULL OR stream = :stream)
        {"".join(f" AND instr(url, :word{n})" for n in range(len(words)))}""",
        {"stream": stream} | {f"word{n}": word for n, word in enumerate(words)},
        nested=True,
    )
    return [key for key, stored in likely if address_of(stored) == address]


def corrections(database: Database) -> list[answers.Correction]:
    return select(database, answers.Correction, "SELECT * FROM corrections", {})


def _limit(rows: int, whole: bool) -> str:
    return "" if whole else f"LIMIT {rows}"


def _articles(database: Database, keys: list[int], whole: bool = False) -> list[Article]:
    return select(
        database,
        Article,
        f"""SELECT a.id AS article_id, title, url, source, published_at, a.stream,
            t.id AS topic_id, {_JOINED} AS joined, score, shared_words, actor,
            coalesce(tags, '[]') AS tags,
            (SELECT count(*) {_REPRINTS}) AS reprint_count,
            (SELECT json_group_array(json_object(
                'article_id', id, 'title', title, 'url', url, 'source', source,
                'published_at', published_at
            )) FROM (SELECT * {_REPRINTS} {_limit(100, whole)})) AS reprints
        FROM json_each(:keys) wanted CROSS JOIN articles a ON a.key = wanted.value
            CROSS JOIN topics t ON t.key = a.topic
        ORDER BY wanted.key""",
        {"keys": to_json(keys)},
    )
