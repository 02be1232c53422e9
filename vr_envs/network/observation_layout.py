"""The named slices of an SBS's observation."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import Floats, log
from vr_envs.jit.simd import convert

BOUND = 5.0  # every feature lies within ±BOUND
DB_PER_UNIT = 30.0
METRES_PER_UNIT = 500.0

Declared = tuple[str, tuple[str, ...], str]  # a feature's name, its axes and its description
CANDIDATE = ("candidate",)


class Feature(NamedTuple):
    """Where a feature lies in an observation, and what its axes run over."""

    slice: slice
    shape: tuple[int, ...]
    axes: tuple[str, ...]
    description: str


def lay_out(declared: Iterable[Declared], sizes: dict[str, int]) -> dict[str, Feature]:
    """Place (name, axes, description) entries end to end."""
    features, start = {}, 0
    for name, axes, description in declared:
        shape = tuple(sizes[axis] for axis in axes)
        stop = start + math.prod(shape)
        features[name] = Feature(slice(start, stop), shape, axes, description)
        start = stop
    return features


def find_offsets(kind: Any, features: dict[str, Feature]) -> Any:
    """A named tuple of where its fields start in an observation; -1 for those that are absent."""
    return kind(*(features[name].slice.start if name in features else -1 for name in kind._fields))


@stage
def bounded(value: float) -> float32:
    return min(max(float32(value), float32(-BOUND)), float32(BOUND))


@stage
def in_db_units(ratio: Floats) -> Floats:
    """A power ratio, or lanes of them, as an observation holds it."""
    clipped = min(max(convert(ratio, float32), float32(1e-30)), float32(1e30))
    units = log(clipped) * float32(10 / math.log(10) / DB_PER_UNIT)
    return min(max(units, float32(-BOUND)), float32(BOUND))
