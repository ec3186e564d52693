"""Whether the process is alive, and whether it is ready."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

#: Far above the slowest healthy call: compiling the kernels, or restoring the largest state.
_STUCK_SECONDS = 900


class Health:
    """A process that waits for Kafka is unready. It is dead only if its own work hangs.

    A *part* is a named task, such as "detector 0". The process is ready while none is blocked.
    """

    def __init__(self) -> None:
        self._obstacles: dict[str, str] = {}
        self._calls: dict[object, float] = {}

    def block(self, part: str, reason: str) -> None:
        self._obstacles[part] = reason

    def clear(self, part: str) -> None:
        self._obstacles.pop(part, None)

    @contextmanager
    def blocked(self, part: str, reason: str) -> Iterator[None]:
        self.block(part, reason)
        try:
            yield
        finally:
            self.clear(part)

    def unready_reasons(self) -> list[str]:
        return [f"{part}: {reason}" for part, reason in self._obstacles.items()]

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Mark work in another thread, which can hang while the event loop still answers."""
        call = object()
        self._calls[call] = time.monotonic()
        try:
            yield
        finally:
            del self._calls[call]

    def is_alive(self) -> bool:
        return all(time.monotonic() - start < _STUCK_SECONDS for start in self._calls.values())
