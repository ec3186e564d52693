"""What the model holds, for those who feed it or send commands."""

from tdtstream.records.topics import STORYLINE_PREFIX
from tdtstream.web.store.database import Database


def stream_names(database: Database) -> list[str]:
    return database.column("SELECT name AS found FROM streams ORDER BY name", {})


def recorded_keys(database: Database) -> list[str]:
    return database.column(
        """SELECT id AS found FROM topics WHERE record_seq IS NOT NULL
        UNION ALL SELECT :prefix || id FROM storylines WHERE record_seq IS NOT NULL""",
        {"prefix": STORYLINE_PREFIX},
    )
