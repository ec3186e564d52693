"""How hot loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, cache it on disk, and keep its signature for mypy."""
    return cast(Callable[P, R], numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vector_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `kernel` whose sums may be reordered for SIMD, so their last bits depend on the CPU."""
    compile_ = numba.njit(
        cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"}
    )
    return cast(Callable[P, R], compile_(function))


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
