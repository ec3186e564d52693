"""Queries over many topics: lists, search, parents and totals."""

from datetime import datetime, time
from typing import Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from tdtstream.web.store import search
from tdtstream.web.store.database import Database
from tdtstream.web.store.queries import answers
from tdtstream.web.store.queries.answers import Family, TopicPage, select
from tdtstream.web.store.queries.inventory import STREAMS_IN_USE
from tdtstream.web.store.queries.selection import (
    IN_PERIOD,
    Cursor,
    Moment,
    Name,
    Selection,
    cut_page,
    family,
    read_cursor,
    summaries,
)

MOST_COUNTED = 10_000

_ORDERS = {"latest": "last_at", "newest": "first_at", "largest": "size", "trending": "trending_at"}
_SEARCH = """SELECT search.rowid AS hit, coalesce(a.topic, search.rowid) AS home
    FROM search LEFT JOIN articles a INDEXED BY homes ON a.key = search.rowid
    WHERE search MATCH :match"""
#: Each label or title that matches: its own key as `hit`, and its topic's as `home`.
_MATCHES = f"({_SEARCH} AND search.rowid >= :lowest)"
#: Whether the topic ``t`` matches. It reads the index only from its lowest key to its highest.
_IS_MATCH = f"""EXISTS (
    {_SEARCH} AND coalesce(a.topic, search.rowid) = t.key
        AND search.rowid >= coalesce(t.lowest_key, t.key)
        AND search.rowid <= max(coalesce(t.highest_key, 0), t.key)
)"""
_LOWEST_LIVE_KEY = "SELECT min(coalesce(lowest_key, key)) FROM topics WHERE state = 'live'"
#: Testing one topic for a word costs as much as reading this many of its matches.
_HITS_PER_TEST = 240
#: How many of the largest topics are tested for each one that is wanted.
_TRIES = 4
_DATES_SAMPLED = 50


class TopicFilter(Selection):
    q: str = Field("", max_length=500)
    """Words that must all be in the topic's label, or all in one of its articles' titles."""
    sort: Literal["latest", "newest", "largest", "trending"] = "latest"
    """By last article (with `q`, the last that matches), first article, size or latest burst."""
    followed: bool | None = None
    """Only the topics that a person follows, or if false only the others."""
    parent_id: Name | None = None
    since: Moment | None = None
    """With `until`, either of which may be left out: a period in which it has an article."""
    until: Moment | None = None

    def condition(self, database: Database) -> str:
        """All but the search."""
        terms = [super().condition(database)]
        if self.followed is not None:
            terms.append("t.followed" if self.followed else "NOT t.followed")
        if self.parent_id is not None:
            terms.append(f"t.key IN {family(':parent_id')}")
        if self.since or self.until:
            terms.append(f"t.last_at != 0 AND :since <= :until AND {IN_PERIOD}")
        if self.sort == "trending":
            terms.append("t.trending_at IS NOT NULL")
        return " AND ".join(terms)

    def values(self, database: Database) -> dict[str, Any]:
        """The parameters of `condition` and of the search."""
        values = self.model_dump() | {
            "since": self.since.timestamp() if self.since else -1e18,
            "until": self.until.timestamp() if self.until else 1e18,
        }
        if self.q.strip():
            values["match"], values["has_prefix"] = search.match(database, self.q)
            values["lowest"] = (self.state == "live" and database.value(_LOWEST_LIVE_KEY)) or 0
        return values


class TopicQuery(TopicFilter):
    limit: int = Field(50, ge=1, le=500)
    cursor: Cursor | None = None


class FamilyQuery(Selection):
    limit: int = Field(20, ge=1, le=100)


def list_topics(database: Database, query: TopicQuery) -> TopicPage:
    where, values = query.condition(database), query.values(database)
    values["most"] = query.limit + 1
    if query.cursor is not None:
        values["mark"], values["tie"] = read_cursor(query.cursor)
    if "match" in values and query.sort == "latest":
        return _latest_matches(database, query, where, values)

    order = f"t.{_ORDERS[query.sort]}"
    if query.cursor is not None:
        where += f" AND ({order}, t.key) < (:mark, :tie)"
    rows = []
    if "match" in values:
        if query.sort == "largest":
            rows = _largest_matches(database, where, values)
        where += f" AND t.key IN (SELECT home FROM {_MATCHES})"
    if len(rows) <= query.limit:
        rows = database.column(
            f"""SELECT json_array({order}, t.key) AS found FROM topics t WHERE {where}
            ORDER BY {order} DESC, t.key DESC LIMIT :most""",
            values,
            nested=True,
        )
    keys, cursor = cut_page(rows, query.limit)
    return TopicPage(topics=summaries(database, keys), next=cursor)


def count_topics(database: Database, query: TopicFilter) -> answers.TopicCount:
    values = query.values(database)
    source = f"{_MATCHES} CROSS JOIN topics t ON t.key = home" if "match" in values else "topics t"
    count = database.value(
        f"""SELECT count(*) FROM (
            SELECT DISTINCT t.key FROM {source} WHERE {query.condition(database)}
            LIMIT {MOST_COUNTED + 1}
        )""",
        **values,
    )
    return answers.TopicCount(count=min(count, MOST_COUNTED), exact=count <= MOST_COUNTED)


def _largest_matches(database: Database, where: str, values: dict[str, Any]) -> list[list[int]]:
    """Test the largest topics in turn for a common word, at a cost that does not grow with the
    archive. The page falls short if the word is rare, or if too few of them have it."""
    common = _HITS_PER_TEST * values["most"]
    if values["has_prefix"] or search.count_hits(database, values["match"], common) < common:
        return []
    # Rows keep the inner order. An outer ORDER BY would test every candidate before the LIMIT.
    return database.column(
        f"""SELECT json_array(size, key) AS found FROM (
            SELECT key, size, lowest_key, highest_key FROM topics t WHERE {where}
            ORDER BY size DESC, key DESC LIMIT {_TRIES} * :most
        ) t WHERE {_IS_MATCH} LIMIT :most""",
        values,
        nested=True,
    )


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
        streams=select(
            database, answers.Stream, f"SELECT * FROM {STREAMS_IN_USE} ORDER BY name", {}
        ),
        # Each step seeks the next tag in the index, where DISTINCT would read every topic's tags.
        tags=database.column(
            """WITH RECURSIVE tags (found) AS (
                SELECT min(name) FROM facets WHERE kind = 'tag'
                UNION ALL SELECT (SELECT min(name) FROM facets WHERE kind = 'tag' AND name > found)
                FROM tags WHERE found IS NOT NULL
            ) SELECT found FROM tags WHERE found IS NOT NULL""",
            {},
        ),
    )


def has_whole_days(database: Database, zone: ZoneInfo) -> bool:
    """Whether the latest articles have a date and no time, which is read as midnight in `zone`."""
    sql = f"SELECT published_at AS found FROM articles ORDER BY key DESC LIMIT {_DATES_SAMPLED}"
    dates = map(datetime.fromisoformat, database.column(sql, {}))
    return {date.astimezone(zone).time() for date in dates if date.timestamp()} == {time.min}


def totals(database: Database) -> answers.Totals:
    sql = """SELECT max(clock) AS clock, coalesce(sum(live_topics), 0) AS live_topics,
        coalesce(sum(articles), 0) AS articles FROM streams"""
    return select(database, answers.Totals, sql, {})[0]
