"""How an SBS's working users share a slot."""

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, Floats
from vr_envs.jit.intrinsics import rolled
from vr_envs.jit.simd import WIDTH, load, store, total, where
from vr_envs.network.stages import fill

PRIORITY_WEIGHTS = np.array([0, 1, 4, 16], float32)
_ROUNDING = float32(1 + 1e-5)  # so that a download which fits its slots exactly ends in the last
_NO_BITS = float32(1e-15)


@stage
def airtime_needed(left_bits: Floats, slot_bits: Floats) -> Floats:
    """In slots; vast where the rate is 0, so that such a user still takes its share."""
    return left_bits / max(slot_bits, _NO_BITS)


@stage
def share_slots(
    needs: np.ndarray, weights: np.ndarray, per_weight: np.ndarray, airtimes: np.ndarray
) -> None:
    """Weighted water-filling in each SBS's row: who needs less than its share leaves the rest.

    An idle place has a need and a weight of 0. A download ends where its airtime equals its need.
    `per_weight` is scratch. The SBSs take their steps side by side, which is quicker than in turn.
    """
    fill(per_weight, 0)
    rising = True
    while rising:
        rising = False
        for sbs in rolled(len(needs)):
            level = _fill_to(per_weight[sbs], needs[sbs], weights[sbs], airtimes[sbs])
            rising |= level > per_weight[sbs]
            per_weight[sbs] = max(level, per_weight[sbs])


@stage
def _fill_to(
    per_weight: float32, needs: np.ndarray, weights: np.ndarray, airtimes: np.ndarray
) -> float32:
    """Deal out airtime at this level. Returns the level at which those who want more get all."""
    size, free, weight = len(needs), ONE, ZERO
    for start in range(0, size, WIDTH):
        need, own_weight = load(needs, start, size), load(weights, start, size)
        wants_more = need > own_weight * per_weight * _ROUNDING
        free -= total(where(wants_more, ZERO, need))
        weight += total(where(wants_more, own_weight, ZERO))
        store(airtimes, start, size, where(wants_more, own_weight * per_weight, need))
    return where(weight > 0, free / weight, ZERO)
