"""Shadowing and line of sight that follow a user, each Gauss-Markov in the distance walked."""

import math

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO, Floats, exp2, normal_quantile
from vr_envs.jit.intrinsics import flat, keep_rolled, prefetch, unsigned
from vr_envs.jit.simd import WIDE, load_wide, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment
from vr_envs.network.hints import following_row
from vr_envs.physics.randomness import draw_normals, stream_key
from vr_envs.problems.streaming.arrays import SHADOWS, SIGHTS, State

# The distances at which correlation falls to 1/e, from TR 38.901's urban-micro scenario.
SHADOW_DISTANCE_M, SIGHT_DISTANCE_M = 13.0, 50.0
_LOG2_E = float32(math.log2(math.e))
# Abramowitz and Stegun's 26.2.17, from the highest power down.
_TAIL_SCALE = float32(0.2316419)
_TAIL = tuple(
    float32(each / math.sqrt(2 * math.pi))
    for each in (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530)
)


@kernel
def start_links(deployment: Deployment, state: State, rows: np.ndarray) -> None:
    """Take the episode's first draws, and the users' first positions, as the start of the walk."""
    for env in rows:
        for user, link in enumerate(state.links[env]):
            link.east_m = deployment.user_positions[env, user, 0]
            link.north_m = deployment.user_positions[env, user, 1]
            for sbs in range(state.sights.shape[2]):
                sight = min(max(deployment.link_draws[env, user, sbs, 0], 1e-7), 1 - 1e-7)
                state.sights[env, user, sbs] = normal_quantile(float32(sight))


@kernel
def follow_users(
    deployment: Deployment, network: Network, state: State, scratch: np.ndarray, rows: np.ndarray
) -> None:
    """Move the links' draws on by each user's step. `scratch` is (3, users, SBSs)."""
    walked_m, shadows, chances = flat(scratch[0]), flat(scratch[1]), flat(scratch[2])
    size, noise = len(walked_m), chances
    for row in range(len(rows)):
        env, ahead = unsigned(rows[row]), following_row(rows, row)
        prefetch(state.links[ahead])
        prefetch(deployment.user_positions[ahead])
        for user, link in enumerate(state.links[env]):
            position_m = deployment.user_positions[env, user]
            step_m = math.sqrt(
                (position_m[0] - link.east_m) ** 2 + (position_m[1] - link.north_m) ** 2
            )
            link.east_m, link.north_m = position_m[0], position_m[1]
            for sbs in range(scratch.shape[2]):
                keep_rolled()
                scratch[0, user, sbs] = step_m
                scratch[1, user, sbs] = deployment.link_draws[env, user, sbs, 1]
        shadow_key = stream_key(network.keys[env], SHADOWS, network.slots[env])
        sight_key = stream_key(network.keys[env], SIGHTS, network.slots[env])
        sights, draws = flat(state.sights[env]), flat(deployment.link_draws[env])
        prefetch(deployment.link_draws[ahead])
        draw_normals(shadow_key, noise)
        _step(shadows, walked_m, float32(SHADOW_DISTANCE_M), noise)
        prefetch(state.sights[ahead])
        draw_normals(sight_key, noise)
        _step(sights, walked_m, float32(SIGHT_DISTANCE_M), noise)
        for start in range(0, size, WIDE):
            store(chances, start, size, normal_probability(load_wide(sights, start, size)))
        for index in range(size):
            draws[2 * index], draws[2 * index + 1] = chances[index], shadows[index]


@stage
def _step(
    normals: np.ndarray, walked_m: np.ndarray, distance_m: float32, noise: np.ndarray
) -> None:
    size = len(normals)
    for start in range(0, size, WIDE):
        way_m = load_wide(walked_m, start, size)
        kept = where(way_m > ZERO, exp2(way_m * (-_LOG2_E / distance_m)), ONE)
        fresh = math.sqrt(max(ONE - kept * kept, ZERO)) * load_wide(noise, start, size)
        store(normals, start, size, kept * load_wide(normals, start, size) + fresh)


@stage
def normal_probability(value: Floats) -> Floats:
    """The standard normal's distribution function Φ, within 1e-6."""
    step = ONE / (ONE + _TAIL_SCALE * max(value, ZERO - value))
    series = (((_TAIL[0] * step + _TAIL[1]) * step + _TAIL[2]) * step + _TAIL[3]) * step + _TAIL[4]
    tail = series * step * exp2(value * value * (float32(-0.5) * _LOG2_E))
    return where(value < ZERO, tail, ONE - tail)
