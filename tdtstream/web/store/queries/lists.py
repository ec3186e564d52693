"""Queries over many topics: lists, search, the timeline and the hierarchy."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import AwareDatetime, Field

from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries import answers
from tdtstream.web.store.queries.answers import Family, Lane, Timeline, TopicPage, select
from tdtstream.web.store.queries.selection import (
    Cursor,
    Name,
    Selection,
    cut_page,
    family,
    read_cursor,
    summaries,
)
from tdtstream.web.store.search import match_expression

_BUCKETS = 72
_ORDERS = {"latest": "last_at", "newest": "first_at", "largest": "size", "trending": "trending_at"}
_SPAN_HOURS = (1, 3, 6, 12, *(24 * days for days in (1, 2, 4, 7, 14, 30, 60, 90, 180, 365)))
#: Each label or title that matches: its own key as `hit`, and its topic's as `home`.
_MATCHES = """(
    SELECT search.rowid AS hit, coalesce(a.topic, search.rowid) AS home
    FROM search LEFT JOIN articles a INDEXED BY homes ON a.key = search.rowid
    WHERE search MATCH :match AND search.rowid >= :lowest
)"""
_LOWEST_LIVE_KEY = "SELECT min(coalesce(lowest_key, key)) FROM topics WHERE state = 'live'"


class TopicQuery(Selection):
    q: str = Field("", max_length=500)
    """Words that must all be in the topic's label, or all in one of its articles' titles."""
    sort: Literal["latest", "newest", "largest", "trending"] = "latest"
    """By last article (with `q`, the last that matches), first article, size or latest burst."""
    followed: bool | None = None
    """Only the topics that a person follows, or if false only the others."""
    parent_id: Name | None = None
    limit: int = Field(50, ge=1, le=500)
    cursor: Cursor | None = None


class TimelineQuery(Selection):
    hours: float | None = Field(None, ge=0.1, le=1_000_000)
    """How far back to look. By default, far enough to take in the latest 300 topics."""
    until: AwareDatetime | None = Field(
        None, ge=datetime(1900, 1, 1, tzinfo=UTC), le=datetime(2500, 1, 1, tzinfo=UTC)
    )
    """The stream's clock by default."""
    limit: int = Field(30, ge=1, le=100)


class FamilyQuery(Selection):
    limit: int = Field(20, ge=1, le=100)


def list_topics(database: Database, query: TopicQuery) -> TopicPage:
    where = query.condition(database)
    if query.followed is not None:
        where += " AND t.followed" if query.followed else " AND NOT t.followed"
    if query.parent_id is not None:
        where += f" AND t.key IN {family(':parent_id')}"
    values = query.model_dump() | {"most": query.limit + 1}
    if query.cursor is not None:
        values["mark"], values["tie"] = read_cursor(query.cursor)
    if query.q.strip():
        values["match"] = match_expression(database, query.q)
        values["lowest"] = (database.value(_LOWEST_LIVE_KEY) or 0) if query.state == "live" else 0
        if query.sort == "latest":
            return _latest_matches(database, query, where, values)
        where += f" AND t.key IN (SELECT home FROM {_MATCHES})"

    order = f"t.{_ORDERS[query.sort]}"
    if query.sort == "trending":
        where += f" AND {order} IS NOT NULL"
    if query.cursor is not None:
        where += f" AND ({order}, t.key) < (:mark, :tie)"
    rows = database.column(
        f"""SELECT json_array({order}, t.key) AS found FROM topics t WHERE {where}
        ORDER BY {order} DESC, t.key DESC LIMIT :most""",
        values,
        nested=True,
    )
    keys, cursor = cut_page(rows, query.limit)
    return TopicPage(topics=summaries(database, keys), next=cursor)


def _latest_matches(
    database: Database, query: TopicQuery, where: str, values: dict[str, object]
) -> TopicPage:
    """Walk the index from its newest entry, and stop once the page is full."""
    # Here a cursor's `mark` is the newest key when the first page was read, so that arrivals do
    # not shift later pages, and its `tie` is how many topics have been shown.
    newest = values.setdefault("mark", database.value("SELECT last_key FROM progress"))
    shown = int(str(values.setdefault("tie", 0)))
    keys = database.column(
        f"""SELECT DISTINCT t.key AS found FROM {_MATCHES} CROSS JOIN topics t ON t.key = home
        WHERE hit <= :mark AND {where} ORDER BY hit DESC LIMIT :most OFFSET :tie""",
        values,
    )
    return TopicPage(
        topics=summaries(database, keys[: query.limit]),
        next=f"{newest}_{shown + query.limit}" if len(keys) > query.limit else None,
    )


