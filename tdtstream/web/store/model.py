"""The read model as the event loop sees it: news goes in, and answers come out of other threads."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from pathlib import Path
from queue import SimpleQueue
from types import MappingProxyType
from typing import Any, Self, TypeVar

from tdtstream.errors import TdtstreamError
from tdtstream.records.removals import RemovalNote
from tdtstream.settings.viewer import ViewerSettings
from tdtstream.web.store import location
from tdtstream.web.store.database import Database
from tdtstream.web.store.queries import inventory
from tdtstream.web.store.writing.writer import Writer

T = TypeVar("T")

_READERS = 3
_MAX_PENDING_BYTES = 4 * 1024 * 1024
#: After a write, the writer rests this long for each event written, up to a limit, so that the next
#: batch can gather. Each event costs less in a large batch, and a quiet stream is hardly delayed.
_REST_SECONDS, _LONGEST_REST_SECONDS = 0.005, 0.4
_UPKEEP_SECONDS = 1.0
_RATE_SECONDS = 10.0
_MAX_SHARED_ANSWERS = 100


class ReadModel:
    """Made by `open`. Use it from one event loop."""

    def __init__(self, path: Path, settings: ViewerSettings, resources: ExitStack) -> None:
        self._path = path
        self._writer = resources.enter_context(closing(Writer(path, settings)))
        self._connections: SimpleQueue[Database] = SimpleQueue()
        for _ in range(_READERS):
            self._connections.put(resources.enter_context(closing(Database(path))))
        self._reading = resources.enter_context(ThreadPoolExecutor(_READERS, "viewer-read"))
        self._writing = resources.enter_context(ThreadPoolExecutor(1, "viewer-write"))

        self._positions = self._writer.positions()
        self._pending: list[bytes] = []
        self._pending_records: dict[str, bytes | None] = {}
        self._pending_bytes = 0
        self._stored_positions = self.positions()
        self._taken = self._written = 0
        self._behind: set[Hashable] = set()
        self._taken_when_caught_up = 0
        self._arrived = asyncio.Event()
        self._changed = asyncio.Event()
        self._answers: dict[Hashable, asyncio.Future[Any]] = {}
        self._recent: deque[tuple[float, int]] = deque()
        self._opened = time.monotonic()
        self._closing = False
        #: Counts the events stored, in all streams.
        self.last_event = self._writer.last_event
        #: Grows whenever answers may have changed.
        self.version = 0
        self._task = asyncio.create_task(self._keep_up())

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: ViewerSettings, origin: str) -> AsyncIterator[Self]:
        """Open the read model of the events that `origin` names.

        A model that was kept under another origin is emptied, since its positions mean nothing.
        """
        with ExitStack() as resources:
            path = resources.enter_context(location.claim(settings.directory, origin))
            model = cls(path, settings, resources)
            try:
                yield model
            finally:
                model._closing = True
                model._arrived.set()
                await model._task

    def positions(self) -> dict[int, int]:
        """The next offset to read in each partition. One that is absent is read from its start."""
        return dict(self._positions)

    async def take(
        self,
        events: Sequence[bytes],
        positions: Mapping[int, int],
        records: Mapping[str, bytes | None] = MappingProxyType({}),
    ) -> None:
        """Queue encoded events, with the next offset of each partition that they came from, and
        encoded topic records by their keys, with ``None`` for a tombstone.

        Waits only while the queue is full. Raises `TdtstreamError` once a write has failed.
        """
        await self._wait_until(lambda: self._pending_bytes < _MAX_PENDING_BYTES)
        self._pending += events
        self._pending_records.update(records)
        self._pending_bytes += sum(map(len, events)) + sum(map(len, filter(None, records.values())))
        self._taken += len(events) + len(records)
        self._positions.update(positions)
        self._arrived.set()

    async def recorded_keys(self) -> list[str]:
        """The keys of the topic records that are stored."""
        await self._wait_for_writes()
        return await self.ask(inventory.recorded_keys)

    async def seqs(self) -> dict[str, int]:
        """The last event that is stored of each stream."""
        await self._wait_for_writes()
        return await self.ask(inventory.seqs)

    async def removals_id(self) -> str | None:
        """The id of the Kafka topic that notes every removal after the stored events."""
        return await self.ask(inventory.removals_id)

    async def set_removals_id(self, topic_id: str) -> None:
        await self._change(self._writer.set_removals_id, topic_id)

    async def bridge_gap(self, streams: Collection[str], missed: Sequence[RemovalNote]) -> None:
        """These streams have missed events, among which are these removals and no others.

        Their topics count as archived until their records are taken again.
        """
        await self._change(self._writer.bridge_gap, streams, missed)

    async def forget(self, streams: Collection[str]) -> None:
        """Erase streams that have missed events, if nobody can say which were removals."""
        await self._change(self._writer.forget, streams)

    async def _change(self, write: Callable[..., None], *arguments: object) -> None:
        await self._wait_for_writes()
        await self._in_writer(write, *arguments)
        self._announce()

    def set_behind(self, source: Hashable, behind: bool) -> None:
        """Say whether the past is still being read from some source of events or records."""
        if behind:
            self._behind.add(source)
        elif source in self._behind:
            self._behind.remove(source)
            self._taken_when_caught_up = self._taken
            self._wake()

    async def catch_up(self) -> None:
        """Wait until the past is stored. Till then, the model may hold text that was taken down."""
        await self._wait_until(
            lambda: not self._behind and self._written >= self._taken_when_caught_up
        )

    async def settle(self) -> None:
        """Wait until queries see all that was taken."""
        await self._wait_until(lambda: not self.backlog)

    async def _wait_for_writes(self) -> None:
        taken = self._taken
        await self._wait_until(lambda: self._written >= taken)

    async def wait_for_change(self, version: int) -> None:
        await self._wait_until(lambda: self.version > version)

    async def wait_past(self, event_number: int) -> None:
        await self._wait_until(lambda: self.last_event > event_number)

    @property
    def backlog(self) -> int:
        """Events and records taken and not yet stored."""
        return self._taken - self._written

    def articles_per_second(self) -> float:
        now = time.monotonic()
        articles = sum(count for at, count in self._recent if at > now - _RATE_SECONDS)
        return articles / min(max(now - self._opened, 1.0), _RATE_SECONDS)

    async def ask(self, query: Callable[..., T], *arguments: Hashable) -> T:
        """Run ``query(database, *arguments)`` on one snapshot.

        Until the next write, all who ask the same share one answer, which they must not alter.
        """
        key = query, arguments
        if key not in self._answers:
            if len(self._answers) >= _MAX_SHARED_ANSWERS:
                self._answers.clear()
            self._answers[key] = asyncio.wrap_future(
                self._reading.submit(self._read, query, arguments)
            )
        answer: T = await asyncio.shield(self._answers[key])
        return answer

    def _read(self, query: Callable[..., T], arguments: Sequence[Hashable]) -> T:
        database = self._connections.get()
        try:
            with database.transaction():
                return query(database, *arguments)
        finally:
            self._connections.put(database)

    async def _wait_until(self, condition: Callable[[], bool]) -> None:
        while not self._task.done():
            if condition():
                return
            await self._changed.wait()
        self._task.result()  # Raises whatever stopped the writer.
        raise TdtstreamError("the read model is closed")

    async def _keep_up(self) -> None:
        """Write what is queued, batch by batch, with scrubbing and retention in between."""
        try:
            next_upkeep = 0.0
            while not self._closing:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_UPKEEP_SECONDS):
                        await self._arrived.wait()
                rest = min(_REST_SECONDS * len(self._pending), _LONGEST_REST_SECONDS)
                await self._write_pending()
                if time.monotonic() >= next_upkeep:
                    await self._in_writer(self._writer.scrub)
                    if await self._in_writer(self._writer.drop_old_topics):
                        self._announce()
                    else:
                        next_upkeep = time.monotonic() + _UPKEEP_SECONDS
                if self._pending_bytes < _MAX_PENDING_BYTES and not self._closing:
                    await asyncio.sleep(rest)
            await self._write_pending()
            await self._in_writer(self._writer.scrub, True)
        except sqlite3.Error as error:
            raise TdtstreamError(f"cannot write the read model {self._path}: {error}") from error
        finally:
            self._announce()

    async def _write_pending(self) -> None:
        self._arrived.clear()
        batch, records, taken = self._pending, self._pending_records, self._taken
        self._pending, self._pending_records, self._pending_bytes = [], {}, 0
        if taken == self._written and self._positions == self._stored_positions:
            return
        self._wake()
        self._stored_positions = self.positions()
        articles = await self._in_writer(self._writer.write, batch, self._stored_positions, records)
        self._written = taken
        self.last_event = self._writer.last_event
        now = time.monotonic()
        self._recent.append((now, articles))
        while self._recent[0][0] < now - _RATE_SECONDS:
            self._recent.popleft()
        self._announce()

    async def _in_writer(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.wrap_future(self._writing.submit(work, *arguments))

    def _announce(self) -> None:
        """The database has changed, so shared answers are stale."""
        self._answers.clear()
        self.version += 1
        self._wake()

    def _wake(self) -> None:
        """Have each `_wait_until` test its condition again."""
        self._changed.set()
        self._changed = asyncio.Event()
