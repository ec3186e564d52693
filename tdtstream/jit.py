"""How hot loops are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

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


def bind(function: Callable[Concatenate[S, P], R], state: S) -> Callable[P, R]:
    """A kernel, compiled now, with `state` as its first argument.

    The others must be annotated as bytes, int, float or bool. Calls go straight to the machine
    code, since numba takes longer to work out the type of a struct than most kernels take to run.
    """
    return partial(_entry_point(function, numba.typeof(state)), state)


@cache
def _entry_point(dispatcher: Any, state_type: object) -> Any:
    _state, *others, _result = dispatcher.py_func.__annotations__.values()
    return dispatcher.compile((state_type, *(numba.typeof(kind()) for kind in others)))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_typing: object, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to bring that item into the cache."""

    def emit(context: Any, builder: Any, _signature: object, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        for_reading, every_level, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(instruction, [address, for_reading, every_level, as_data])

    return numba.void(array, numba.int64), emit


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
