"""How an SBS's working users share a slot."""

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, Floats
from vr_envs.jit.simd import WIDTH, load, store, total, where

PRIORITY_WEIGHTS = np.array([0, 1, 4, 16], float32)
_ROUNDING = float32(1 + 1e-5)  # so that a download which fits its slots exactly ends in the last
_NO_BITS = float32(1e-15)


@stage
def airtime_needed(left_bits: Floats, slot_bits: Floats) -> Floats:
    """In slots; vast where the rate is 0, so that such a user still takes its share."""
    return left_bits / max(slot_bits, _NO_BITS)


@stage
def share_slot(needs: np.ndarray, weights: np.ndarray, airtimes: np.ndarray) -> None:
    """Weighted water-filling: one who needs less than its share leaves the rest to the others.

    An idle place has a need and a weight of 0. A download ends where its airtime equals its need.
    """
    size, last_weight, per_weight = len(needs), float32(-1), ZERO
    while True:
        free, weight = ONE, ZERO
        for start in range(0, size, WIDTH):
            need, own_weight = load(needs, start, size), load(weights, start, size)
            wants_more = need > own_weight * per_weight * _ROUNDING
            free -= total(where(wants_more, ZERO, need))
            weight += total(where(wants_more, own_weight, ZERO))
            store(airtimes, start, size, where(wants_more, own_weight * per_weight, need))
        if weight in (ZERO, last_weight):
            return
        last_weight, per_weight = weight, max(free / weight, per_weight)
