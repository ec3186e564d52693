"""A watch's articles: counted, listed, and grouped by storyline and topic."""

from itertools import groupby
from operator import itemgetter

from pydantic import ConfigDict, Field

from tdtstream.records.watches import WatchRecord
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.matches import matched
from tdtstream.web.store.queries.answers import Reprint, Shape, Time, Topic, select
from tdtstream.web.store.queries.selection import Cursor, Name, cut_page, read_cursor, summaries

#: Of each storyline, and of each topic, a page of groups gives this many at most.
_TOPICS, _ARTICLES = 50, 50


class Watch(Shape):
    name: str
    query: str
    articles: int
    """How many of the stored articles it has matched, reprints included."""
    last_at: Time
    """The date of the one that arrived last."""


class Match(Reprint):
    stream: str
    topic_id: str
    lang: str | None
    duplicate_of: str | None
    """For a reprint, the id of the original."""


class MatchPage(Shape):
    articles: list[Match]
    next: str | None


class TopicMatches(Shape):
    topic: Topic
    count: int
    """How many of its articles the watch has matched."""
    articles: list[Match]
    """The latest of them."""


class Group(Shape):
    """A storyline, or a topic that is in none."""

    parent_id: str
    storyline: str | None
    count: int
    """How many of its articles the watch has matched."""
    topic_count: int
    topics: list[TopicMatches]
    """The 50 with the latest matches."""


class GroupPage(Shape):
    groups: list[Group]
    next: str | None


class _Query(Shape):
    model_config = ConfigDict(extra="forbid")

    watch: Name
    stream: Name | None = None
    parent_id: Name | None = None
    cursor: Cursor | None = None


class MatchQuery(_Query):
    topic_id: Name | None = None
    limit: int = Field(50, ge=1, le=500)


class GroupQuery(_Query):
    limit: int = Field(20, ge=1, le=100)
    articles: int = Field(5, ge=1, le=_ARTICLES)
    """How many to give of each topic."""


def describe(database: Database, watches: tuple[WatchRecord, ...]) -> list[Watch]:
    described = []
    for watch in watches:
        [(count, last_at)] = database.column(
            f"""SELECT json_array(count, (SELECT published_at FROM articles WHERE key = last))
            AS found FROM (SELECT count(*) AS count, max(key) AS last FROM ({_keys_of(watch)}))""",
            {"former_topic": watch.former_topic},
            nested=True,
        )
        described.append(Watch(name=watch.name, query=watch.query, articles=count, last_at=last_at))
    return described


def list_matches(database: Database, watch: WatchRecord, query: MatchQuery) -> MatchPage:
    source, values = _source(watch, query)
    if query.topic_id is not None:
        source += " AND t.id = :topic_id"
    rows = database.column(
        f"""SELECT json_array(a.at, a.key) AS found {source} AND (a.at, a.key) < (:mark, :tie)
        ORDER BY a.at DESC, a.key DESC LIMIT :limit + 1""",
        values,
        nested=True,
    )
    keys, cursor = cut_page(rows, query.limit)
    return MatchPage(articles=_matches(database, keys), next=cursor)


def group_matches(database: Database, watch: WatchRecord, query: GroupQuery) -> GroupPage:
    source, values = _source(watch, query)
    groups = database.column(
        f"""SELECT json_array(max(a.at), max(a.key), t.parent_id, count(*), count(DISTINCT t.key))
        AS found {source} GROUP BY t.parent_id HAVING (max(a.at), max(a.key)) < (:mark, :tie)
        ORDER BY max(a.at) DESC, max(a.key) DESC LIMIT :limit + 1""",
        values,
        nested=True,
    )
    _, cursor = cut_page([row[:2] for row in groups], query.limit)
    groups = groups[: query.limit]
    topics = _topics_in(database, source, values | {"parents": to_json([g[2] for g in groups])})
    return GroupPage(
        groups=[
            Group(
                parent_id=parent_id,
                storyline=topics[parent_id][0].topic.storyline,
                count=count,
                topic_count=topic_count,
                topics=topics[parent_id],
            )
            for _, _, parent_id, count, topic_count in groups
        ],
        next=cursor,
    )


def _topics_in(
    database: Database, source: str, values: dict[str, object]
) -> dict[str, list[TopicMatches]]:
    rows = database.column(
        f"""SELECT json_array(topic, count, key) AS found FROM (
            SELECT *, dense_rank() OVER (PARTITION BY parent_id ORDER BY at DESC, last DESC) AS rank
            FROM (
                SELECT t.parent_id, a.topic, a.key, row_number() OVER latest AS place,
                    count(*) OVER whole AS count, max(a.at) OVER whole AS at,
                    max(a.key) OVER whole AS last
                {source} AND +t.parent_id IN (SELECT value FROM json_each(:parents))
                WINDOW whole AS (PARTITION BY a.topic),
                    latest AS (PARTITION BY a.topic ORDER BY a.at DESC, a.key DESC)
            ) WHERE place <= :articles
        ) WHERE rank <= {_TOPICS} ORDER BY parent_id, rank, place""",
        values,
        nested=True,
    )
    articles = iter(_matches(database, [key for _, _, key in rows]))
    runs = [
        (key, count, [next(articles) for _ in run])
        for (key, count), run in groupby(rows, itemgetter(0, 1))
    ]
    topics = summaries(database, [key for key, _, _ in runs])
    by_parent: dict[str, list[TopicMatches]] = {}
    for topic, (_, count, latest) in zip(topics, runs, strict=True):
        found = TopicMatches(topic=topic, count=count, articles=latest)
        by_parent.setdefault(topic.parent_id, []).append(found)
    return by_parent


def _keys_of(watch: WatchRecord) -> str:
    if watch.former_topic is None:
        return matched(watch.name)
    followed = "SELECT key FROM topics WHERE id = :former_topic"
    return f"{matched(watch.name)} UNION SELECT key FROM articles WHERE topic = ({followed})"


def _source(watch: WatchRecord, query: _Query) -> tuple[str, dict[str, object]]:
    """SQL from ``FROM`` to ``WHERE`` for each article ``a`` and its topic ``t``, and its values."""
    mark, tie = read_cursor(query.cursor) if query.cursor else (1 << 62, 0)
    values = query.model_dump() | {"former_topic": watch.former_topic, "mark": mark, "tie": tie}
    source = f"""FROM ({_keys_of(watch)}) m CROSS JOIN articles a ON a.key = m.key
        CROSS JOIN topics t ON t.key = a.topic
        WHERE (:stream IS NULL OR a.stream = :stream)
            AND (:parent_id IS NULL OR t.parent_id = :parent_id)"""
    return source, values


def _matches(database: Database, keys: list[int]) -> list[Match]:
    return select(
        database,
        Match,
        """SELECT a.id AS article_id, title, url, source, published_at, a.stream, a.lang,
            duplicate_of, t.id AS topic_id
        FROM json_each(:keys) wanted CROSS JOIN articles a ON a.key = wanted.value
            CROSS JOIN topics t ON t.key = a.topic
        ORDER BY wanted.key""",
        {"keys": to_json(keys)},
    )
