"""The intrinsics and lanes in plain Python, which stand in under NUMBA_DISABLE_JIT=1.

They are for a debugger: thousands of times slower than compiled code, and equal to it but for
rounding. `intrinsics` and `simd` say what each one does.
"""

import builtins
import math
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

WIDTH, WIDE = 8, 16


class Lanes(np.lib.mixins.NDArrayOperatorsMixin):
    """Eight numbers. A plain number that meets them takes their type, as in compiled code."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> "Lanes":
        return Lanes(ufunc(*(_as(each, self.values.dtype) for each in operands)))

    def __bool__(self) -> bool:
        raise TypeError("lanes have no single truth value: use where or as_bits")

    def __repr__(self) -> str:
        return f"Lanes({self.values!r})"


def _as(value: Any, dtype: Any) -> np.ndarray:
    return np.asarray(value.values if isinstance(value, Lanes) else value).astype(dtype)


def _lane_by_lane(ufunc: np.ufunc, ordinary: Any, *arguments: Any, **options: Any) -> Any:
    has_lanes = any(isinstance(each, Lanes) for each in arguments)
    return ufunc(*arguments) if has_lanes else ordinary(*arguments, **options)


_MATH = SimpleNamespace(**vars(math) | {"sqrt": partial(_lane_by_lane, np.sqrt, math.sqrt)})


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function with Numba's silent overflow, in a module where min, max and sqrt take lanes."""
    names = function.__globals__
    names.setdefault("min", partial(_lane_by_lane, np.minimum, builtins.min))
    names.setdefault("max", partial(_lane_by_lane, np.maximum, builtins.max))
    if names.get("math") is math:
        names["math"] = _MATH
    return np.errstate(all="ignore")(function)


def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()


def lowest_bit(word: np.uint64) -> int:
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def flat(array: np.ndarray) -> np.ndarray:
    assert array.flags.c_contiguous
    return array.reshape(-1)


def keep_rolled() -> None:
    pass


def rolled(stop: int) -> range:
    return range(stop)


def prefetch(array: np.ndarray) -> None:
    pass


def convert(value: Any, number_class: Any) -> Any:
    converted = _as(value, number_class)
    return Lanes(converted) if isinstance(value, Lanes) else converted[()]


def reinterpret(value: Any, number_class: Any) -> Any:
    if isinstance(value, Lanes):
        return Lanes(value.values.view(number_class))
    return value.view(number_class)


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    lanes = [each.values for each in (chosen, otherwise) if isinstance(each, Lanes)]
    dtype = (lanes[0] if lanes else np.asarray(chosen)).dtype
    result = np.where(_as(condition, bool), _as(chosen, dtype), _as(otherwise, dtype))
    return Lanes(result) if result.ndim else result[()]


def counting(start: int) -> Lanes:
    return Lanes(np.arange(WIDTH, dtype=np.uint32) + _as(start, np.uint32))


def repeated(value: Any) -> Lanes:
    return Lanes(np.full(WIDTH, value))


def _window(start: int, stop: int, width: int) -> np.ndarray:
    """Indices rather than a slice, which would hide a window that passes the array's end."""
    return np.arange(int(start), min(int(stop), int(start) + width))


def load(array: np.ndarray, start: int, stop: int, width: int = WIDTH) -> Lanes:
    values, indices = np.zeros(width, array.dtype), _window(start, stop, width)
    values[: len(indices)] = array[indices]
    return Lanes(values)


def load_wide(array: np.ndarray, start: int, stop: int) -> Lanes:
    return load(array, start, stop, WIDE)


def store(array: np.ndarray, start: int, stop: int, lanes: Lanes) -> None:
    indices = _window(start, stop, len(lanes.values))
    array[indices] = lanes.values[: len(indices)]


def gather(array: np.ndarray, indices: Lanes) -> Lanes:
    return Lanes(array[_as(indices, np.uint32)])


def as_bits(mask: Lanes) -> np.uint64:
    return np.uint64(mask.values @ (1 << np.arange(len(mask.values))))


def total(lanes: Lanes) -> Any:
    halves = lanes.values[:4] + lanes.values[4:]
    return (halves[0] + halves[2]) + (halves[1] + halves[3])


def largest(lanes: Lanes) -> Any:
    return lanes.values.max()
