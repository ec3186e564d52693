"""Choosing topics: the filters that lists, timelines and digests have in common."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, ConfigDict, Field

from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.matches import matched
from tdtstream.web.store.queries.answers import Shape, Topic, select

Name = Annotated[str, Field(min_length=1, max_length=4096)]
#: Where a page ended, as ``MARK_KEY``: the value that its last row was sorted by, and its key.
Cursor = Annotated[str, Field(pattern=r"^-?[0-9]{1,18}_[0-9]{1,18}$")]
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(1900, 1, 1, tzinfo=UTC), le=datetime(2500, 1, 1, tzinfo=UTC))
]

#: Whether the topic ``t`` has an article from ``:since`` to ``:until``. Its articles are read only
#: if it began before the period and ended after it.
IN_PERIOD = """t.last_at >= :since AND +t.first_at <= :until AND t.size > 0 AND (
    t.first_at >= :since OR t.last_at <= :until
    OR EXISTS (SELECT 1 FROM articles WHERE topic = t.key AND at BETWEEN :since AND :until)
)"""

#: The states of the topics and storylines that lists show.
LISTED = "('live', 'closed')"
SOURCES = "FROM facets WHERE topic = t.key AND kind = 'source'"

_HAS_TAG = "f.topic = t.key AND f.kind = 'tag' AND 4 * f.articles >= t.size"
_GIVEN_TAG = """SELECT a.topic FROM corrections c CROSS JOIN json_each(c.tags) given
    CROSS JOIN names n ON n.stream = c.stream AND n.id = c.article_id
    CROSS JOIN articles a ON a.key = n.key WHERE given.value = :tag"""
#: Under this many topics, it is quicker to start from the tag than to test each topic for it.
_RARE_TAG = 2000


class Selection(Shape):
    model_config = ConfigDict(extra="forbid")

    stream: Name | None = None
    tag: Name | None = None
    """Topics in which a quarter of the articles have this tag, or a person gave it to one."""
    state: Literal["live", "closed"] | None = None
    """Both by default."""
    watch: Name | None = None
    """Topics with an article that this watch has matched."""

    def condition(self, database: Database) -> str:
        """SQL on the topic ``t``, with this selection's fields as its parameters."""
        # A plus stops SQLite from using a column's index, so it uses the one that gives the order.
        terms = ["+t.state = :state" if self.state else f"+t.state IN {LISTED}"]
        if self.stream is not None:
            terms.append("+t.stream = :stream")
        if self.watch is not None:
            terms.append(f"t.key IN (SELECT topic FROM {homes(matched(self.watch))})")
        if self.tag is not None:
            common = f"SELECT 1 FROM facets f WHERE {_HAS_TAG} AND f.name = :tag"
            terms.append(f"(EXISTS ({common}) OR +t.key IN ({_GIVEN_TAG}))")
            tagged = "SELECT topic FROM facets WHERE kind = 'tag' AND name = :tag"
            count = database.value(
                f"SELECT count(*) FROM ({tagged} LIMIT {_RARE_TAG})", tag=self.tag
            )
            if count < _RARE_TAG:
                terms.append(f"t.key IN ({tagged})")
        return " AND ".join(terms)


def homes(keys: str) -> str:
    """SQL for the key, topic and date of each article ``a`` whose key a query gives."""
    return f"({keys}) given CROSS JOIN articles a INDEXED BY homes ON a.key = given.key"


def family(parent_id: str) -> str:
    """SQL for the keys of the live and closed topics whose parent is this SQL expression."""
    member = f"parent_id = {parent_id} AND state IN {LISTED}"
    return f"""(
        SELECT key FROM topics WHERE {member} AND parent_id != id
        UNION ALL SELECT key FROM topics WHERE {member} AND id = {parent_id}
    )"""


def absorbed(ids: str, table: str = "topics") -> str:
    """SQL for the ids that a query gives, and those of all that were merged into them."""
    return f"""(
        WITH RECURSIVE tree (id) AS (
            {ids} UNION SELECT m.id FROM tree CROSS JOIN {table} m ON m.merged_into = tree.id
        ) SELECT id FROM tree
    )"""


def survivor(table: str, id_: str = ":id") -> str:
    """SQL for the key of the row with this id, or of the one that it was merged into."""
    return f"""(
        WITH RECURSIVE chain (key, next) AS (
            SELECT key, merged_into FROM {table} WHERE id = {id_}
            UNION SELECT m.key, m.merged_into FROM chain CROSS JOIN {table} m ON m.id = next
        ) SELECT key FROM chain WHERE next IS NULL
    )"""


def summaries(database: Database, keys: Iterable[int]) -> list[Topic]:
    """The topics with these keys, in the same order."""
    return select(
        database,
        Topic,
        f"""SELECT t.id AS topic_id, t.stream, t.seq, t.state, t.size, t.first_at, t.last_at,
            t.importance, t.parent_id, headline, headlines, keywords, lang, named, known_topic,
            confirmed, followed, trending_at, record_seq IS NULL AND t.state != 'live' AS archived,
            coalesce(languages, iif(lang IS NULL, '[]', json_array(lang))) AS languages,
            coalesce(source_count, (SELECT count(*) {SOURCES})) AS sources,
            (SELECT name FROM storylines WHERE id = t.parent_id AND state IN {LISTED}) AS storyline,
            (SELECT json_group_array(name) FROM (
                SELECT name FROM facets f WHERE {_HAS_TAG} ORDER BY share DESC
            )) AS tags
        FROM json_each(:keys) wanted CROSS JOIN topics t ON t.key = wanted.value
        ORDER BY wanted.key""",
        {"keys": to_json(list(keys))},
    )


def page(
    database: Database,
    source: str,
    values: Mapping[str, Any],
    order: tuple[str, str],
    descending: bool = True,
) -> tuple[list[int], str | None]:
    """The keys on one page of a list, and the next page's cursor if there is one.

    `source` is SQL from ``FROM`` to the end of a ``WHERE``, and `values` include the query's
    ``limit`` and ``cursor``. `order` is SQL for the value to sort by, and for the key.
    """
    (mark, key), (beyond, direction) = order, ("<", "DESC") if descending else (">", "ASC")
    if values["cursor"] is not None:
        source += f" AND ({mark}, {key}) {beyond} {read_cursor(values['cursor'])}"
    rows = database.column(
        f"""SELECT json_array({mark}, {key}) AS found {source}
        ORDER BY {mark} {direction}, {key} {direction} LIMIT :limit + 1""",
        values,
        nested=True,
    )
    return cut_page(rows, values["limit"])


def read_cursor(cursor: str) -> tuple[int, int]:
    mark, key = map(int, cursor.split("_"))
    return mark, key


def cut_page(rows: list[list[int]], limit: int) -> tuple[list[int], str | None]:
    """The keys on one page of `[mark, key]` rows, and the next page's cursor if rows are left."""
    page = rows[:limit]
    return [key for _, key in page], "{}_{}".format(*page[-1]) if len(rows) > limit else None
