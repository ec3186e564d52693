"""How hot loops are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")

#: What a kernel may use from outside its own part of the package.
_SHARED_SOURCES = ("jit.py", "mixture.py", "records/analysed.py", "text/everyday_words.py")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, cache it on disk, and keep its signature for mypy."""
    return cast(Callable[P, R], _compile_and_cache(function))


def vector_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `kernel` whose sums may be reordered for SIMD, so their last bits depend on the CPU."""
    fastmath = {"reassoc", "contract", "nsz"}
    return cast(Callable[P, R], _compile_and_cache(function, fastmath=fastmath))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A helper that only kernels call. It may not allocate, and so need count no references."""
    compile_ = numba.njit(
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    return cast(Callable[P, R], compile_(function))


def _compile_and_cache(function: Callable[..., object], **options: Any) -> Any:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher.enable_caching()
        # numba watches only the kernel's own file. After an upgrade that changed a kernel which
        # it calls, it would go on running the old code.
        index = dispatcher._cache._cache_file
        index._source_stamp = (
            index._source_stamp,
            _sources_digest(Path(function.__code__.co_filename).parent),
        )
    return dispatcher


@cache
def _sources_digest(folder: Path) -> bytes:
    """Of the files beside a kernel, those that all share, and the other kernels of its part."""
    package = Path(__file__).parent
    plain = [*folder.glob("*.py"), *(f for name in _SHARED_SOURCES for f in package.glob(name))]
    part = package.joinpath(*folder.relative_to(package).parts[:1])
    kernels = [file for file in part.rglob("*.py") if b"jit import" in file.read_bytes()]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted({*plain, *kernels})))).digest()
