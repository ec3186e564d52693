"""Compiles a kernel that Python calls as one *program*, with the kernels that it calls as *parts*.

Left to itself, numba optimises every function and makes machine code for it, and does both again
inside each of its callers. Doing that once, for the whole program, shortens the first start.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """Intermediate code for programs to link in. It never becomes machine code of its own."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """numba asks for this only to call `set_env`, which needs machine code."""
        return self

    def set_env(self, *_: object) -> None:
        pass


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """Machine code that only Python calls."""

    def finalize(self) -> None:
        self._exported = {symbol.name for symbol in self._definitions() if _is_public(symbol.name)}
        super().finalize()

    def _optimize_final_module(self) -> None:
        # LLVM may inline, specialise and drop a function that nothing outside can call.
        for symbol in self._definitions():
            if symbol.name not in self._exported:
                symbol.linkage = llvm.Linkage.internal
        super()._optimize_final_module()

    def _get_module_for_linking(self) -> Any:
        """The cache stores this beside the machine code. Names alone load ten times as fast."""
        stubs = (f'define void @"{name}"() {{ ret void }}' for name in self._exported)
        return llvm.parse_assembly("\n".join(stubs))

    def _definitions(self) -> list[Any]:
        symbols = (*self._final_module.functions, *self._final_module.global_variables)
        return [symbol for symbol in symbols if not symbol.is_declaration]


def _is_public(symbol: str) -> bool:
    """numba looks up a function's wrapper for Python, and the variable for its environment."""
    return symbol.startswith(("_ZN7cpython", "_ZN08NumbaEnv"))


class _Compiler(Compiler):  # type: ignore[misc]
    library: type[JITCodeLibrary]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class PartCompiler(_Compiler):
    library = _Part


class ProgramCompiler(_Compiler):
    library = _Program
