"""Going on after events that Kafka deleted before they were read.

Any of them may have removed an article. If notes say which did, only those articles are erased.
Otherwise all are.
"""

from collections.abc import Collection, Sequence

from tdtstream.records.removals import RemovalNote, hash_id
from tdtstream.records.topics import STORYLINE_PREFIX
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.writing.erasure import Removal

_STREAMS = "(SELECT value FROM json_each(:streams))"


def mark(database: Database, streams: Collection[str]) -> list[str]:
    """Note that live topics may lack articles.

    Returns the keys of the records to withdraw, since their labels may come from removed articles.
    """
    values = {"streams": to_json(list(streams)), "prefix": STORYLINE_PREFIX}
    _clear_log(database)
    database.run(
        f"UPDATE topics SET partial = true WHERE state = 'live' AND stream IN {_STREAMS}", **values
    )
    stale = f"(record_seq IS NOT NULL OR state = 'live') AND stream IN {_STREAMS}"
    return database.column(
        f"""SELECT id AS found FROM topics WHERE {stale}
        UNION ALL SELECT :prefix || id FROM storylines WHERE {stale}""",
        values,
    )


def identify(database: Database, notes: Sequence[RemovalNote]) -> list[Removal]:
    """The removals of those articles that are stored."""
    seqs = {(note.stream, note.id_hash): note.seq for note in notes}
    if not seqs:
        return []
    database.define("hash_id", hash_id)
    found = database.column(
        """SELECT json_array(stream, id) AS found FROM names
        WHERE hash_id(id) IN (SELECT value FROM json_each(:hashes))""",
        {"hashes": to_json([note.id_hash for note in notes])},
        nested=True,
    )
    return [
        Removal(stream, article_id, seq, event_number=0)
        for stream, article_id in found
        if (seq := seqs.get((stream, hash_id(article_id))))
    ]


def forget(database: Database, streams: Collection[str]) -> None:
    """Erase all of these streams but people's tags, which hold no text."""
    names = to_json(list(streams))
    for table in ("articles", "topics", "storylines"):
        database.run(f"DELETE FROM {table} WHERE stream IN {_STREAMS}", streams=names)
    database.run(f"DELETE FROM streams WHERE name IN {_STREAMS}", streams=names)
    _clear_log(database)


def _clear_log(database: Database) -> None:
    """A live stream must not resume across the gap, and logged events may quote removed text."""
    database.run("DELETE FROM log")
    database.run("UPDATE progress SET needs_scrub = true")
