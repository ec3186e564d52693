"""A detector's encoded state, kept in a directory between runs."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from tdtstream.errors import TdtstreamError

_STATE = "detector.state"


def load_state(directory: Path) -> bytes | None:
    """Return ``None`` if nothing has been saved there."""
    with _explained("read the state in", directory):
        try:
            return (directory / _STATE).read_bytes()
        except FileNotFoundError:
            return None


def save_state(directory: Path, data: bytes) -> None:
    """Replace the state atomically: a crash leaves the old one or the new one."""
    with _explained("write the state in", directory):
        directory.mkdir(parents=True, exist_ok=True)
        draft = directory / f"{_STATE}.new"
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(directory / _STATE)
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextlib.contextmanager
def claim_state(directory: Path) -> Iterator[None]:
    """Keep other runs out, and find out before any work whether the state can be written."""
    with _explained("write the state in", directory):
        directory.mkdir(parents=True, exist_ok=True)
        lock = (directory / "lock").open("wb")
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TdtstreamError(f"another run is using the state in {directory}") from None
        yield


@contextlib.contextmanager
def _explained(action: str, directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is not a directory" if directory.is_file() else error.strerror
        raise TdtstreamError(f"cannot {action} {directory}: {cause}") from error
