"""Output and progress for the commands that read all their input and then report."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tdtstream.errors import TdtstreamError

if TYPE_CHECKING:
    from rich.progress import Progress


def check_destination(path: Path, inputs: Sequence[str]) -> None:
    """Refuse now what would otherwise fail, or do harm, after minutes of work."""
    if path.exists() and not path.is_file():
        cause = "it is not a regular file"
    elif not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        cause = f"{path.parent} is not a directory that can be written to"
    elif path.resolve() in [Path(each).resolve() for each in inputs]:
        cause = "it is one of the inputs"
    else:
        return
    raise TdtstreamError(f"cannot write {path}: {cause}")


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise TdtstreamError(f"cannot write {path}: {error.strerror}") from error


def progress_bar(hidden: bool = False) -> "Progress":
    # Imported only now, since Rich would delay the first event of `replay`.
    from rich.console import Console
    from rich.progress import Progress

    disable = hidden or not sys.stderr.isatty()
    console = Console(stderr=True)
    return Progress(console=console, redirect_stdout=False, transient=True, disable=disable)


def write(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise  # The reader has seen enough, and Typer ends quietly.
    except OSError as error:
        # Otherwise Python tries to flush again at exit, and complains.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise TdtstreamError(f"cannot write the output: {error.strerror}") from error
