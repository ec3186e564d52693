"""The body of `replay`: its output, progress bar, signals and saved state."""

import contextlib
import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tdtstream.cli.inputs import read_batches, total_bytes
from tdtstream.errors import DamagedDataError, IncompatibleDataError, TdtstreamError
from tdtstream.records.articles import RecordBatch
from tdtstream.records.events import encode_lines
from tdtstream.settings import Settings
from tdtstream.steps.playback import Playback, Played
from tdtstream.steps.pool import AnalyserPool
from tdtstream.steps.rejections import RejectionWindow
from tdtstream.steps.state import claim_state, load_state, save_state

if TYPE_CHECKING:
    from rich.progress import Progress

    from tdtstream.detection import Detector

#: A shell reports death by a signal as this plus the signal's number.
_SIGNALLED = 128


class OutputError(Exception):
    """Some events may not have been delivered, so the state must not be saved."""


def print_events(files: Sequence[str], settings: Settings, state: Path | None) -> int:
    """Return the exit status."""
    with contextlib.ExitStack() as stack:
        report = _Report(total_bytes(files))
        if state:
            stack.enter_context(claim_state(state))
        pool = stack.enter_context(AnalyserPool(settings))
        batches = read_batches(files, settings, on_bytes=report.count_bytes)
        playback = Playback(map(report.mark, batches), pool)
        stack.callback(playback.stop)
        detector = _open_detector(settings, state)
        pool.ready.result()
        # The detector's state is large and has no cycles, so scanning it often is wasted time.
        gc.freeze()
        gc.set_threshold(100_000, 50, 100)
        signals = stack.enter_context(_stopping_on_signals(playback))
        failure = None
        try:
            with report.progress_bar():
                for played in playback.play(detector.process):
                    report.add(played)
        except OutputError as error:
            return _abandon_output(error, state)
        except TdtstreamError as error:
            failure = error  # The input failed between two batches, and the state is sound.
        if state:
            save_state(state, detector.freeze().encode())
        report.finish()
        if failure:
            raise failure
        if signals and state:
            _say(f"stopped early: {state} holds the first {report.records:,} records of this run")
        return _SIGNALLED + signals[0] if signals else int(report.rejected > 0)


def _open_detector(settings: Settings, state: Path | None) -> "Detector":
    # Imported only now, so that the workers start meanwhile.
    from tdtstream.detection import Detector, warm_up

    warm_up()
    saved = load_state(state) if state else None
    if saved is None:
        return Detector(settings.detector)
    try:
        return Detector.restore(saved, settings.detector)
    except (DamagedDataError, IncompatibleDataError) as error:
        raise TdtstreamError(f"cannot use the state in {state}: {error}") from error


@contextlib.contextmanager
def _stopping_on_signals(playback: Playback) -> Iterator[list[int]]:
    """The first Ctrl-C or SIGTERM lets the batch finish, and a second ends the process."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)
        playback.stop()

    previous = {each: signal.signal(each, stop) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _abandon_output(error: OutputError, state: Path | None) -> int:
    # Otherwise Python tries to flush again at exit, and complains.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error.__cause__, BrokenPipeError) and not state:
        return _SIGNALLED + signal.SIGPIPE
    unsaved = f", so the state in {state} is unchanged" if state else ""
    raise TdtstreamError(f"cannot write the events ({error}){unsaved}")


def _say(message: str) -> None:
    print(f"tdtstream: {message}", file=sys.stderr)


class _Report:
    """Events on standard output, and everything else on standard error."""

    def __init__(self, total: int | None) -> None:
        self.records = 0
        self.rejected = 0
        self._total = total
        self._bytes = 0
        #: Reading runs ahead of printing, so this holds how far in each waiting batch ends.
        self._marks: deque[int] = deque()
        self._window = RejectionWindow()
        self._advised = False
        self._bar: Progress | None = None

    def count_bytes(self, count: int) -> None:
        self._bytes += count

    def mark(self, batch: RecordBatch) -> RecordBatch:
        self._marks.append(self._bytes)
        return batch

    @contextlib.contextmanager
    def progress_bar(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console
        from rich.progress import Progress

        self._bar = Progress(console=Console(stderr=True), redirect_stdout=False, transient=True)
        self._bar.add_task("0 records", total=self._total)
        with self._bar:
            yield

    def add(self, played: Played) -> None:
        self._write(encode_lines(played.events))
        self.records += len(played.batch.records)
        self.rejected += len(played.rejections)
        for index in range(len(played.batch.records)):
            rejection = played.rejections.get(index)
            self._window.add(rejection)
            if rejection:
                print(f"{played.batch.where(index)}: {rejection.message}", file=sys.stderr)
                if self._window.alarmed and not self._advised:
                    self._advised = True
                    _say(self._window.advice())
        completed = self._marks.popleft()
        if self._bar:
            description = f"{self.records:,} records"
            self._bar.update(self._bar.task_ids[0], completed=completed, description=description)

    def finish(self) -> None:
        # The advice comes last even if it was given before, since that has long scrolled away.
        if self._window.mostly_rejected:
            _say(self._window.advice())
        elif self.rejected:
            _say(f"{self.rejected:,} of {self.records:,} records were rejected")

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
