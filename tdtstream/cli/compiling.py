"""The very first start, which compiles the kernels: shortening it, and showing its progress."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tdtstream.jit import on_compiling

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def showing_compilation(say: Callable[[str], object]) -> Iterator[None]:
    """It says nothing if the kernels have been compiled before."""
    compiled, next_line = 0, 0.0

    def report() -> None:
        nonlocal compiled, next_line
        compiled += 1
        if time.monotonic() >= next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LINES
            opening = "Compiling for this machine, which takes under a minute and happens once."
            say(opening if compiled == 1 else f"Compiled {compiled} functions so far.")

    with on_compiling(report):
        yield


@contextmanager
def compiling_engine_aside() -> Iterator[None]:
    """Meanwhile, another process puts the engine's kernels in the cache, if they are not there.

    numba compiles on one core, so this lets a caller that has other kernels to compile use two.
    """
    program = "from tdtstream.detection import warm_up_engine; warm_up_engine()"
    command = [sys.executable, "-P", "-c", program]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as other:
        try:
            yield
        finally:
            other.kill()
