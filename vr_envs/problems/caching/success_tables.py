"""Theorem 2's tables: each candidate's chance of being on time, without uplink interference.

Every delay grows in proportion to an SBS's users n, so a user is on time if its access delay at
n = 1 is within deadline / n, less the rest of its way. One distribution a candidate serves all.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import bits_per_hertz, exp2
from vr_envs.jit.intrinsics import count_bits, unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.stages import fill
from vr_envs.physics.fading import rayleigh_tail
from vr_envs.problems.caching.arrays import Constants, State
from vr_envs.problems.caching.delays import feed_and_extraction_s
from vr_envs.problems.caching.feed import feed_bps

_GRID_POINTS, _FADING_NODES, _SHADOWING_NODES = 384, 8, 11


class Quadrature(NamedTuple):
    fading_powers: np.ndarray  # equally likely values of the uplink's fading
    shadowings: np.ndarray  # Gauss-Hermite nodes of a standard normal
    shadowing_weights: np.ndarray
    downlink_cdf: np.ndarray  # scratch, on a grid from 0 to the deadline
    access_cdf: np.ndarray  # scratch: the same for both directions together

    @classmethod
    def make(cls) -> "Quadrature":
        powers = -np.log((np.arange(_FADING_NODES) + 0.5) / _FADING_NODES)
        nodes, weights = np.polynomial.hermite_e.hermegauss(_SHADOWING_NODES)
        tables = (powers, nodes, weights / weights.sum(), *np.zeros((2, _GRID_POINTS)))
        return cls(*(table.astype(float32) for table in tables))


@kernel
def tabulate_success(
    network: Network, state: State, constants: Constants, rule: Quadrature, rows: np.ndarray
) -> None:
    for env in rows:
        for sbs in range(network.candidates.shape[1]):
            occupied = count_bits(network.occupied[env, sbs])
            for place in range(occupied):
                gains = network.mean_gains[env, network.candidates[env, sbs, place]]
                _distribute_access_delay(constants, gains, sbs, rule)
                for users in range(1, occupied + 1):
                    _tabulate(state, constants, rule, env, sbs, place, users)


@stage
def _distribute_access_delay(
    constants: Constants, gains: np.ndarray, sbs: int, rule: Quadrature
) -> None:
    step_s = constants.deadline_s / float32(_GRID_POINTS - 1)
    for point in range(1, _GRID_POINTS):
        needed = exp2(constants.downlink_s / (step_s * float32(point))) - float32(1)
        rule.downlink_cdf[point] = rayleigh_tail(needed, gains, sbs, constants.sbs_snr)
    fill(rule.access_cdf, 0)
    for power in rule.fading_powers:
        uplink_s = constants.uplink_s / bits_per_hertz(power * gains[sbs] * constants.user_snr)
        for point in range(_GRID_POINTS):
            chance = _look_up(constants, rule.downlink_cdf, step_s * float32(point) - uplink_s)
            rule.access_cdf[point] += chance * float32(1 / _FADING_NODES)


@stage
def _tabulate(
    state: State, constants: Constants, rule: Quadrature, env: int, sbs: int, place: int, users: int
) -> None:
    budget_s = constants.deadline_s / float32(users)
    cached = state.cached_success[env, sbs, place, users - 1]
    cached[0] = _look_up(constants, rule.access_cdf, budget_s)
    cached[1] = _look_up(constants, rule.access_cdf, budget_s - constants.sbs_extraction_s)
    for uav in range(state.feed_snrs_db.shape[2]):
        fed = state.fed_success[env, sbs, place, users - 1, uav]
        fill(fed, 0)
        for node in range(_SHADOWING_NODES):
            shadowing_db = state.feed_shadowing_db[env, sbs, uav] * rule.shadowings[node]
            rate_bps = feed_bps(constants, state.feed_snrs_db[env, sbs, uav] - shadowing_db)
            for sharers in range(users + 1):
                feed_s, extraction_s = feed_and_extraction_s(
                    constants, sharers > 0, sharers, rate_bps
                )
                left_s = budget_s - state.relay_delays_s[env, sbs, uav] - feed_s - extraction_s
                fed[sharers] += rule.shadowing_weights[node] * _look_up(
                    constants, rule.access_cdf, left_s
                )


@stage
def _look_up(constants: Constants, cdf: np.ndarray, time_s: float32) -> float32:
    position = max(time_s, float32(0)) * (float32(_GRID_POINTS - 1) / constants.deadline_s)
    below = min(int(position), _GRID_POINTS - 2)
    low, high = cdf[unsigned(below)], cdf[unsigned(below + 1)]
    return low + (high - low) * (position - float32(below))
