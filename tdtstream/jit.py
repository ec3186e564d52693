"""How hot loops are compiled."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rf"^from {_PACKAGE.name}([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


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

    The others must be annotated as bytes, int, float, bool or a NamedTuple of those. Calls go
    straight to the machine code, since numba takes longer to work out the type of a struct than
    most kernels take to run.
    """
    return partial(_entry_point(function, numba.typeof(state)), state)


@cache
def _entry_point(dispatcher: Any, state_type: object) -> Any:
    _state, *others, _result = dispatcher.py_func.__annotations__.values()
    return dispatcher.compile((state_type, *(numba.typeof(_example(kind)) for kind in others)))


def _example(kind: Any) -> object:
    if issubclass(kind, tuple):
        return kind(*map(_example, kind.__annotations__.values()))
    return kind()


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


@contextmanager
def on_compiling(report: Callable[[], object]) -> Iterator[None]:
    """Meanwhile, call `report` whenever a function has been compiled, in any thread."""
    with event.install_listener("numba:compile", _Reporter(report)):
        yield


class _Reporter(event.Listener):  # type: ignore[misc]
    def __init__(self, report: Callable[[], object]) -> None:
        self._report = report

    def on_start(self, _: object) -> None:
        pass

    def on_end(self, _: object) -> None:
        self._report()


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        # numba watches only the kernel's own file. After an upgrade that changed a kernel which
        # it calls, it would go on running the old code.
        digest = _sources_digest(Path(function.__code__.co_filename))
        self._cache_file._source_stamp = self._cache_file._source_stamp, digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import its whole compiler, which is a third of our start-up."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compile_and_cache(function: Callable[..., object], **options: Any) -> Any:
    compile_ = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    dispatcher = compile_(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        dispatcher._cache = _KernelCache(function)
    return dispatcher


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
