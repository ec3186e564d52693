"""How hot loops are compiled. This package is the only one that uses numba's internals."""

from tdtstream.jit.intrinsics import prefetch
from tdtstream.jit.kernels import bind, inlined, kernel, on_compiling, vector_kernel

__all__ = ["bind", "inlined", "kernel", "on_compiling", "prefetch", "vector_kernel"]
