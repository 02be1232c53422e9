"""UAVCaching as the simulator sees it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_envs.jit.decorators import BoundKernel
from vr_envs.network.catalogue import Catalogue, subsets_of_strongest
from vr_envs.network.deployment import Stream
from vr_envs.network.observation_layout import Declared, find_offsets
from vr_envs.network.picture import Picture
from vr_envs.physics.fading import FadingLaw
from vr_envs.physics.layouts import LAYOUTS
from vr_envs.physics.motion import gauss_markov, orbit
from vr_envs.physics.randomness import DRIFT, FLASH_CROWDS
from vr_envs.problems.caching import actions, kernel, observation, world
from vr_envs.problems.caching.arrays import Constants, Scratch, State
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.caching.feed import AirLinks, update_air_links
from vr_envs.problems.caching.picture import cache_grid, uav_stations
from vr_envs.problems.caching.success_tables import Quadrature, tabulate_success
from vr_envs.problems.frames.picture import mark_users
from vr_envs.problems.frames.problem import FrameProblem


class CachingProblem(FrameProblem):
    """Users and caches for the 360° video that UAVs feed to the SBSs."""

    delay_parts = world.DELAY_PARTS
    mean_infos = ()
    total_infos = world.TOTAL_INFOS
    lasting_features = (*FrameProblem.lasting_features, "requested", "cached_visible", "cached_360")
    config: CachingConfig
    state: State

    def __init__(self, config: CachingConfig, num_envs: int, *extras: Any) -> None:
        super().__init__(config, num_envs, *extras)
        network, state = self.network, State.allocate(config, num_envs)
        constants, air = Constants.of(config), AirLinks.of(config)
        offsets = find_offsets(observation.Offsets, self.features)
        self.state = state
        self.world = world.World(
            network,
            self.outcome,
            self.requests,
            state,
            self.frames,
            constants,
            FadingLaw.of(config.rician_k, config.sbs_antennas),
            offsets,
        )
        self._update_air_links = BoundKernel(
            update_air_links, air, self.deployment.sbs_positions, state
        )
        self._describe = BoundKernel(
            observation.describe_contents,
            self.deployment,
            self.requests,
            network,
            state,
            air,
            offsets,
        )
        if config.action_mode == "format":
            rule = Quadrature.of(config)
            self._tabulate = BoundKernel(tabulate_success, network, state, constants, rule)

    def own_features(self) -> Iterator[Declared]:
        return observation.features(self.config)

    def choices(self) -> list[int]:
        config = self.config
        per_content = 3 if config.action_mode == "cache" else 2
        return [2] * config.max_candidates + [per_content] * config.num_contents

    def useful_choices(self, present: np.ndarray) -> np.ndarray:
        useful = np.ones((*present.shape[:-1], sum(self.choices())), bool)
        useful[..., 1 : 2 * present.shape[-1] : 2] = present
        return useful

    def catalogue(self) -> Catalogue:
        rule, size = self._action_rule(), len(self.choices())
        return Catalogue(rule.members, self.observation_size, size, actions.catalogue_actions, rule)

    def score_decoder(self) -> tuple[int, BoundKernel]:
        priorities = self.config.num_contents if self.config.action_mode == "cache" else 0
        return len(self.choices()) + priorities, BoundKernel(
            actions.decode_scores, self._action_rule()
        )

    def slot_kernel(self) -> BoundKernel:
        return BoundKernel(kernel.play_slot, self.world, Scratch.allocate(self.config))

    def draw_episode(self, row: int, stream: Stream) -> None:
        super().draw_episode(row, stream)
        config, starts = self.config, self.state.uav_starts[row]
        if config.uav_positions:
            starts[:] = config.uav_positions
        else:
            starts[:, :2] = LAYOUTS["uniform"](
                config.num_uavs, config.area_radius_m, stream("uavs")
            )
            starts[:, 2] = config.uav_height_m
        if config.popularity_drift_s:
            self.state.drift[row] = stream("drift").normal(
                0, config.popularity_spread, config.num_contents
            )

    def start_episode(self, rows: np.ndarray) -> None:
        super().start_episode(rows)
        state = self.state
        state.uav_positions[rows] = state.uav_starts[rows]
        self._update_air_links.call(rows)

    def start_period(self, rows: np.ndarray) -> None:
        if self.config.drifting:
            self._weigh_tastes(rows)
        else:
            super().start_period(rows)

    def move(self, rows: np.ndarray, elapsed_s: float) -> None:
        if self.config.uav_speed_mps:
            self.state.uav_positions[rows] = self._uavs_after(rows, 0.0)
            self._update_air_links.call(rows)
        if self.config.drifting:
            self._drift(rows, elapsed_s)
            self.state.request_counts[rows] *= np.exp(
                -elapsed_s / self.config.request_memory_s, dtype=np.float32
            )
            self._weigh_tastes(rows)

    def describe(self, rows: np.ndarray) -> None:
        super().describe(rows)
        config = self.config
        flying = config.uav_speed_mps > 0
        ahead = self._uavs_after(rows, config.feed_forecast_s) if flying else self.state.uav_starts
        self._describe.call(rows, ahead)
        if config.action_mode == "format":
            self._tabulate.call(rows)

    def picture(self, row: int, actions: np.ndarray | None) -> Picture:
        users = self.users(self.outcome)
        return mark_users(users, row, self.delay_parts)._replace(
            grid=cache_grid(self.config, self.state, self.outcome, row),
            stations=uav_stations(self.config, self.state, users, row),
        )

    def _action_rule(self) -> actions.Rule:
        config = self.config
        places = min(config.catalogue_candidates, config.max_candidates)
        return actions.Rule(
            subsets_of_strongest(places, places),
            config.max_candidates,
            self.world.constants,
            self.world.offsets,
            np.zeros(config.num_contents, np.float32),
            np.zeros(config.num_contents, np.int64),
            np.zeros(config.num_contents, np.int64),
            np.zeros(3, np.int64),
        )

    def _uavs_after(self, rows: np.ndarray, ahead_s: float) -> np.ndarray:
        config = self.config
        flown_m = (self.network.slots[rows] / config.frame_rate_hz + ahead_s) * config.uav_speed_mps
        return orbit(self.state.uav_starts[rows], flown_m, config.uav_orbit_m)

    def _drift(self, rows: np.ndarray, elapsed_s: float) -> None:
        config, state = self.config, self.state
        if config.popularity_drift_s:
            noise = self.draws(rows, DRIFT, config.num_contents, normal=True)
            state.drift[rows] = gauss_markov(
                state.drift[rows],
                config.popularity_spread,
                elapsed_s / config.popularity_drift_s,
                noise,
            )
        if config.flash_crowd_interval_s:
            chance = -np.expm1(-elapsed_s / config.flash_crowd_interval_s / config.num_contents)
            started = self.draws(rows, FLASH_CROWDS, config.num_contents) < chance
            fading = state.crowds[rows] * np.exp(-elapsed_s / config.flash_crowd_decay_s)
            state.crowds[rows] = fading + started * (config.flash_crowd_boost - 1)

    def _weigh_tastes(self, rows: np.ndarray) -> None:
        odds = (np.exp(self.state.drift[rows]) * (1 + self.state.crowds[rows])).astype(np.float32)
        weights = self.requests.tastes[rows] * odds[:, None]
        self.requests.probabilities[rows] = weights / np.einsum("euc->eu", weights)[..., None]
