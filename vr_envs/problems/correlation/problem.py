"""VRCorrelation as the simulator sees it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_envs.jit.decorators import BoundKernel
from vr_envs.network.catalogue import Catalogue
from vr_envs.network.deployment import update_gains
from vr_envs.network.observation_layout import Declared, find_offsets
from vr_envs.network.picture import Picture
from vr_envs.network.walking import Walkers
from vr_envs.physics.fading import FadingLaw
from vr_envs.physics.viewports import head_bank
from vr_envs.problems.correlation import actions, kernel, observation, world
from vr_envs.problems.correlation.arrays import Constants, Scratch, State
from vr_envs.problems.correlation.config import CorrelationConfig
from vr_envs.problems.correlation.picture import block_grid
from vr_envs.problems.correlation.switching import switch_contents
from vr_envs.problems.correlation.tracking import Tracking
from vr_envs.problems.frames.picture import mark_users
from vr_envs.problems.frames.problem import FrameProblem
from vr_envs.problems.head_traces import head_traces_of


class CorrelationProblem(FrameProblem):
    """Resource blocks for users whose viewports and tracking data are correlated."""

    delay_parts = world.DELAY_PARTS
    mean_infos = world.MEAN_INFOS
    total_infos = world.TOTAL_INFOS
    config: CorrelationConfig
    state: State

    def __init__(self, config: CorrelationConfig, num_envs: int, *extras: Any) -> None:
        super().__init__(config, num_envs, *extras)
        traces, self.recordings = head_traces_of(config.head_traces)
        self.state = State.allocate(config, num_envs)
        self.walkers = Walkers(config, self.deployment, self.network)
        self.world = world.World(
            self.network,
            self.outcome,
            self.requests,
            self.state,
            self.frames,
            Constants.of(config),
            FadingLaw.of(config.rician_k, config.sbs_antennas, config.coherence_slots),
            find_offsets(observation.Offsets, self.features),
            head_bank(traces, config.viewport_width_deg, config.viewport_height_deg),
            np.array(config.power_levels, np.float32),
        )
        self._switch_contents = BoundKernel(switch_contents, self.network, self.requests)
        self._prepare_cells = BoundKernel(
            observation.prepare_cells,
            self.deployment,
            self.requests,
            self.network,
            self.state,
            self.world.constants,
            self.world.fading_law,
            Tracking.of(config),
            observation.Sources.of(config, self.walkers),
            self.world.offsets,
            Scratch.allocate(config).reported,
        )

    def axis_sizes(self) -> dict[str, int]:
        return super().axis_sizes() | {"block": self.config.num_downlink_blocks}

    def own_features(self) -> Iterator[Declared]:
        return observation.features(self.config)

    def choices(self) -> list[int]:
        config, levels = self.config, len(self.config.power_levels)
        blocks = [config.max_candidates] * (config.num_downlink_blocks + config.num_uplink_blocks)
        return blocks + ([levels] * config.num_downlink_blocks if levels > 1 else [])

    def useful_choices(self, present: np.ndarray) -> np.ndarray:
        config = self.config
        useful = np.ones((*present.shape[:-1], sum(self.choices())), bool)
        places = present.copy()
        places[..., 0] = True  # an SBS with nobody in reach must still choose something
        by_block = np.tile(places, config.num_downlink_blocks + config.num_uplink_blocks)
        useful[..., : by_block.shape[-1]] = by_block
        return useful

    def catalogue(self) -> Catalogue:
        config, size = self.config, len(self.choices())
        places = min(config.catalogue_candidates, config.max_candidates)
        blocks = config.num_downlink_blocks, config.num_uplink_blocks
        members, table = actions.catalogue_table(places, *blocks, size)
        return Catalogue(
            members.copy(), self.observation_size, size, actions.catalogue_actions, table
        )

    def score_decoder(self) -> tuple[int, BoundKernel]:
        config = self.config
        down, up = config.num_downlink_blocks, config.num_uplink_blocks
        held = np.zeros(config.max_candidates, np.int64)
        rule = actions.ScoreRule(down, up, len(config.power_levels), held)
        num_scores = 2 * config.max_candidates + len(self.choices()) - down - up
        return num_scores, BoundKernel(actions.decode_scores, rule)

    def slot_kernel(self) -> BoundKernel:
        return BoundKernel(kernel.play_slot, self.world, Scratch.allocate(self.config))

    def arrays(self) -> Iterator[np.ndarray]:
        yield from (*super().arrays(), *self.walkers.arrays())

    def start_episode(self, rows: np.ndarray) -> None:
        self.walkers.start(rows)
        super().start_episode(rows)
        if self.config.handover_s:
            self.state.anchors[rows] = self.deployment.mean_gains[rows].argmax(axis=2)

    def start_period(self, rows: np.ndarray) -> None:
        if self.config.content_dwell_s:
            self._switch_contents.call(rows, 1.0)
        else:
            super().start_period(rows)

    def move(self, rows: np.ndarray, elapsed_s: float) -> None:
        if self.config.walking:
            self.walkers.move(rows, elapsed_s)
            update_gains(self.config, self.deployment, rows)
        if self.config.content_dwell_s:
            self._switch_contents.call(rows, elapsed_s / self.config.content_dwell_s)

    def describe(self, rows: np.ndarray) -> None:
        super().describe(rows)
        self._prepare_cells.call(rows)

    def picture(self, row: int, actions: np.ndarray | None) -> Picture:
        parts = [part for part in self.delay_parts if part != "handover" or self.config.handover_s]
        marked = mark_users(self.users(self.outcome), row, parts)
        return marked._replace(
            grid=block_grid(self.config, self.outcome, row, actions, marked.user_marks)
        )
