"""Eight numbers at a time, in one vector register; for kernels and their stages only.

A slot's loops run over five SBSs or ten users, too few for LLVM to vectorise them well, so the hot
ones say so themselves. Arithmetic, comparisons, `min`, `max` and `math.sqrt` work lane by lane, and
a plain number stands for itself in every lane. `convert`, `reinterpret` and `where` take plain
numbers too, so that one formula serves both. `load_wide` gives a long loop sixteen at a time.
"""

import math
import operator
from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from vr_envs.jit import plain
from vr_envs.jit.intrinsics import emit_keep_rolled, intrinsic

WIDTH, WIDE = plain.WIDTH, plain.WIDE
Lanes = Any  # in annotations

_INDEX = ir.IntType(32)


def _indices(values: Iterable[int]) -> Any:
    listed = list(values)
    return ir.Constant(ir.VectorType(_INDEX, len(listed)), listed)


class _LanesType(types.Type):
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _like(kind: Any, dtype: Any) -> Any:
    return _LanesType(dtype, kind.width) if isinstance(kind, _LanesType) else dtype


def _common(*kinds: Any) -> Any:
    """The one type of lanes among these; None if there are none or several."""
    lanes = {kind for kind in kinds if isinstance(kind, _LanesType)}
    return lanes.pop() if len(lanes) == 1 else None


def _repeat(builder: Any, value: Any, width: int = WIDTH) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, _indices([0] * width))


def _as(context: Any, builder: Any, value: Any, kind: Any, target: Any) -> Any:
    if not isinstance(target, _LanesType):
        return context.cast(builder, value, kind, target)
    if isinstance(kind, _LanesType):
        return value
    return _repeat(builder, context.cast(builder, value, kind, target.dtype), target.width)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _compare(builder: Any, symbol: str, dtype: Any, left: Any, right: Any) -> Any:
    if dtype == types.float32:
        return builder.fcmp_ordered(symbol, left, right)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(symbol, left, right)


_COMPARISONS = {operator.lt: "<", operator.gt: ">", operator.eq: "==", operator.ne: "!="}
_EXTREMES: dict[Any, str] = {min: "<", max: ">"}
_ARITHMETIC = {  # LLVM's instruction for floats, signed and unsigned integers
    operator.add: ("fadd", "add", "add"),
    operator.sub: ("fsub", "sub", "sub"),
    operator.mul: ("fmul", "mul", "mul"),
    operator.truediv: ("fdiv", None, None),
    operator.or_: (None, "or_", "or_"),
    operator.xor: (None, "xor", "xor"),
    operator.lshift: (None, "shl", "shl"),
    operator.rshift: (None, "ashr", "lshr"),
}


def _define(operation: Any) -> None:
    def result_type(left: Any, right: Any) -> Any:
        lanes = _common(left, right)
        return _like(lanes, types.boolean) if lanes and operation in _COMPARISONS else lanes

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _common(*signature.args)
        left, right = (
            _as(context, builder, *each, lanes) for each in zip(args, signature.args, strict=True)
        )
        if operation in _COMPARISONS:
            return _compare(builder, _COMPARISONS[operation], lanes.dtype, left, right)
        if operation in _EXTREMES:
            left_wins = _compare(builder, _EXTREMES[operation], lanes.dtype, left, right)
            return builder.select(left_wins, left, right)
        column = 0 if lanes.dtype == types.float32 else 1 if lanes.dtype.signed else 2
        return getattr(builder, str(_ARITHMETIC[operation][column]))(left, right)

    type_callable(operation)(lambda context: result_type)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(operation, *kinds)(generate)


for _operation in (*_ARITHMETIC, *_COMPARISONS, *_EXTREMES):
    _define(_operation)
type_callable(math.sqrt)(lambda context: lambda lanes: _common(lanes))
lower_builtin(math.sqrt, _LanesType)(
    lambda context, builder, signature, args: _call(
        builder, f"llvm.sqrt.{_suffix(signature.return_type)}", args[0].type, *args
    )
)


