"""Tells a person why the very first start is slow, and that it is getting on."""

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
