"""One read-only copy of a model for all the processes of a user.

Mapping the user's own file would share it too, but `cp` over a mapped file changes a model under
its readers, or kills them with SIGBUS. So they map a copy in the temporary directory, named by its
checksum. Each holds a shared lock on it, and a copy that nobody has locked is deleted.
"""

import fcntl
import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import BinaryIO


def map_shared_copy(source: BinaryIO, name: str, verify: Callable[[mmap], None]) -> mmap:
    """Map the copy called `name`, made from `source` if there is none. `verify` may refuse it."""
    directory = _private_directory()
    # A killed process may have left a copy, perhaps incomplete, under the name that is wanted.
    _delete_unused(directory)
    # The source is copied and checked even if a copy exists, since a damaged file still has the
    # intact one's checksum in its header.
    with _locked(directory), tempfile.NamedTemporaryFile(dir=directory) as draft:
        source.seek(0)
        shutil.copyfileobj(source, draft)
        draft.flush()
        with mmap(draft.fileno(), 0, access=ACCESS_READ) as content:
            verify(content)
        try:
            lease = (directory / name).open("rb")
        except FileNotFoundError:
            lease = Path(draft.name).open("rb")  # noqa: SIM115 (it lives as long as the mapping)
            os.link(draft.name, directory / name)
        fcntl.flock(lease, fcntl.LOCK_SH)
    content = mmap(lease.fileno(), 0, access=ACCESS_READ)
    weakref.finalize(content, _release, lease, directory / name)
    return content


def _private_directory() -> Path:
    directory = Path(tempfile.gettempdir()) / f"tdtstream-models-{os.getuid()}"
    directory.mkdir(mode=0o700, exist_ok=True)
    status = directory.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o022:
        raise PermissionError(f"others can write to {directory}: remove it, or set TMPDIR")
    return directory


@contextmanager
def _locked(directory: Path) -> Iterator[None]:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _delete_unused(directory: Path) -> None:
    with _locked(directory):
        for path in directory.iterdir():
            with suppress(FileNotFoundError):
                _release(path.open("rb"), path)


def _release(lease: BinaryIO, path: Path) -> None:
    """Close `lease`, and delete its file unless another lease is held on it."""
    with lease, suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(lease, fcntl.LOCK_EX | fcntl.LOCK_NB)
        path.unlink()
        # A forked process shares its lease, so closing it here need not end the lock.
        fcntl.flock(lease, fcntl.LOCK_UN)