@intrinsic
def convert(typing_context: Any, value: Any, number_class: Any) -> Any:
    """`number_class(value)`. Lanes of integers that become floats must be below 2³¹."""
    result = _like(value, number_class.dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target = context.get_value_type(result)
        if not isinstance(value, _LanesType):
            return context.cast(builder, args[0], value, result)
        if args[0].type == target:
            return args[0]
        if value.dtype == types.boolean:
            return builder.zext(args[0], target)
        return (builder.fptosi if value.dtype == types.float32 else builder.sitofp)(args[0], target)

    return result(value, number_class), generate


@intrinsic
def reinterpret(typing_context: Any, value: Any, number_class: Any) -> Any:
    """The same 32 bits as another type."""
    result = _like(value, number_class.dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(result))

    return result(value, number_class), generate


@intrinsic
def where(typing_context: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """A choice that stays free of branches, which LLVM would make of many a plain `if`."""
    result = _common(chosen, otherwise) or _like(condition, types.unliteral(chosen))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _as(context, builder, args[1], chosen, result)
        choice = builder.select(args[0], first, _as(context, builder, args[2], otherwise, result))
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return result(condition, chosen, otherwise), generate


@intrinsic
def counting(typing_context: Any, start: Any) -> Any:
    """start, start + 1, ..., as uint32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.add(_repeat(builder, args[0]), _indices(range(WIDTH)))

    return _LanesType(types.uint32)(types.uint32), generate


@intrinsic
def repeated(typing_context: Any, value: Any) -> Any:
    return _LanesType(value)(value), lambda context, builder, _, args: _repeat(builder, args[0])


def _window(context: Any, builder: Any, array: Any, args: Any, width: int) -> tuple[Any, Any, Any]:
    """For (array, start, stop): a pointer to the lanes, how many are wanted, and their mask."""
    emit_keep_rolled(builder)
    assert (array.ndim, array.layout, array.dtype.bitwidth) == (1, "C", 32)
    view = context.make_array(array)(context, builder, args[0])
    vector = ir.VectorType(context.get_data_type(array.dtype), width)
    pointer = builder.bitcast(builder.gep(view.data, [args[1]]), vector.as_pointer())
    count = builder.trunc(builder.sub(args[2], args[1]), _INDEX)
    if context.enable_boundscheck:
        for lane in range(width):
            with builder.if_then(builder.icmp_signed(">", count, _INDEX(lane))):
                index = builder.add(args[1], cgutils.intp_t(lane))
                cgutils.do_boundscheck(context, builder, index, view.nitems)
    return (
        pointer,
        count,
        builder.icmp_signed("<", _indices(range(width)), _repeat(builder, count, width)),
    )


def _suffix(lanes: Any) -> str:
    return f"v{lanes.width}{'f' if lanes.dtype == types.float32 else 'i'}32"


def _loading(array: Any, width: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, _, mask = _window(context, builder, array, args, width)
        vector = context.get_value_type(signature.return_type)
        name = f"llvm.masked.load.{_suffix(signature.return_type)}.p0"
        return _call(builder, name, vector, pointer, _INDEX(4), mask, vector(None))

    return _LanesType(array.dtype, width)(array, types.intp, types.intp), generate


@intrinsic
def load(typing_context: Any, array: Any, start: Any, stop: Any) -> Any:
    """The first lanes of array[start:stop], and 0 in any that it does not fill."""
    return _loading(array, WIDTH)


@intrinsic
def load_wide(typing_context: Any, array: Any, start: Any, stop: Any) -> Any:
    """The same for WIDE lanes, which do not mix with the others."""
    return _loading(array, WIDE)


@intrinsic
def store(typing_context: Any, array: Any, start: Any, stop: Any, lanes: Any) -> Any:
    """Write as many lanes as array[start:stop] has room for."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, count, mask = _window(context, builder, array, args, lanes.width)
        with builder.if_else(builder.icmp_signed(">=", count, _INDEX(lanes.width))) as (
            whole,
            part,
        ):
            with whole:  # a masked store is slow on some processors
                builder.store(args[3], pointer, align=4)
            with part:
                name = f"llvm.masked.store.{_suffix(signature.args[3])}.p0"
                _call(builder, name, ir.VoidType(), args[3], pointer, _INDEX(4), mask)

    return types.void(array, types.intp, types.intp, _like(lanes, array.dtype)), generate


@intrinsic
def gather(typing_context: Any, array: Any, indices: Any) -> Any:
    """array[indices]. Every lane's index must be within the array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        lanes = context.get_value_type(signature.return_type)(None)
        for lane in map(_INDEX, range(indices.width)):
            index = builder.zext(builder.extract_element(args[1], lane), cgutils.intp_t)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, index, view.nitems)
            element = builder.load(builder.gep(view.data, [index]))
            lanes = builder.insert_element(lanes, element, lane)
        return lanes

    return _like(indices, array.dtype)(array, indices), generate


@intrinsic
def as_bits(typing_context: Any, mask: Any) -> Any:
    """A comparison's lanes as the low bits of a uint64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.width)), ir.IntType(64))

    return types.uint64(mask), generate


def _reduction(combine: Any, lanes: Any) -> Any:
    assert lanes.width == WIDTH

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, combine_lanes = args[0], context.get_function(combine, lanes(lanes, lanes))
        for step in (4, 2, 1):
            order = _indices(lane ^ step for lane in range(WIDTH))
            value = combine_lanes(builder, (value, builder.shuffle_vector(value, value, order)))
        return builder.extract_element(value, _INDEX(0))

    return lanes.dtype(lanes), generate


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    return _reduction(operator.add, lanes)


@intrinsic
def largest(typing_context: Any, lanes: Any) -> Any:
    return _reduction(max, lanes)
