"""What has happened to topics, and what people have done."""

from collections.abc import Sequence

import msgspec
from pydantic import ConfigDict, Field

from tdtstream.records import events
from tdtstream.records.analysed import Tag, Tagging
from tdtstream.web.store import log
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries import answers
from tdtstream.web.store.queries.answers import Alert, Milestone, Shape, select
from tdtstream.web.store.queries.selection import (
    LISTED,
    Cursor,
    Name,
    Selection,
    page,
    summaries,
    survivor,
)

#: Whether the command ``c`` can be undone, as far as the viewer can tell.
_CAN_UNDO = """coalesce(c.undone_by IS NULL
    AND c.kind IN ('move', 'retag', 'merge', 'split', 'rename', 'close', 'take_down'), false)"""
#: Joins the milestone ``m`` with its topic ``t``, and with its article ``a`` if that is stored.
_WITH_ARTICLE = """CROSS JOIN topics t ON t.key = m.topic LEFT JOIN articles a
    ON a.key = (SELECT key FROM names WHERE stream = t.stream AND id = m.article_id)"""
_GIVEN = "(SELECT value FROM json_each(:given))"


class AlertQuery(Selection):
    min_importance: float = Field(0, ge=0, le=1)
    limit: int = Field(50, ge=1, le=500)
    cursor: Cursor | None = None


class CommandQuery(Shape):
    model_config = ConfigDict(extra="forbid")

    stream: Name | None = None
    limit: int = Field(50, ge=1, le=500)
    cursor: Cursor | None = None


def milestones(database: Database, topic: int, most: int | None) -> list[Milestone]:
    """A topic's latest entries, oldest first."""
    return select(
        database,
        Milestone,
        f"""SELECT m.*, title, url, undone_by, {_CAN_UNDO} AS can_undo, nullif(iif(
            m.kind = 'regrouped',
            (SELECT name FROM storylines WHERE id = other_id AND state IN {LISTED}),
            (SELECT headline FROM topics WHERE id = other_id)
        ), '') AS other_name
        FROM milestones m {_WITH_ARTICLE} LEFT JOIN commands c ON c.id = m.command_id
        WHERE m.topic = :topic ORDER BY m.rowid DESC LIMIT :most""",
        {"topic": topic, "most": most or -1},
    )[::-1]


def list_alerts(database: Database, query: AlertQuery) -> answers.AlertPage:
    values = query.model_dump()
    source = f"""FROM milestones m INDEXED BY alerts CROSS JOIN topics t ON t.key = m.topic
        WHERE kind = 'trending' AND coalesce(m.importance, 0) >= :min_importance
            AND {query.condition(database)}"""
    count = database.value(f"SELECT count(*) {source}", **values)
    numbers, cursor = page(database, source, values, ("m.at", "m.rowid"))
    return answers.AlertPage(alerts=_alerts(database, numbers), count=count, next=cursor)


def alerts_in(database: Database, topics: Sequence[int]) -> list[Alert]:
    numbers = database.column(
        f"""SELECT rowid AS found FROM milestones INDEXED BY milestones_by_topic
        WHERE topic IN {_GIVEN} AND kind = 'trending' ORDER BY at, rowid""",
        {"given": to_json(topics)},
    )
    return _alerts(database, numbers)


def _alerts(database: Database, numbers: Sequence[int]) -> list[Alert]:
    rows = database.column(
        f"""SELECT json_object(
            'topic', m.topic, 'at', m.at, 'importance', m.importance,
            'article_id', m.article_id, 'title', title, 'url', url, 'source', source
        ) AS found
        FROM json_each(:given) wanted CROSS JOIN milestones m ON m.rowid = wanted.value
        {_WITH_ARTICLE} ORDER BY wanted.key""",
        {"given": to_json(numbers)},
        nested=True,
    )
    topics = summaries(database, [row["topic"] for row in rows])
    return [Alert(**row | {"topic": topic}) for row, topic in zip(rows, topics, strict=True)]


def list_commands(database: Database, query: CommandQuery) -> answers.CommandPage:
    values = query.model_dump()
    source = "FROM commands WHERE (:stream IS NULL OR stream = :stream)"
    count = database.value(f"SELECT count(*) {source}", **values)
    numbers, cursor = page(database, source, values, ("number", "number"))
    listed = _commands(database, f"number IN {_GIVEN} ORDER BY number DESC", given=to_json(numbers))
    return answers.CommandPage(commands=listed, count=count, next=cursor)


