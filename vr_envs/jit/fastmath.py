"""Float32 functions without branches or library calls. Each takes a number, or lanes of them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import float32, int32

from vr_envs.jit.decorators import stage
from vr_envs.jit.simd import convert, reinterpret, where


def _fit(function: Callable, low: float, high: float, degree: int) -> tuple[float32, ...]:
    """Coefficients, highest power first, of the Chebyshev interpolant on [low, high]."""
    series = np.polynomial.Chebyshev.interpolate(function, degree, domain=[low, high])
    return tuple(series.convert(kind=np.polynomial.Polynomial).coef[::-1].astype(float32))


Floats = Any  # a float32, or lanes of them
ZERO, ONE = float32(0), float32(1)
_LN2, _LOG2_E, _ROOT2 = float32(np.log(2)), float32(np.log2(np.e)), float32(np.sqrt(2))
_BITS_OF_ROOT_HALF = int(float32(np.sqrt(0.5)).view(int32))
_LOG1P_OVER_X = _fit(lambda x: np.log1p(x) / x, np.sqrt(0.5) - 1, np.sqrt(2) - 1, degree=7)
_EXP2 = _fit(np.exp2, 0, 1, degree=5)
# M. Giles, "Approximating the erfinv function": the single-precision coefficients.
# fmt: off
_ERFINV_CENTRE = tuple(np.array([
    2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06, 0.00021858087,
    -0.00125372503, -0.00417768164, 0.246640727, 1.50140941], float32))
_ERFINV_TAIL = tuple(np.array([
    -0.000200214257, 0.000100950558, 0.00134934322, -0.00367342844, 0.00573950773,
    -0.0076224613, 0.00943887047, 1.00167406, 2.83297682], float32))
# fmt: on


@stage
def _polynomial(coefficients: tuple[float32, ...], x: Floats) -> Floats:
    """Horner's rule on the even and the odd powers side by side, which halves its latency."""
    square, count = x * x, len(coefficients)
    upper = coefficients[0] * square + coefficients[2]
    lower = coefficients[1] * square + coefficients[3]
    for index in range(4, count - 1, 2):
        upper = upper * square + coefficients[index]
        lower = lower * square + coefficients[index + 1]
    return upper * square + coefficients[-1] + lower * x if count % 2 else upper * x + lower


@stage
def log(x: Floats) -> Floats:
    """ln x for a positive normal number, within a relative error of 1e-6."""
    bits = reinterpret(convert(x, float32), int32)
    exponent = (bits - _BITS_OF_ROOT_HALF) >> 23
    fraction = reinterpret(convert(bits - (exponent << 23), int32), float32) - ONE
    return fraction * _polynomial(_LOG1P_OVER_X, fraction) + convert(exponent, float32) * _LN2


@stage
def exp2(x: Floats) -> Floats:
    """2 to the x, within a relative error of 1e-6; x is clipped to ±100."""
    clipped = min(max(convert(x, float32), float32(-100)), float32(100))
    biased = convert(clipped + float32(127), int32)
    fraction = clipped - convert(biased - 127, float32)
    return _polynomial(_EXP2, fraction) * reinterpret(convert(biased << 23, int32), float32)


@stage
def bits_per_hertz(sinr: Floats) -> Floats:
    """Shannon's log2(1 + SINR)."""
    return log(ONE + sinr) * _LOG2_E


@stage
def normal_quantile(probability: Floats) -> Floats:
    """The standard normal's inverse distribution function, within 1e-5."""
    spread = max(ZERO - log(float32(4) * probability * (ONE - probability)), ZERO)
    centre = _polynomial(_ERFINV_CENTRE, spread - float32(2.5))
    tail = _polynomial(_ERFINV_TAIL, math.sqrt(spread) - float32(3))
    return _ROOT2 * (probability + probability - ONE) * where(spread < float32(5), centre, tail)
