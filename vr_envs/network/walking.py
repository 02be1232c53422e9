"""Moves a batch's users, for any problem whose config is a `WalkingConfig`."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import BoundKernel, kernel, stage
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment
from vr_envs.network.walking_config import WalkingConfig
from vr_envs.physics.motion import bounce, gauss_markov_weights
from vr_envs.physics.randomness import WALKING, draw_normals, stream_key, uniform


class Walkers:
    """Sets `deployment.user_positions`, and leaves the gains to the caller. Idle if nobody moves.

    A user's velocity, in m/s, is its mean plus its deviation. On tracks, the deviation is 0.
    """

    def __init__(self, config: WalkingConfig, deployment: Deployment, network: Network) -> None:
        self._config, self._positions, self._network = config, deployment.user_positions, network
        shape = (len(network.keys), config.num_users if config.walking else 0, 2)
        self.mean_velocities, self.velocity_deviations = np.zeros(shape), np.zeros(shape)
        self._track_seeds = np.zeros(shape[0], uint64)  # which a fork keeps, unlike its keys
        walks = _Walks(
            network.keys,
            network.slots,
            self._positions,
            self.mean_velocities,
            self.velocity_deviations,
            np.zeros(2 * shape[1], float32),
            config.walking_speed_mps,
            config.walking_spread * config.walking_speed_mps,
            config.walking_memory_s,
            config.area_radius_m,
        )
        self._set_off, self._walk_on = BoundKernel(_set_off, walks), BoundKernel(_walk_on, walks)

    def arrays(self) -> tuple[np.ndarray, ...]:
        """For the problem's own `arrays`."""
        return self.mean_velocities, self.velocity_deviations, self._track_seeds

    def start(self, rows: np.ndarray) -> None:
        """Begin these networks' episodes, once their places are drawn."""
        if self._config.user_tracks is not None:
            self._track_seeds[rows] = self._network.keys[rows]
            self._follow_tracks(rows)
        elif self._config.walking:
            self._set_off.call(rows)

    def move(self, rows: np.ndarray, elapsed_s: float) -> None:
        """Bring these networks' users up to their present slots."""
        if self._config.user_tracks is not None:
            self._follow_tracks(rows)
        elif self._config.walking:
            self._walk_on.call(rows, float(elapsed_s))

    def _follow_tracks(self, rows: np.ndarray) -> None:
        slots, seeds = self._network.slots[rows], self._track_seeds[rows]
        self._positions[rows], self.mean_velocities[rows] = self._config.on_tracks(slots, seeds)


class _Walks(NamedTuple):
    keys: np.ndarray
    slots: np.ndarray
    positions: np.ndarray
    means: np.ndarray
    deviations: np.ndarray
    normals: np.ndarray  # scratch: east and north for each user
    speed_mps: float
    spread_mps: float
    memory_s: float
    radius_m: float


@kernel
def _set_off(walks: _Walks, rows: np.ndarray) -> None:
    for row in rows:
        env = unsigned(row)
        key = _draw_normals(walks, env)
        for user in range(walks.means.shape[1]):
            angle = 2 * math.pi * np.float64(uniform(key, 2**31 + user))
            _put(
                walks.means[env, user], walks.speed_mps * complex(math.cos(angle), math.sin(angle))
            )
            _put(walks.deviations[env, user], walks.spread_mps * _point(walks.normals[2 * user :]))


@kernel
def _walk_on(walks: _Walks, rows: np.ndarray, elapsed_s: float) -> None:
    """Gauss-Markov motion: each velocity wanders about the user's own mean."""
    kept, fresh = gauss_markov_weights(walks.spread_mps, elapsed_s / walks.memory_s)
    for row in rows:
        env = unsigned(row)
        _draw_normals(walks, env)
        for user in range(walks.means.shape[1]):
            mean, deviation = _point(walks.means[env, user]), _point(walks.deviations[env, user])
            start, step_m = _point(walks.positions[env, user]), (mean + deviation) * elapsed_s
            end, turn = bounce(start, step_m, walks.radius_m)
            _put(walks.positions[env, user], end)
            _put(walks.means[env, user], mean * turn)
            noise = _point(walks.normals[2 * user :])
            _put(walks.deviations[env, user], kept * deviation * turn + fresh * noise)


@stage
def _draw_normals(walks: _Walks, env: int) -> uint64:
    key = stream_key(walks.keys[env], WALKING, walks.slots[env])
    draw_normals(key, walks.normals)
    return key


@stage
def _point(pair: np.ndarray) -> complex:
    return complex(np.float64(pair[0]), np.float64(pair[1]))


@stage
def _put(pair: np.ndarray, point: complex) -> None:
    pair[0], pair[1] = point.real, point.imag
