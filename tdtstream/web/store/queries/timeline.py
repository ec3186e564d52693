"""Articles counted through time."""

from datetime import UTC, datetime

from pydantic import Field

from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries.answers import Lane, Timeline
from tdtstream.web.store.queries.selection import IN_PERIOD, Moment, Selection, summaries

_BUCKETS = 72
_SPAN_HOURS = (1, 3, 6, 12, *(24 * days for days in (1, 2, 4, 7, 14, 30, 60, 90, 180, 365)))


class TimelineQuery(Selection):
    hours: float | None = Field(None, ge=0.1, le=1_000_000)
    """How far back to look. By default, far enough to take in the latest 300 topics."""
    until: Moment | None = None
    """The stream's clock by default."""
    limit: int = Field(30, ge=1, le=100)


def timeline(database: Database, query: TimelineQuery) -> Timeline:
    where = query.condition(database)
    values = query.model_dump(exclude={"until"})
    until = int(query.until.timestamp()) if query.until else _clock(database, query.stream)
    values["until"] = until
    since = until - round(3600 * (query.hours or _fitting_hours(database, where, values, until)))
    keys = _busiest(database, where, values | {"since": since}, query.limit)
    counts = activity(database, keys, since, until)
    topics = summaries(database, keys)
    return Timeline(
        since=datetime.fromtimestamp(since, UTC) if until else None,
        until=datetime.fromtimestamp(until, UTC),
        lanes=[Lane(topic=t, counts=counts[key]) for key, t in zip(keys, topics, strict=True)],
    )


def _busiest(database: Database, where: str, values: dict[str, object], limit: int) -> list[int]:
    """The topics with the most articles in the period, busiest first."""

    def count_largest(most: int, above: int) -> list[list[int]]:
        return database.column(
            f"""SELECT json_array(articles, key) AS found FROM (
                SELECT key, (
                    SELECT count(*) FROM articles
                    WHERE topic = t.key AND at BETWEEN :since AND :until
                ) AS articles FROM (
                    SELECT t.key FROM topics t WHERE {where} AND +t.size > :above AND {IN_PERIOD}
                    ORDER BY t.size DESC, t.key DESC LIMIT :most
                ) t LIMIT -1 OFFSET 0
            ) WHERE articles ORDER BY articles DESC, key DESC LIMIT :limit""",
            values | {"most": most, "above": above},
            nested=True,
        )

    # Count the largest topics first. Another can displace one of them only if its whole size is
    # over the lowest of their counts, so few others need counting.
    largest = count_largest(limit, above=0)
    bar = largest[-1][0] if len(largest) == limit else 0
    ranked = sorted({*map(tuple, largest + count_largest(-1, above=bar))}, reverse=True)
    return [key for _, key in ranked[:limit]]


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
