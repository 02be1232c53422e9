"""What the kernels need from LLVM that Numba does not offer; for kernels and their stages only."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.imputils import RefType, iternext_impl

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
        sizes = dict(shape=[source.nitems], strides=[source.itemsize], itemsize=source.itemsize)
        context.populate_array(view, data=source.data, meminfo=None, **sizes)
        return view._getvalue()

    return flat_type(array), generate


def emit_keep_rolled(builder: Any) -> None:
    nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
    builder.call(nothing, [], attrs=("convergent", "nounwind"))


@intrinsic
def keep_rolled(typing_context: Any) -> Any:
    """Stop LLVM from unrolling or vectorising a loop that is too short to repay the preamble."""
    return types.void(), lambda context, builder, signature, args: emit_keep_rolled(builder)


class _RolledType(types.SimpleIteratorType):
    def __init__(self, index: Any) -> None:
        super().__init__(f"Rolled({index})", index)


@extending.register_model(_RolledType)
class _RolledModel(extending.models.StructModel):
    def __init__(self, manager: Any, rolled: _RolledType) -> None:
        index = rolled.yield_type
        super().__init__(manager, rolled, [("at", types.EphemeralPointer(index)), ("stop", index)])


@extending.lower_builtin("iternext", _RolledType)
@iternext_impl(RefType.UNTRACKED)
def _next_pass(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(loop.at)
    compare = builder.icmp_signed if signature.args[0].yield_type.signed else builder.icmp_unsigned
    goes_on = compare("<", index, loop.stop)
    result.set_valid(goes_on)
    with builder.if_then(goes_on):
        emit_keep_rolled(builder)
        result.yield_(index)
        builder.store(cgutils.increment_index(builder, index), loop.at)


@intrinsic
def rolled(typing_context: Any, stop: Any) -> Any:
    """`range(stop)` with `keep_rolled()` in every pass. An unsigned stop gives unsigned indices."""
    index = types.int64 if stop.signed else types.uint64

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loop = context.make_helper(builder, signature.return_type)
        loop.at, loop.stop = cgutils.alloca_once_value(builder, args[0].type(0)), args[0]
        return loop._getvalue()

    return _RolledType(index)(index), generate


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
        last_byte = builder.sub(size, size.type(1))  # a line further, unless the array is aligned
        builder.call(fetch, [builder.gep(start, [last_byte]), *flags])

    return types.void(array), generate
