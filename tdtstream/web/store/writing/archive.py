"""Topics and storylines that have no record, because the detector has forgotten them.

No new record will correct them, so the viewer works out their figures and labels itself.
"""

import time
from collections.abc import Collection

from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.queries.selection import absorbed, family
from tdtstream.web.store.writing import rows
from tdtstream.web.store.writing.rows import TopicRow

_TOPICS_DROPPED_AT_ONCE = 500
_KEYS = "(SELECT value FROM json_each(:keys))"


def describe(
    database: Database,
    topics: Collection[TopicRow],
    reshaped: Collection[int],
    deserted: Collection[int],
) -> None:
    """Work out the size and period of those `topics` that have no record.

    The `reshaped` ones had articles moved in or out. For `deserted`, see `Changes.deserted`.
    """
    unrecorded = [topic for topic in topics if topic.record_seq is None]
    dated = "FROM articles WHERE topic = topics.key AND at"
    first, last = f"(SELECT min(at) {dated})", f"(SELECT max(at) {dated})"
    # A partial topic has articles that are not stored, so its period can only grow.
    database.run_on(
        ("key",),
        [(topic.key,) for topic in unrecorded],
        f"""UPDATE topics SET
            first_at = iif(partial AND first_at, min(first_at, {first}), {first}),
            last_at = iif(partial AND last_at, max(last_at, {last}), {last})
        WHERE key IN given AND EXISTS (SELECT 1 {dated})""",
    )
    database.run_on(
        ("key",),
        [(topic.key,) for topic in unrecorded if topic.key in reshaped or topic.state == "closed"],
        """UPDATE topics SET size = (SELECT count(*) FROM articles WHERE topic = topics.key)
        WHERE key IN given AND NOT partial""",
    )
    # These may be headed by an article that is not stored in them. A takedown of that article would
    # not find the headline, so it is replaced now.
    closed = (topic for topic in unrecorded if topic.state == "closed")
    if keys := [topic.key for topic in closed if topic.partial or topic.key in deserted]:
        untraceable = rows.load(database, TopicRow, "key", keys)
        for topic in untraceable:
            relabel(database, topic, keep_headline=False)
        rows.store_topics(database, untraceable)


def describe_storylines(database: Database, parent_ids: Collection[str]) -> None:
    """Work out the figures of those that have no record from their topics."""
    members = f"FROM topics t WHERE t.key IN {family('storylines.id')}"
    database.run(
        f"""UPDATE storylines SET (topics, size, first_at, last_at, importance, state, name) = (
            SELECT count(*), coalesce(sum(t.size), 0), coalesce(min(nullif(t.first_at, 0)), 0),
                coalesce(max(t.last_at), 0), coalesce(max(t.importance), 0),
                coalesce(max(t.state), 'emptied'), iif(count(*), storylines.name, '')
            {members}
        ) WHERE id IN {_KEYS} AND record_seq IS NULL AND state IN ('live', 'closed')""",
        keys=to_json(list(parent_ids)),
    )


def relabel(database: Database, topic: TopicRow, keep_headline: bool) -> None:
    """Drop the headlines and keywords that are in none of the topic's stored titles."""
    titles = database.column(
        "SELECT title AS found FROM articles WHERE topic = :key ORDER BY at, key",
        {"key": topic.key},
    )
    if not keep_headline and topic.headline not in titles:
        topic.headline, topic.named = next(filter(None, titles), ""), False
    topic.headlines = {lang: title for lang, title in topic.headlines.items() if title in titles}
    text = "\n".join(titles).casefold()
    topic.keywords = [word for word in topic.keywords if word.casefold() in text]
    if topic.state == "closed" and not titles and not topic.followed:
        topic.state, topic.headline, topic.size = "emptied", "", 0


def drop_old_topics(database: Database, settings: ViewerSettings) -> bool:
    """Apply retention to a bounded number of topics. Returns whether any went."""
    held = database.value("SELECT total(articles) FROM streams")
    keys = database.value(
        """SELECT json_group_array(key) FROM (
            SELECT key, ended_at, sum(size) OVER (ORDER BY ended_at, key) - size AS freed
            FROM (SELECT * FROM topics WHERE ended_at IS NOT NULL ORDER BY ended_at LIMIT :most)
        ) WHERE ended_at < :cutoff OR freed < :excess""",
        most=_TOPICS_DROPPED_AT_ONCE,
        cutoff=time.time() - settings.retention_days * 86_400,
        excess=held - settings.max_articles,
    )
    if keys == "[]":
        return False
    parents = f"SELECT DISTINCT parent_id AS found FROM topics WHERE key IN {_KEYS}"
    parent_ids = database.column(parents, {"keys": keys})
    ids = absorbed(f"SELECT id FROM topics WHERE key IN {_KEYS}")
    database.run(f"DELETE FROM articles WHERE topic IN {_KEYS}", keys=keys)
    database.run(f"DELETE FROM topics WHERE id IN {ids}", keys=keys)
    describe_storylines(database, parent_ids)
    emptied = f"SELECT id FROM storylines WHERE id IN {_KEYS} AND state = 'emptied'"
    database.run(
        f"DELETE FROM storylines WHERE id IN {absorbed(emptied, 'storylines')}",
        keys=to_json(parent_ids),
    )
    return True
