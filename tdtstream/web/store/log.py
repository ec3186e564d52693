"""The latest events, kept for live streams and for the outcomes of commands.

Events are numbered as they are stored, and fall by number into *blocks* of a thousand. A row holds
all that one write added to one block, since a row for each event would cost as much as the rest of
the read model.

A *place* in the log is an event's number with a checksum of all the events up to it. So another
viewer, or a rebuilt one, accepts a place exactly when the same events lie before it.
"""

import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import msgspec

from tdtstream.records import events
from tdtstream.records.events import AnyEvent
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.decoding import decode_lines

#: How many events a live stream can fall behind and still resume.
KEPT_EVENTS = 100_000
BLOCK_EVENTS = 1000

#: The fields by which `blocks_about` finds events.
_SUBJECTS = ("article_id", "topic_id", "parent_id", "headline", "name")


class Place(NamedTuple):
    number: int
    checksum: int

    def __str__(self) -> str:
        return f"{self.number}-{self.checksum}"

    def after(self, passed: Sequence[AnyEvent]) -> "Place":
        # A sum ignores order, so viewers that read the partitions in different orders agree.
        total = sum([zlib.crc32(event.id.encode()) for event in passed], self.checksum)
        return Place(self.number + len(passed), total & 0xFFFFFFFF)


class Block(NamedTuple):
    """Consecutive events of one block."""

    start: Place
    events: list[AnyEvent]


def append(database: Database, new: list[AnyEvent]) -> Place:
    """Add events, drop the blocks that have become too old, and return the new end."""
    place = end(database)
    oldest = _block_start(place.number + len(new) - KEPT_EVENTS)
    database.run("DELETE FROM log WHERE number < :oldest", oldest=oldest)
    while new:
        room = BLOCK_EVENTS - place.number % BLOCK_EVENTS
        fitting, new = new[:room], new[room:]
        if place.number >= oldest:
            _insert(database, Block(place, fitting))
        place = place.after(fitting)
    database.run(
        "UPDATE progress SET last_event = :number, checksum = :checksum", **place._asdict()
    )
    return place


def overwrite(database: Database, block: Block) -> None:
    """Store a block from `blocks_about` again, with its text altered."""
    database.run(
        "DELETE FROM log WHERE number >= :first AND number < :first + :count",
        first=block.start.number,
        count=len(block.events),
    )
    _insert(database, block)


def start(database: Database) -> Place:
    """The place before the oldest event that is kept."""
    sql = "SELECT json_array(number, checksum) FROM log ORDER BY number LIMIT 1"
    return _place(oldest) if (oldest := database.value(sql)) else end(database)


def end(database: Database) -> Place:
    return _place(database.value("SELECT json_array(last_event, checksum) FROM progress"))


def read_after(
    database: Database, place: Place, stream: str | None, types: tuple[str, ...], watch: str | None
) -> tuple[str, Place] | None:
    """The next events as server-sent messages, and the place reached. ``None`` if it is lost."""
    if place == end(database):
        return "", place
    block = _read(database, place.number)
    if block is None:
        return None
    seen = place.number - block.start.number
    if block.start.after(block.events[:seen]) != place:
        return None
    messages = []
    for index, event in enumerate(block.events[seen:], seen):
        place = place.after([event])
        for told in (event,) if watch is None else _for_watch(database, block, index, watch):
            if stream in (None, told.stream) and (not types or told.type in types):
                mark = f"id: {place}\n" if told is event else ""
                messages.append(f"{mark}data: {to_json(told)}\n\n")
    return "".join(messages), place


def _for_watch(database: Database, block: Block, index: int, watch: str) -> list[AnyEvent]:
    """What a watch's stream says of one event.

    A match comes with its article's outcome, which has the title. An alert is told if a matching
    article set it off. Every removal is told.
    """
    event = block.events[index]
    if isinstance(event, events.TopicTrending):
        return [event] if _was_matched(database, block, index, event, watch) else []
    if not (isinstance(event, events.ArticleMatched) and watch in event.watches):
        return [event] if isinstance(event, events.ArticleRemoved) else []
    for earlier in _before(database, block, index, event.article_id):
        if isinstance(earlier, events.Placement) and (
            (earlier.stream, earlier.article_id) == (event.stream, event.article_id)
        ):
            return [earlier, event]
    return [event]


def _was_matched(
    database: Database, block: Block, index: int, alert: events.TopicTrending, watch: str
) -> bool:
    """An article's matches lie between its outcome and its alert."""
    for earlier in _before(database, block, index, alert.article_id):
        if isinstance(earlier, events.Placement | events.ArticleMatched) and (
            (earlier.stream, earlier.article_id) == (alert.stream, alert.article_id)
        ):
            if isinstance(earlier, events.Placement):
                return False
            if watch in earlier.watches:
                return True
    return False


def _before(database: Database, block: Block, index: int, subject: str) -> Iterator[AnyEvent]:
    """Events before this one, latest first. Blocks without the subject are passed over."""
    yield from reversed(block.events[:index])
    for other in reversed(list(blocks_about(database, [subject]))):
        yield from reversed(other.events[: max(block.start.number - other.start.number, 0)])


def caused_by(database: Database, command_ids: tuple[str, ...]) -> list[AnyEvent]:
    found = _blocks(database, "command_ids", command_ids)
    return [event for block in found for event in block.events if event.command_id in command_ids]


def blocks_about(database: Database, subjects: Collection[str]) -> Iterator[Block]:
    """The blocks in which some event has one of these ids, headlines or names."""
    return _blocks(database, "subjects", subjects)


def _blocks(database: Database, column: str, wanted: Collection[str]) -> Iterator[Block]:
    numbers = database.column(
        f"""SELECT DISTINCT number - number % {BLOCK_EVENTS} AS found
        FROM log CROSS JOIN json_each({column}) listed
        WHERE {column} IS NOT NULL AND listed.value IN (SELECT value FROM json_each(:wanted))""",
        {"wanted": to_json(list(wanted))},
    )
    return filter(None, (_read(database, number) for number in sorted(numbers)))


def _read(database: Database, number: int) -> Block | None:
    """The events from the start of the row that holds event `number` + 1 to its block's end."""
    first = database.value(
        """SELECT json_array(number, checksum) FROM log
        WHERE number BETWEEN :block AND :number ORDER BY number DESC LIMIT 1""",
        block=_block_start(number),
        number=number,
    )
    if first is None:
        return None
    place = _place(first)
    lines = database.value(
        """SELECT group_concat(lines, '') FROM (
            SELECT lines FROM log WHERE number >= :first AND number < :next ORDER BY number
        )""",
        first=place.number,
        next=_block_start(number) + BLOCK_EVENTS,
    )
    return Block(place, decode_lines(lines))


def _insert(database: Database, block: Block) -> None:
    command_ids = {event.command_id for event in block.events if event.command_id}
    subjects = {getattr(event, name, "") for name in _SUBJECTS for event in block.events}
    database.run(
        """INSERT INTO log VALUES (
            :number, :checksum, nullif(:command_ids, '[]'), :subjects, CAST(:lines AS TEXT)
        )""",
        **block.start._asdict(),
        command_ids=to_json(command_ids),
        subjects=to_json(subjects),
        lines=events.encode_lines(block.events),
    )


def _block_start(number: int) -> int:
    return number - number % BLOCK_EVENTS


def _place(pair: str) -> Place:
    return msgspec.json.decode(pair, type=Place)
