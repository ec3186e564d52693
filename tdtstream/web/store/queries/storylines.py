"""Storylines: the list of them, and each one told in order."""

from typing import Literal

from pydantic import ConfigDict, Field

from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries import history
from tdtstream.web.store.queries.answers import (
    Shape,
    Storyline,
    StorylineDetail,
    StorylinePage,
    StorylineSummary,
    epoch_seconds,
    select,
)
from tdtstream.web.store.queries.details import Located
from tdtstream.web.store.queries.selection import (
    LISTED,
    Cursor,
    Moment,
    Selection,
    family,
    page,
    summaries,
    survivor,
)
from tdtstream.web.store.queries.timeline import activity

_ORDERS = {"latest": "last_at", "largest": "size"}
_TOPICS_SHOWN = 8
_MEMBERS = f"FROM topics t WHERE t.key IN {family(':id')}"


class StorylineQuery(Selection):
    """A storyline is selected if one of its topics is."""

    q: str = Field("", max_length=500)
    """Words, or parts of words, that must all be in its name."""
    sort: Literal["latest", "largest"] = "latest"
    since: Moment | None = None
    """With `until`, either of which may be left out: a period that its own overlaps."""
    until: Moment | None = None
    limit: int = Field(20, ge=1, le=500)
    cursor: Cursor | None = None


class ChapterQuery(Shape):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(100, ge=1, le=500)
    cursor: Cursor | None = None


def locate(database: Database, parent_id: str) -> Located | None:
    """The storyline with this id, or the one that it was merged into."""
    rows = database.column(
        f"""SELECT json_array(key, id, stream) AS found FROM storylines
        WHERE key = {survivor("storylines")} AND state IN {LISTED}""",
        {"id": parent_id},
        nested=True,
    )
    return Located(*rows[0]) if rows else None


def list_storylines(database: Database, query: StorylineQuery) -> StorylinePage:
    values = query.model_dump() | {
        "since": query.since.timestamp() if query.since else -1e18,
        "until": query.until.timestamp() if query.until else 1e18,
        "words": to_json(query.q.split()),
    }
    state = "+s.state = :state" if query.state else f"+s.state IN {LISTED}"
    where = f"""{state} AND +s.last_at >= :since AND s.first_at <= :until
        AND (:stream IS NULL OR s.stream = :stream)"""
    if query.q.strip():
        where += """ AND NOT EXISTS (
            SELECT 1 FROM json_each(:words) WHERE NOT instr(lower(s.name), lower(value))
        )"""
    if query.tag or query.watch:
        where += f" AND s.id IN (SELECT parent_id FROM topics t WHERE {query.condition(database)})"
    source = f"FROM storylines s WHERE {where}"
    count = database.value(f"SELECT count(*) {source}", **values)
    keys, cursor = page(database, source, values, (f"s.{_ORDERS[query.sort]}", "s.key"))
    listed = [_with_largest_topics(database, each) for each in records(database, keys)]
    return StorylinePage(storylines=listed, count=count, next=cursor)


def storyline_detail(
    database: Database, parent_id: str, query: ChapterQuery
) -> StorylineDetail | None:
    if (located := locate(database, parent_id)) is None:
        return None
    [storyline] = records(database, [located.key])
    values = query.model_dump() | {"id": located.id}
    members = database.column(f"SELECT key AS found {_MEMBERS}", values)
    keys, cursor = page(database, _MEMBERS, values, ("+t.first_at", "t.key"), descending=False)
    span = epoch_seconds(storyline.first_at), epoch_seconds(storyline.last_at)
    return StorylineDetail(
        **dict(storyline),
        topics=summaries(database, keys),
        next=cursor,
        stored_topics=len(members),
        alerts=history.alerts_in(database, keys),
        activity=list(map(sum, zip(*activity(database, members, *span).values(), strict=True))),
    )


def records(database: Database, keys: list[int]) -> list[Storyline]:
    return select(
        database,
        Storyline,
        """SELECT s.*, s.id AS parent_id, s.topics AS topic_count, record_seq IS NULL AS archived
        FROM json_each(:keys) wanted CROSS JOIN storylines s ON s.key = wanted.value
        ORDER BY wanted.key""",
        {"keys": to_json(keys)},
    )


def _with_largest_topics(database: Database, storyline: Storyline) -> StorylineSummary:
    keys = database.column(
        f"SELECT key AS found {_MEMBERS} ORDER BY +size DESC, key LIMIT {_TOPICS_SHOWN}",
        {"id": storyline.parent_id},
    )
    return StorylineSummary(**dict(storyline), topics=summaries(database, keys))
