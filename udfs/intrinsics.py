"""What kernels need and numba lacks: a quick search for a byte, a quick logarithm, and a hint to the processor."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from tenor.udfs.arrays import Bytes, inner_loop

_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))
_memchr: Any = numba.types.ExternalFunction("memchr", numba.intp(numba.intp, numba.intc, numba.intp))


@inner_loop
def find_byte(data: Bytes, byte: int, start: int, end: int) -> int:
    """The first place of `byte` in `data[start:end]`, or `end`."""
    address = np.int64(data.ctypes.data)
    found = _memchr(address + start, byte, max(end - start, 0))
    return int(found - address) if found else end


@inner_loop
def log(value: float) -> float:
    """Of a positive number, to 14 digits. A loop over it runs four at a time, and one over np.log does not."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    near_1 = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio, series = (near_1 - 1) / (near_1 + 1), 0.0
    for power in range(17, 0, -2):
        series = series * (ratio * ratio) + 2 / power
    return float(np.int32(exponent) * np.log(2.0) + ratio * series)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts loading that element. The index may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # To read, into all caches, data.
        return context.get_dummy_value()

    return numba.void(array, index), emit


prefetch: Any = intrinsic(_prefetch)