def parts_of(database: Database, request_id: str) -> list[answers.Command]:
    """The commands that one request sent. Their ids are ``ID``, ``ID.1``, ``ID.2`` and so on."""
    where = "c.id = :id OR c.id > :id || '.' AND c.id < :id || '/' ORDER BY length(c.id), c.id"
    return _commands(database, where, id=request_id)


def _commands(database: Database, where: str, **values: object) -> list[answers.Command]:
    return select(
        database,
        answers.Command,
        f"""SELECT c.*, c.id AS command_id, {_CAN_UNDO} AS can_undo, (
            SELECT nullif(headline, '') FROM topics WHERE key = {survivor("topics", "c.topic_id")}
        ) AS headline FROM commands c WHERE {where}""",
        values,
    )


def awaits_records(database: Database, command_ids: tuple[str, ...]) -> bool:
    """Whether a topic that these commands changed still has its record from before."""
    told = log.caused_by(database, command_ids)
    seqs = {e.topic_id: e.seq for e in told if isinstance(e, events.TopicEvent)}
    sql = """SELECT 1 FROM json_each(:seqs) told CROSS JOIN topics t ON t.id = told.key
        WHERE t.record_seq < told.value"""
    return bool(database.value(sql, seqs=to_json(seqs)))


def removals(database: Database, command_ids: tuple[str, ...]) -> list[answers.Removal]:
    """What these commands removed. An ``article.removed`` may also name an id that never was."""
    had = database.column(
        f"""SELECT json_array(t.stream, article_id) AS found FROM milestones m
        CROSS JOIN topics t ON t.key = m.topic WHERE command_id IN {_GIVEN} AND kind = 'removed'""",
        {"given": to_json(command_ids)},
        nested=True,
    )
    removed: dict[tuple[str, str], answers.Removal] = {}
    for event in log.caused_by(database, command_ids):
        if isinstance(event, events.ArticleRemoved):
            name = event.stream, event.article_id
            if name not in removed and (event.topic_id or list(name) in had):
                removed[name] = _removal(database, event)
    return list(removed.values())


def _removal(database: Database, event: events.ArticleRemoved) -> answers.Removal:
    values = {"stream": event.stream, "id": event.article_id, "command": event.command_id}
    # The detector knows no reprints of an article that it has forgotten.
    reprints = select(
        database,
        answers.Copy,
        f"""SELECT id AS article_id, source, url FROM articles WHERE key IN (
            SELECT key FROM names WHERE stream = :stream AND id IN {_GIVEN}
            UNION SELECT a.key FROM milestones m CROSS JOIN articles a ON a.topic = m.topic
            WHERE command_id = :command AND m.article_id = :id AND duplicate_of = :id
        )""",
        values | {"given": to_json(event.reprints or [])},
    )
    quoted_by = select(
        database,
        answers.Quotation,
        f"""SELECT 'topic' AS kind, id, headline AS name FROM topics WHERE id IN {_GIVEN} AND named
        UNION ALL SELECT 'storyline', id, name FROM storylines s WHERE id IN {_GIVEN} AND (
            NOT EXISTS (SELECT 1 FROM topics WHERE id = s.id AND named)
            OR (SELECT count(*) FROM json_each(:given) WHERE value = s.id) > 1
        )""",
        {"given": to_json(event.quoted_by or [])},
    )
    return answers.Removal(
        stream=event.stream, article_id=event.article_id, reprints=reprints, quoted_by=quoted_by
    )


def tagging(database: Database, stream: str, article_id: str) -> Tagging:
    """An article's tags, with their keywords and model if the log still has those."""
    for block in reversed(list(log.blocks_about(database, [article_id]))):
        for event in reversed(block.events):
            if (
                isinstance(event, events.ArticleTagged)
                and event.stream == stream
                and event.article_id == article_id
            ):
                return Tagging(event.tags, event.keywords, event.model)
    tags = database.value(
        "SELECT tags FROM names CROSS JOIN articles USING (key) "
        "WHERE names.stream = :stream AND names.id = :id",
        stream=stream,
        id=article_id,
    )
    return Tagging(msgspec.json.decode(tags or "[]", type=list[Tag]), [], None)
