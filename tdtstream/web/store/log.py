"""Queries on the latest events.

A *place* in the log is an event's number with a checksum of all the events up to it. So another
viewer, or a rebuilt one, accepts a place exactly when the same events lie before it.
"""

from typing import Any, NamedTuple

from tdtstream.web.store.database import Database, to_json

_PAGE_EVENTS = 1000


class Place(NamedTuple):
    number: int
    checksum: int

    def __str__(self) -> str:
        return f"{self.number}-{self.checksum}"


def start(database: Database) -> Place:
    """The place before the oldest event that is kept, or just after it once older ones are gone."""
    oldest = database.value("SELECT min(number) FROM events")
    return Place(0, 0) if oldest in (None, 1) else Place(oldest, _checksum(database, oldest) or 0)


def end(database: Database) -> Place:
    number = database.value("SELECT last_event FROM progress")
    return Place(number, _checksum(database, number) or 0)


def read_after(
    database: Database, place: Place, stream: str | None, types: tuple[str, ...]
) -> tuple[str, Place] | None:
    """The next events as server-sent messages, and the place reached. ``None`` if it is lost."""
    if _checksum(database, place.number) != place.checksum and place != start(database):
        return None
    last = min(place.number + _PAGE_EVENTS, end(database).number)
    messages = database.value(
        """SELECT group_concat(
            'id: ' || number || '-' || checksum || char(10) ||
            'data: ' || replace(replace(body, char(10), ' '), char(13), ' ') || char(10, 10), ''
        ) FROM (
            SELECT * FROM events WHERE number > :after AND number <= :last
                AND (:stream IS NULL OR stream = :stream)
                AND (:types = '[]' OR type IN (SELECT value FROM json_each(:types)))
            ORDER BY number
        )""",
        after=place.number,
        last=last,
        stream=stream,
        types=to_json(types),
    )
    return messages or "", Place(last, _checksum(database, last) or 0)


def caused_by(database: Database, command_ids: tuple[str, ...]) -> list[dict[str, Any]]:
    return database.column(
        """SELECT body AS found FROM events
        WHERE command_id IN (SELECT value FROM json_each(:ids)) ORDER BY number""",
        {"ids": to_json(command_ids)},
        nested=True,
    )


def _checksum(database: Database, number: int) -> int | None:
    found: int | None = database.value("SELECT checksum FROM events WHERE number = :n", n=number)
    return found
