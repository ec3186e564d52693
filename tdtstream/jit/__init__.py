"""How hot loops are compiled. Changes to numba's compiler stay in this package."""

from tdtstream.jit.intrinsics import prefetch
from tdtstream.jit.kernels import bind, inlined, kernel, on_compiling, vector_kernel

__all__ = ["bind", "inlined", "kernel", "on_compiling", "prefetch", "vector_kernel"]
