"""Everything that changes the database. One thread at a time calls it."""

import logging
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from tdtstream.records import events
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store.database import Database, to_json
from tdtstream.web.store.writing import erasure
from tdtstream.web.store.writing.projection import Projection

_TOPICS_DROPPED_AT_ONCE = 500
#: A scrub waits this many times as long as the last one took, so removals cannot stall intake.
_SCRUB_REST = 20
#: Articles in a write, when they come as fast as they can.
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

    def write(self, encoded: Sequence[bytes], positions: Mapping[int, int]) -> int:
        """Store events and the positions after them, together. Returns the articles read."""
        batch = []
        faults = []
        for body in encoded:
            if rb"\u0000" in body:
                # SQLite's JSON functions would end the string there.
                body = _ESCAPED_NUL.sub(rb"\1\\ufffd", body)
            try:
                batch.append(events.decode(body))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                faults.append(error)
        if faults:
            log.warning("the viewer skipped %d unreadable events: %s", len(faults), faults[0])
        articles_before = self._projection.articles_read
        with self._database.transaction():
            self._projection.apply(batch)
            self._settle_names()
            self._database.run("UPDATE progress SET positions = :new", new=to_json(positions))
        return self._projection.articles_read - articles_before

    def _settle_names(self) -> None:
        """Settling rewrites most of `name_index`, and until then each write rewrites most of its
        new part. The sum is least if that grows with the square root of the whole."""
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
        """Apply retention to a bounded number of topics. Returns whether any went."""
        held = self._database.value("SELECT total(articles) FROM streams")
        keys = self._database.value(
            """SELECT json_group_array(key) FROM (
                SELECT key, ended_at, sum(size) OVER (ORDER BY ended_at, key) - size AS freed
                FROM (SELECT * FROM topics WHERE ended_at IS NOT NULL ORDER BY ended_at LIMIT :most)
            ) WHERE ended_at < :cutoff OR freed < :excess""",
            most=_TOPICS_DROPPED_AT_ONCE,
            cutoff=time.time() - self._settings.retention_days * 86_400,
            excess=held - self._settings.max_articles,
        )
        if keys == "[]":
            return False
        old = "(SELECT value FROM json_each(:keys))"
        with self._database.transaction():
            for sql in (
                f"DELETE FROM articles WHERE topic IN {old}",
                f"""DELETE FROM topics
                WHERE merged_into IN (SELECT id FROM topics WHERE key IN {old})""",
                f"DELETE FROM topics WHERE key IN {old}",
            ):
                self._database.run(sql, keys=keys)
        return True
