"""Theorem 2's tables: each candidate's chance of being on time, without uplink interference.

Every delay grows in proportion to an SBS's users n, so a user is on time if its access delay at
n = 1 is within deadline / n, less the rest of its way, and each link's within its limit / n.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import bits_per_hertz, exp2
from vr_envs.jit.intrinsics import count_bits, unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.stages import fill
from vr_envs.physics.fading import FadingLaw, rayleigh_tail
from vr_envs.physics.randomness import even_uniforms
from vr_envs.problems.caching.arrays import Constants, State
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.caching.delays import feed_and_extraction_s
from vr_envs.problems.caching.feed import feed_bps

_GRID_POINTS, _FADING_NODES, _SHADOWING_NODES, _SAMPLES = 384, 8, 11, 2048


class Quadrature(NamedTuple):
    link_limit_s: float32
    span_s: float32  # of the grids: no access delay that is on time is longer
    fading_powers: np.ndarray  # equally likely values of the uplink's fading
    signal_samples: np.ndarray  # of the downlink's fading; none where it has a closed form
    interference_samples: np.ndarray  # (samples, SBSs)
    shadowings: np.ndarray  # Gauss-Hermite nodes of a standard normal
    shadowing_weights: np.ndarray
    downlink_cdf: np.ndarray  # scratch, on a grid from 0 to `span_s`
    access_cdf: np.ndarray  # scratch: the same for both directions together

    @classmethod
    def of(cls, config: CachingConfig) -> "Quadrature":
        law = FadingLaw.of(config.rician_k, config.sbs_antennas)
        random = np.random.default_rng(0)  # a fixed quadrature, not a source of chance
        shape = (1 + config.num_sbs, _SAMPLES)
        samples = (
            np.ones((shape[0], 0)) if config.rayleigh else -np.log(even_uniforms(random, shape))
        )
        nodes, weights = np.polynomial.hermite_e.hermegauss(_SHADOWING_NODES)
        tables = (
            law.serving_powers(-np.log((np.arange(_FADING_NODES) + 0.5) / _FADING_NODES)),
            law.serving_powers(samples[0]),
            samples[1:].T,
            nodes,
            weights / weights.sum(),
            *np.zeros((2, _GRID_POINTS)),
        )
        return cls(
            float32(config.link_limit_s),
            float32(min(config.deadline_s, 2 * config.link_limit_s)),
            *(table.astype(float32, order="C") for table in tables),
        )


@kernel
def tabulate_success(
    network: Network, state: State, constants: Constants, rule: Quadrature, rows: np.ndarray
) -> None:
    for env in rows:
        for sbs in range(network.candidates.shape[1]):
            occupied = count_bits(network.occupied[env, sbs])
            for place in range(occupied):
                gains = network.mean_gains[env, network.candidates[env, sbs, place]]
                if len(rule.signal_samples):
                    _sample_downlink(constants, gains, sbs, rule)
                else:
                    _rayleigh_downlink(constants, gains, sbs, rule)
                for users in range(1, occupied + 1):
                    if users == 1 or rule.link_limit_s < constants.deadline_s:
                        _add_uplink(constants, gains[sbs], rule.link_limit_s / float32(users), rule)
                    _tabulate(state, constants, rule, env, sbs, place, users)


@stage
def _rayleigh_downlink(constants: Constants, gains: np.ndarray, sbs: int, rule: Quadrature) -> None:
    for point in range(1, _GRID_POINTS):
        needed = exp2(constants.downlink_s / (_step_s(rule) * float32(point))) - float32(1)
        rule.downlink_cdf[point] = rayleigh_tail(needed, gains, sbs, constants.sbs_snr)


@stage
def _sample_downlink(constants: Constants, gains: np.ndarray, sbs: int, rule: Quadrature) -> None:
    fill(rule.downlink_cdf, 0)
    for sample, powers in enumerate(rule.interference_samples):
        rest = float32(1) / constants.sbs_snr
        for other in range(len(gains)):
            rest += gains[other] * powers[other] * float32(other != sbs)
        efficiency = bits_per_hertz(gains[sbs] * rule.signal_samples[sample] / rest)
        steps = constants.downlink_s / efficiency / _step_s(rule)
        if steps < _GRID_POINTS - 1:
            rule.downlink_cdf[int(steps) + 1] += float32(1 / _SAMPLES)
    for point in range(1, _GRID_POINTS):
        rule.downlink_cdf[point] += rule.downlink_cdf[point - 1]


@stage
def _add_uplink(constants: Constants, gain: float32, limit_s: float32, rule: Quadrature) -> None:
    """The chance that both links together take so long at most, and neither more than the limit."""
    fill(rule.access_cdf, 0)
    for power in rule.fading_powers:
        uplink_s = constants.uplink_s / bits_per_hertz(power * gain * constants.user_snr)
        for point in range(_GRID_POINTS if uplink_s <= limit_s else 0):
            left_s = min(_step_s(rule) * float32(point) - uplink_s, limit_s)
            chance = _look_up(rule, rule.downlink_cdf, left_s)
            rule.access_cdf[point] += chance * float32(1 / _FADING_NODES)


@stage
def _step_s(rule: Quadrature) -> float32:
    return rule.span_s / float32(_GRID_POINTS - 1)


@stage
def _tabulate(
    state: State, constants: Constants, rule: Quadrature, env: int, sbs: int, place: int, users: int
) -> None:
    budget_s = constants.deadline_s / float32(users)
    cached = state.cached_success[env, sbs, place, users - 1]
    cached[0] = _look_up(rule, rule.access_cdf, budget_s)
    cached[1] = _look_up(rule, rule.access_cdf, budget_s - constants.sbs_extraction_s)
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
                    rule, rule.access_cdf, left_s
                )


@stage
def _look_up(rule: Quadrature, cdf: np.ndarray, time_s: float32) -> float32:
    position = min(max(time_s, float32(0)), rule.span_s) * (float32(_GRID_POINTS - 1) / rule.span_s)
    below = min(int(position), _GRID_POINTS - 2)
    low, high = cdf[unsigned(below)], cdf[unsigned(below + 1)]
    return low + (high - low) * (position - float32(below))