def timeline(database: Database, query: TimelineQuery) -> Timeline:
    where = query.condition(database)
    values = query.model_dump(exclude={"until"})
    until = int(query.until.timestamp()) if query.until else _clock(database, query.stream)
    values["until"] = until
    since = until - round(3600 * (query.hours or _fitting_hours(database, where, values, until)))
    # A large topic may be all but over by `since`, so count more of them than are shown.
    keys = database.column(
        f"""SELECT t.key AS found FROM topics t
        WHERE {where} AND +t.last_at >= :since AND +t.first_at <= :until
        ORDER BY t.size DESC, t.key DESC LIMIT 2 * :limit""",
        values | {"since": since},
    )
    counts = activity(database, keys, since, until)
    busiest = sorted((key for key in keys if any(counts[key])), key=lambda key: -sum(counts[key]))
    keys = busiest[: query.limit]
    topics = summaries(database, keys)
    return Timeline(
        since=datetime.fromtimestamp(since, UTC) if until else None,
        until=datetime.fromtimestamp(until, UTC),
        lanes=[Lane(topic=t, counts=counts[key]) for key, t in zip(keys, topics, strict=True)],
    )


def activity(database: Database, keys: list[int], since: int, until: int) -> dict[int, list[int]]:
    """Each topic's articles in equal parts of a time."""
    counts = {key: [0] * _BUCKETS for key in keys}
    for key, bucket, count in database.column(
        f"""SELECT json_array(topic, bucket, count(*)) AS found FROM (
            SELECT topic, (at - :since) * {_BUCKETS} / (:until - :since + 1) AS bucket
            FROM articles
            WHERE topic IN (SELECT value FROM json_each(:keys)) AND at BETWEEN :since AND :until
        ) GROUP BY topic, bucket""",
        {"keys": to_json(keys), "since": since, "until": until},
        nested=True,
    ):
        counts[key][bucket] = count
    return counts


def _clock(database: Database, stream: str | None) -> int:
    sql = "SELECT max(clock) FROM streams WHERE :stream IS NULL OR name = :stream"
    return int(database.value(sql, stream=stream) or 0)


def _fitting_hours(database: Database, where: str, values: dict[str, object], until: int) -> int:
    oldest = database.value(
        f"""SELECT min(last_at) FROM (
            SELECT t.last_at FROM topics t WHERE {where} AND t.last_at <= :until
            ORDER BY t.last_at DESC LIMIT 300
        )""",
        **values,
    )
    needed = 0 if oldest is None else (until - oldest) / 3600
    return next((hours for hours in _SPAN_HOURS if hours >= needed), _SPAN_HOURS[-1])


def families(database: Database, query: FamilyQuery) -> answers.Families:
    """The parents that hold more than one topic, latest first."""
    members = f"FROM topics WHERE key IN {family('p.parent_id')}"
    rows = database.column(
        f"""SELECT json_array(
            parent_id, (SELECT count(*) {members}), (SELECT sum(size) {members}),
            (SELECT json_group_array(key) FROM (SELECT key {members} ORDER BY size DESC LIMIT 30))
        ) AS found FROM (
            SELECT DISTINCT t.parent_id FROM topics t INDEXED BY topics_by_last
            WHERE {query.condition(database)}
                AND EXISTS (SELECT 1 FROM {family("t.parent_id")} WHERE key != t.key)
            ORDER BY t.last_at DESC LIMIT :limit
        ) p""",
        query.model_dump(),
        nested=True,
    )
    topics = iter(summaries(database, [key for *_, keys in rows for key in keys]))
    return answers.Families(
        parents=[
            Family(parent_id=id_, topic_count=count, size=size, topics=[next(topics) for _ in keys])
            for id_, count, size, keys in rows
        ]
    )


def filters(database: Database) -> answers.Filters:
    return answers.Filters(
        streams=select(database, answers.Stream, "SELECT * FROM streams ORDER BY name", {}),
        tags=database.column("SELECT name AS found FROM tags ORDER BY name", {}),
    )


def totals(database: Database) -> answers.Totals:
    sql = """SELECT max(clock) AS clock, coalesce(sum(live_topics), 0) AS live_topics,
        coalesce(sum(articles), 0) AS articles FROM streams"""
    return select(database, answers.Totals, sql, {})[0]
