"""What the kernels need from LLVM that Numba does not offer; for kernels and their stages only."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.np.arrayobj import populate_array

from vr_envs.jit import plain

_INTERPRETED = vars(config)["DISABLE_JIT"]
_CACHE_LINE_BYTES = 64

# An unsigned index skips Numba's test for a negative one.
unsigned: Any = int if _INTERPRETED else np.uintp
signed: Any = int if _INTERPRETED else np.int64


def intrinsic(definition: Any) -> Any:
    """Numba's intrinsic; under NUMBA_DISABLE_JIT, the function of the same name in `plain`."""
    return getattr(plain, definition.__name__) if _INTERPRETED else extending.intrinsic(definition)


@intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    """The number of ones in a 64-bit word."""
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The place of the lowest one in a 64-bit word."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@intrinsic
def flat(typing_context: Any, array: Any) -> Any:
    """`ravel` without the reference counting that Numba's own needs."""
    assert array.layout == "C"
    flat_type = array.copy(ndim=1)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        view = context.make_array(flat_type)(context, builder)
        shape, strides = [source.nitems], [source.itemsize]
        populate_array(view, source.data, shape, strides, source.itemsize, meminfo=None)
        return view._getvalue()

    return flat_type(array), generate


def emit_keep_rolled(builder: Any) -> None:
    nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
    builder.call(nothing, [], attrs=("convergent", "nounwind"))


@intrinsic
def keep_rolled(typing_context: Any) -> Any:
    """Stop LLVM from unrolling or vectorising a loop that is too short to repay the preamble."""
    return types.void(), lambda context, builder, signature, args: emit_keep_rolled(builder)


@intrinsic
def prefetch(typing_context: Any, array: Any) -> Any:
    """Start bringing a contiguous array into the processor's cache, and do not wait for it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        view = context.make_array(array)(context, builder, args[0])
        start = builder.bitcast(view.data, cgutils.voidptr_t)
        size = builder.mul(view.nitems, view.itemsize)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep close, data
        kind = ir.FunctionType(ir.VoidType(), [start.type, *(flag.type for flag in flags)])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        line = size.type(_CACHE_LINE_BYTES)
        with cgutils.for_range_slice(builder, size.type(0), size, line) as (offset, _):
            emit_keep_rolled(builder)
            builder.call(fetch, [builder.gep(start, [offset]), *flags])

    return types.void(array), generate
