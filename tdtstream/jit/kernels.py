"""The decorators that make kernels, and the ways to call them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial, update_wrapper
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_args

import numba
from numba.core import event
from numba.core.types import unliteral
from numba.extending import models, register_model

from tdtstream.jit.cache import KernelCache
from tdtstream.jit.linking import PartCompiler, ProgramCompiler

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, cache it on disk, and keep its signature for mypy."""
    return cast(Callable[P, R], _Kernel(function))


def vector_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A `kernel` whose sums may be reordered for SIMD, so their last bits depend on the CPU."""
    return cast(Callable[P, R], _Kernel(function, fastmath={"reassoc", "contract", "nsz"}))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A helper that only kernels call. It may not allocate, and so need count no references."""
    return cast(Callable[P, R], _Kernel(function, forceinline=True, _nrt=False))


class _Kernel:
    """Called from Python it is a program, and called from another kernel it is a part of one."""

    def __init__(self, function: Callable[..., object], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = {"error_model": "numpy", "no_cfunc_wrapper": True, **options}

    def __call__(self, *arguments: object) -> object:
        return self.program(*arguments)

    @cached_property
    def program(self) -> Any:
        compile_ = numba.njit(pipeline_class=ProgramCompiler, nogil=True, **self._options)
        program = compile_(self._function)
        with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
            program._cache = KernelCache(self._function)
        return program

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba takes this for when another kernel calls it."""
        compile_ = numba.njit(pipeline_class=PartCompiler, no_cpython_wrapper=True, **self._options)
        self._part = compile_(self._function)  # The type holds it only weakly.
        return _PartType(self._part)


class _PartType(numba.types.Dispatcher):  # type: ignore[misc]
    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        """numba would compile the function again for each constant that it is called with."""
        return super().get_call_type(context, tuple(map(unliteral, arguments)), keywords)


register_model(_PartType)(models.OpaqueModel)


def bind(function: Callable[Concatenate[S, P], R], state: S) -> Callable[P, R]:
    """A kernel, compiled now, with `state` as its first argument.

    The others must be annotated as bytes, int, float, bool or a tuple of those. Calls go
    straight to the machine code, since numba takes longer to work out the type of a struct than
    most kernels take to run.
    """
    return partial(_entry_point(function, numba.typeof(state)), state)


@cache
def _entry_point(function: Any, state_type: object) -> Any:
    _state, *others, _result = function.__annotations__.values()
    return function.program.compile((state_type, *map(numba.typeof, map(_example, others))))


def _example(kind: Any) -> object:
    if fields := get_args(kind):
        return tuple(map(_example, fields))
    if issubclass(kind, tuple):
        return kind(*map(_example, kind.__annotations__.values()))
    return kind()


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
