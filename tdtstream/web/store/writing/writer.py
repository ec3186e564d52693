"""Everything that changes the database. One thread at a time calls it."""

import logging
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tdtstream.records import topics
from tdtstream.records.removals import RemovalNote
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.decoding import decode_event
from tdtstream.web.store.writing import archive, erasure, gaps
from tdtstream.web.store.writing.projection import Projection

T = TypeVar("T")

#: A scrub waits this many times as long as the last one took, so removals cannot stall intake.
_SCRUB_REST = 20
#: How many articles a write holds at full speed.
_USUAL_BATCH = 4000
_ESCAPED_NUL = re.compile(rb"(?<!\\)((?:\\\\)*)\\u0000")

log = logging.getLogger(__name__)


class Writer:
    def __init__(self, path: Path, settings: ViewerSettings) -> None:
        self._settings = settings
        self._database = Database(path)
        self._database.run("PRAGMA cache_size = -32768")
        self._projection = Projection(self._database)
        self._next_scrub = 0.0

    def close(self) -> None:
        self._database.close()

    @property
    def last_event(self) -> int:
        return self._projection.last_event

    def positions(self) -> dict[int, int]:
        stored = self._progress("positions")
        return msgspec.json.decode(stored, type=dict[int, int])

    def write(
        self,
        encoded: Sequence[bytes],
        positions: Mapping[int, int],
        records: Mapping[str, bytes | None],
    ) -> int:
        """Store events, the positions after them, and records. Returns the articles read."""
        batch = _decode_all(decode_event, encoded, "events")
        given = _decode_all(topics.decode, list(filter(None, records.values())), "topic records")
        standing: dict[str, topics.AnyRecord | None] = {record.key: record for record in given}
        standing |= {key: None for key, body in records.items() if body is None}
        articles_before = self._projection.articles_read
        with self._database.transaction():
            self._projection.apply(batch, standing)
            self._settle_names()
            self._database.run("UPDATE progress SET positions = :new", new=to_json(positions))
        return self._projection.articles_read - articles_before

    def _settle_names(self) -> None:
        """Move the new ids in `name_index` to its large part, once there are enough of them.

        Each write rewrites most of the small part, and each move most of the large one. The total
        is least if the small part may grow to the square root of (batch size * all articles).
        """
        last, settled = map(self._progress, ("last_key", "settled_key"))
        if (last - settled) ** 2 > _USUAL_BATCH * last:
            self._database.run("UPDATE name_index SET settled = 1 WHERE settled = 0")
            self._database.run("UPDATE progress SET settled_key = last_key")

    def _progress(self, column: str) -> Any:
        return self._database.value(f"SELECT {column} FROM progress")

    def scrub(self, at_once: bool = False) -> None:
        started = time.monotonic()
        due = at_once or started >= self._next_scrub
        if due and self._progress("needs_scrub"):
            erasure.scrub(self._database)
            self._next_scrub = started + _SCRUB_REST * (time.monotonic() - started)

    def drop_old_topics(self) -> bool:
        with self._database.transaction():
            return archive.drop_old_topics(self._database, self._settings)

    def set_removals_id(self, topic_id: str) -> None:
        self._database.run("UPDATE progress SET removals_id = :id", id=topic_id)

    def bridge_gap(self, streams: Collection[str], missed: Sequence[RemovalNote]) -> None:
        with self._database.transaction():
            stale = gaps.mark(self._database, streams)
            self._projection.apply([], dict.fromkeys(stale))
            self._projection.erase(gaps.identify(self._database, missed))

    def forget(self, streams: Collection[str]) -> None:
        with self._database.transaction():
            gaps.forget(self._database, streams)
        self._projection = Projection(self._database)


def _decode_all(decode: Callable[[bytes], T], bodies: Sequence[bytes], what: str) -> list[T]:
    decoded, faults = [], []
    for body in bodies:
        if rb"\u0000" in body:
            # SQLite's JSON functions would end the string there.
            body = _ESCAPED_NUL.sub(rb"\1\\ufffd", body)
        try:
            decoded.append(decode(body))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            faults.append(error)
    if faults:
        log.warning("the viewer skipped %d unreadable %s: %s", len(faults), what, faults[0])
    return decoded
