"""Instructions that kernels need and numba does not offer."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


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
