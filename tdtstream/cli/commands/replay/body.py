"""The body of `replay`: its pool, detector, signals and saved state."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tdtstream.cli.commands.replay.report import OutputError, Report
from tdtstream.cli.commands.replay.tables import Tables
from tdtstream.cli.inputs import read_batches, total_bytes
from tdtstream.cli.terminal import say
from tdtstream.errors import DamagedDataError, IncompatibleDataError, TdtstreamError
from tdtstream.settings import Settings
from tdtstream.sources.watches import read_watches
from tdtstream.steps.outcomes import Outcomes
from tdtstream.steps.playback import Playback
from tdtstream.steps.pool import AnalyserPool
from tdtstream.steps.state import claim_state, load_state, save_state

if TYPE_CHECKING:
    from tdtstream.detection import Detector

#: A shell reports death by a signal as this plus the signal's number.
_SIGNALLED = 128


def print_events(
    files: Sequence[str],
    settings: Settings,
    state: Path | None,
    tables: Tables,
    watches: Path | None,
) -> int:
    """Return the exit status."""
    tables.check([*files, str(watches)] if watches else files)
    with contextlib.ExitStack() as stack:
        report = Report(total_bytes(files))
        if state:
            stack.enter_context(claim_state(state))
        pool = stack.enter_context(AnalyserPool(settings))
        batches = read_batches(files, settings, on_bytes=report.count_bytes)
        playback = Playback(map(report.mark, batches), pool)
        stack.callback(playback.stop)
        queries = read_watches(watches) if watches else {}
        detector = _open_detector(settings, state)
        detector.change_watches(queries)
        outcomes = Outcomes(detector) if tables.articles else None
        pool.ready.result()
        gc.freeze()  # Nothing that is loaded by now need ever be scanned again.
        signals = stack.enter_context(_stopping_on_signals(playback))
        failure = None
        try:
            with report.progress_bar():
                for played in playback.play((outcomes or detector).process):
                    report.add(played)
                    if outcomes:
                        outcomes.add(played)
        except OutputError as error:
            return _abandon_output(error, state)
        except TdtstreamError as error:
            failure = error  # The input failed between two batches, and the state is sound.
        tables.write(outcomes or (), detector.records())
        if state:
            save_state(state, detector.freeze().encode())
        report.finish()
        if failure:
            raise failure
        if signals and state:
            say(f"stopped early: {state} holds the first {report.records:,} records of this run")
        return _SIGNALLED + signals[0] if signals else report.rejections.exit_status


def _open_detector(settings: Settings, state: Path | None) -> "Detector":
    # Imported only now, so that the workers start meanwhile.
    from tdtstream.cli.compiling import showing_compilation
    from tdtstream.detection import Detector, warm_up

    with showing_compilation(say) if sys.stderr.isatty() else contextlib.nullcontext():
        warm_up(for_watches=False, for_meanings=False)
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
