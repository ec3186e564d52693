"""What has happened to topics, and what people have done."""

from tdtstream.web.store.database import Database
from tdtstream.web.store.queries.answers import Milestone, select
from tdtstream.web.store.queries.selection import LISTED

#: Whether the command ``c`` can be undone, as far as the viewer can tell.
_CAN_UNDO = """coalesce(c.undone_by IS NULL
    AND c.kind IN ('move', 'retag', 'merge', 'split', 'rename', 'close', 'take_down'), false)"""
#: Joins the milestone ``m`` with its topic ``t``, and with its article ``a`` if that is stored.
_WITH_ARTICLE = """CROSS JOIN topics t ON t.key = m.topic LEFT JOIN articles a
    ON a.key = (SELECT key FROM names WHERE stream = t.stream AND id = m.article_id)"""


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
