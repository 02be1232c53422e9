"""The settings of users who move: at random, or along tracks that are given."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from vr_envs.config import NetworkConfig
from vr_envs.errors import InputError
from vr_envs.inputs import validators
from vr_envs.inputs.positions import check_reach
from vr_envs.inputs.user_code import as_function
from vr_envs.settings import Unused, file_setting, setting
from vr_envs.traces import UserTracks
from vr_envs.traces.setting_types import UserTracksSetting

_SPEED_SAMPLES = 64  # moments of an episode at which a function's users are timed


class WalkingConfig(NetworkConfig):
    """What `walking.Walkers` reads. A problem whose users can move has it among its bases."""

    walking_speed_mps: float = setting(0.0, "Users' steady speed; 0 is off", "m/s", ge=0, le=100)
    walking_spread: float = setting(0.3, "Deviation of velocity over that speed", ge=0, le=10)
    walking_memory_s: float = setting(10.0, "Correlation time of that deviation", "s", gt=0)
    user_tracks: UserTracksSetting = file_setting(
        "A CSV file of time, user, x and y, or a function, in place of random walks"
    )

    @property
    def walking(self) -> bool:
        """Whether users move, in either way."""
        return bool(self.walking_speed_mps) or self.user_tracks is not None

    @property
    def moving(self) -> bool:
        return self.walking

    def typical_speed_mps(self) -> float:
        """`walking_speed_mps`, or the users' mean speed on their tracks."""
        tracks = self.user_tracks
        if tracks is None:
            return self.walking_speed_mps
        if isinstance(tracks, UserTracks):
            steps_m = np.hypot(*np.diff(tracks.points_m, axis=0).T)
            walked_m = np.delete(steps_m, tracks.starts[1:-1] - 1).sum()  # not from user to user
            return float(walked_m and walked_m / tracks.num_users / tracks.duration_s)
        slots = np.linspace(0, self.num_periods * self.slots_per_period - 1, _SPEED_SAMPLES)
        velocities = self.on_tracks(slots, np.zeros(_SPEED_SAMPLES, int))[1]
        return float(np.linalg.norm(velocities, axis=-1).mean())

    def on_tracks(self, slots: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions and velocities, (slots, users, 2), in episodes with these seeds."""
        now_m, next_m = self._tracked(np.array([slots, slots + 1]) / self.slots_per_second, seeds)
        return now_m, (next_m - now_m) * self.slots_per_second

    def _tracked(self, times_s: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        tracks, count = self.user_tracks, self.num_users
        if isinstance(tracks, UserTracks):
            # Tracks that run out play backwards, then forwards again, so that nobody jumps.
            into_lap_s = times_s % (2 * tracks.duration_s or 1)
            return tracks.positions_m(np.minimum(into_lap_s, 2 * tracks.duration_s - into_lap_s))
        function, positions_m = as_function(tracks), np.empty((*times_s.shape, count, 2))
        for at in np.ndindex(times_s.shape):
            returned = function(count, float(times_s[at]), np.random.default_rng(seeds[at[-1]]))
            positions_m[at] = validators.checked_result("user_tracks", returned, (count, 2))
        return check_reach(positions_m, "user_tracks' positions")

    def _counts(self) -> Iterator[tuple[str, str, int]]:
        if isinstance(self.user_tracks, UserTracks):
            yield "num_users", "user_tracks", self.user_tracks.num_users
        yield from super()._counts()

    def _given_user_positions(self) -> Any:
        if self.user_tracks is not None:
            return self.on_tracks(np.zeros(1), np.zeros(1, int))[0][0]
        return None if self.walking else super()._given_user_positions()

    def _unused(self) -> Iterator[Unused]:
        yield from super()._unused()
        walks, tracked = "walking_spread walking_memory_s", self.user_tracks is not None
        yield tracked, "with user_tracks", f"user_positions user_layout {walks}"
        yield tracked and self.walking_speed_mps > 0, "with user_tracks", "walking_speed_mps"
        yield not self.walking_speed_mps, "while walking_speed_mps is 0", walks
        yield not self.walking_spread, "while walking_spread is 0", "walking_memory_s"
        placed = tracked or (self.user_positions is not None and not self.walking)
        yield placed and self.sbs_positions is not None, "with all positions fixed", "area_radius_m"

    @model_validator(mode="after")
    def _check_walking(self) -> Self:
        if self.walking and self.mean_gains is not None:
            remedy = "set walking_speed_mps=0" if self.user_tracks is None else "drop user_tracks"
            raise InputError(f"fixed mean_gains cannot follow users who walk: {remedy}")
        return self
