"""Keeps compiled kernels on disk, for as long as their sources stay the same."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rf"^from {_PACKAGE.name}([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        # numba watches only the kernel's own file. After an upgrade that changed a kernel which
        # it calls, it would go on running the old code.
        digest = _sources_digest(Path(function.__code__.co_filename))
        self._cache_file._source_stamp = self._cache_file._source_stamp, digest
        # It also writes its index before the code. If it were killed in between, the new index
        # would lead to the old code, unless the two have different names.
        stem = f"{self._impl.filename_base}.{digest.hex()[:12]}"
        self._cache_file._data_name_pattern = stem + ".{number:d}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import its whole compiler, which is a third of our start-up."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _sources_digest(file: Path) -> bytes:
    """Of a kernel's file, and of every file of the package that it imports, however indirectly."""
    found, pending = set(), [file]
    while pending:
        if (source := pending.pop()) not in found:
            found.add(source)
            pending += _imports(source)
    return hashlib.sha256(b"".join(map(_digest, sorted(found)))).digest()


@cache
def _digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


@cache
def _imports(file: Path) -> list[Path]:
    sources = []
    for module, names in _IMPORT.findall(file.read_text("utf-8")):
        path = _PACKAGE.joinpath(*module.split("."))
        for name in re.findall(r"\w+", names):
            homes = (path / f"{name}.py", path.with_suffix(".py"), path / "__init__.py")
            sources.append(next(filter(Path.is_file, homes)))
    return sources
