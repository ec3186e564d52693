"""What `replay` prints: events on standard output, and everything else on standard error."""

import contextlib
import sys
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tdtstream.cli.output import progress_bar
from tdtstream.cli.rejections import Rejections
from tdtstream.cli.terminal import say
from tdtstream.records.articles import RecordBatch
from tdtstream.records.events import encode_lines
from tdtstream.steps.playback import Played

if TYPE_CHECKING:
    from rich.progress import Progress


class OutputError(Exception):
    """Some events may not have been delivered, so the state must not be saved."""


class Report:
    def __init__(self, total: int | None) -> None:
        self.records = 0
        self.rejections = Rejections()
        self._total = total
        self._bytes = 0
        #: For each batch that is read but not yet printed, the bytes read up to its end.
        self._marks: deque[int] = deque()
        self._advised = False
        self._bar: Progress | None = None

    def count_bytes(self, count: int) -> None:
        self._bytes += count

    def mark(self, batch: RecordBatch) -> RecordBatch:
        """Note how far the reading has come, for the bar to show once `batch` is printed."""
        self._marks.append(self._bytes)
        return batch

    @contextlib.contextmanager
    def progress_bar(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        self._bar = progress_bar()
        self._bar.add_task("0 records", total=self._total)
        with self._bar:
            yield

    def add(self, played: Played) -> None:
        self._write(encode_lines(played.events))
        self.records += len(played.batch.records)
        self.rejections.add(played.batch, played.rejections)
        if self.rejections.are_alarming and not self._advised:
            self._advised = self.rejections.advise()
        completed = self._marks.popleft()
        if self._bar:
            description = f"{self.records:,} records"
            self._bar.update(self._bar.task_ids[0], completed=completed, description=description)

    def finish(self) -> None:
        # The advice comes last even if it was given before, since that has long scrolled away.
        if self.rejections.count and not self.rejections.advise():
            say(f"{self.rejections.count:,} of {self.records:,} records were rejected")

    def _write(self, lines: bytes) -> None:
        bar = self._bar if sys.stdout.isatty() else None
        if bar:
            bar.stop()  # It shares the screen with the events.
        try:
            while lines:  # Under `python -u`, a signal can cut a write short.
                lines = lines[sys.stdout.buffer.write(lines) :]
            sys.stdout.buffer.flush()
        except OSError as error:
            raise OutputError(error.strerror) from error
        if bar:
            bar.start()
