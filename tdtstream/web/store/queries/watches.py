"""A watch's articles: counted, listed, and grouped by storyline and topic."""

from heapq import nlargest
from itertools import chain

from pydantic import ConfigDict, Field

from tdtstream.records.watches import WatchRecord
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.matches import matched
from tdtstream.web.store.queries.answers import Reprint, Shape, Time, Topic, select
from tdtstream.web.store.queries.selection import (
    Cursor,
    Name,
    cut_page,
    homes,
    page,
    read_cursor,
    summaries,
)

#: A page of groups gives at most this many topics of a storyline, and articles of a topic.
_TOPICS, _ARTICLES = 50, 50

#: The date and key of a topic's latest match, the topic's key, and the date and key of each match.
_TopicRow = tuple[int, int, int, list[tuple[int, int]]]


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
    keys, cursor = page(database, *_source(watch, query), ("a.at", "a.key"))
    return MatchPage(articles=_matches(database, keys), next=cursor)


def group_matches(database: Database, watch: WatchRecord, query: GroupQuery) -> GroupPage:
    source, values = _source(watch, query)
    values["mark"], values["tie"] = read_cursor(query.cursor) if query.cursor else (1 << 62, 0)
    rows = database.column(
        f"""SELECT json_array(
            max(at), max(last), json_group_array(json_array(at, last, topic, json(matches)))
        ) AS found FROM (
            SELECT topic, max(a.at) AS at, max(a.key) AS last,
                json_group_array(json_array(a.at, a.key)) AS matches
            {source} GROUP BY topic
        ) CROSS JOIN topics t ON t.key = topic
        GROUP BY t.parent_id HAVING (max(at), max(last)) < (:mark, :tie)
        ORDER BY max(at) DESC, max(last) DESC LIMIT :limit + 1""",
        values,
        nested=True,
    )
    _, cursor = cut_page([row[:2] for row in rows], query.limit)
    groups = [topics for *_, topics in rows[: query.limit]]
    shown = [nlargest(_TOPICS, topics) for topics in groups]
    found = iter(_with_articles(database, list(chain.from_iterable(shown)), query.articles))
    return GroupPage(
        groups=[
            _group(topics, [next(found) for _ in latest])
            for topics, latest in zip(groups, shown, strict=True)
        ],
        next=cursor,
    )


def _with_articles(database: Database, rows: list[_TopicRow], most: int) -> list[TopicMatches]:
    latest = [[key for _, key in nlargest(most, matches)] for *_, matches in rows]
    articles = iter(_matches(database, list(chain.from_iterable(latest))))
    topics = summaries(database, [topic for *_, topic, _ in rows])
    return [
        TopicMatches(topic=topic, count=len(matches), articles=[next(articles) for _ in keys])
        for topic, (*_, matches), keys in zip(topics, rows, latest, strict=True)
    ]


def _group(rows: list[_TopicRow], shown: list[TopicMatches]) -> Group:
    return Group(
        parent_id=shown[0].topic.parent_id,
        storyline=shown[0].topic.storyline,
        count=sum(len(matches) for *_, matches in rows),
        topic_count=len(rows),
        topics=shown,
    )


def _keys_of(watch: WatchRecord) -> str:
    if watch.former_topic is None:
        return matched(watch.name)
    followed = "SELECT key FROM topics WHERE id = :former_topic"
    return f"{matched(watch.name)} UNION SELECT key FROM articles WHERE topic = ({followed})"


def _source(watch: WatchRecord, query: _Query) -> tuple[str, dict[str, object]]:
    """SQL from ``FROM`` to ``WHERE`` for each matching article ``a``, and its values."""
    values = query.model_dump() | {"former_topic": watch.former_topic}
    columns = {"stream": "stream", "parent_id": "parent_id", "topic_id": "id"}
    terms = [f"t.{column} = :{name}" for name, column in columns.items() if values.get(name)]
    # Reading each match's topic costs more than all the rest, so it is done only for a filter.
    topics = "CROSS JOIN topics t ON t.key = a.topic" if terms else ""
    return f"FROM {homes(_keys_of(watch))} {topics} WHERE {' AND '.join(terms) or 'true'}", values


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
