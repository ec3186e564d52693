"""What the model holds, for those who feed it or send commands."""

import msgspec

from tdtstream.records.topics import STORYLINE_PREFIX
from tdtstream.web.store.database import Database

#: A command that comes before any article is answered in the stream that it names, since every
#: event needs one. Such a stream is not offered until it has had an article or a topic.
STREAMS_IN_USE = "streams WHERE clock OR articles OR live_topics"


def stream_names(database: Database) -> list[str]:
    return database.column(f"SELECT name AS found FROM {STREAMS_IN_USE} ORDER BY name", {})


def seqs(database: Database) -> dict[str, int]:
    """The last event of each stream."""
    found = database.value("SELECT json_group_object(name, seq) FROM streams")
    return msgspec.json.decode(found, type=dict[str, int])


def removals_id(database: Database) -> str | None:
    return database.value("SELECT removals_id FROM progress") or None


def recorded_keys(database: Database) -> list[str]:
    return database.column(
        """SELECT id AS found FROM topics WHERE record_seq IS NOT NULL
        UNION ALL SELECT :prefix || id FROM storylines WHERE record_seq IS NOT NULL""",
        {"prefix": STORYLINE_PREFIX},
    )
