"""The ways in which the daemon ends. Each of them but SIGKILL leaves its cause in the log."""

import faulthandler
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

#: These stop the daemon cleanly.
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
#: This lets a paused analyser go on.
RESUME_SIGNAL = signal.SIGUSR1


@contextmanager
def holding_signals() -> Iterator[None]:
    """Keep signals pending until `release_signals`. Unhandled, they would kill in silence."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {*STOP_SIGNALS, RESUME_SIGNAL})
    try:
        yield
    finally:
        release_signals()


def release_signals() -> None:
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {*STOP_SIGNALS, RESUME_SIGNAL})


def report_crashes() -> None:
    """Have a fault in native code, such as a kernel, print every thread's stack."""
    faulthandler.enable(sys.stderr)


def exit_within(seconds: float, error: BaseException | None) -> None:
    """End the process after `seconds`, unless it has ended by itself."""

    def give_up() -> None:
        if error is None:
            log.warning("stopped without waiting for all its work")
        else:
            log.critical("stopped: %s", str(error) or repr(error))
        os._exit(error is not None)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
