"""What a viewer is rewarded for in training, and how it is credited with its effect on others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import Tensor

from vr_agents.sb3.on_policy import BatchBuffer
from vr_agents.sb3.streaming.viewers import Viewers, choice_sizes, input_names
from vr_envs.views.batch import BatchEnv
from vr_envs.views.sb3 import BatchVecEnv

LOUDEST_SLOT = 1.5  # the variance of surprises, over a usual slot's, above which a slot counts less


@dataclass
class Shaping:
    """How training departs from each viewer's own QoE. `StreamingSettings` explains the terms."""

    panorama_advance: float
    airtime_price: float
    interference_price: float
    warm_up_slots: int
    slots_done: int

    @property
    def maturity(self) -> float:
        """It rises from 0 to 1 in the warm-up."""
        return min(1.0, (self.slots_done + 1) / (self.warm_up_slots + 1))


class ViewerRows(VecEnvWrapper):
    """A row for each user of each network: its inputs, and then the number of its cell."""

    def __init__(self, batch: BatchEnv, shaping: Shaping, gamma: float) -> None:
        self._batch, self._task, self._shaping = batch, batch.task, shaping
        self._reward_scale = (1 - gamma) / batch.config.slot_s  # a value is then QoE a second
        self._utilities = np.append(batch.config.utilities, 0)  # level -1 is no panorama
        rows = spaces.Box(-np.inf, np.inf, (len(input_names(batch.task)) + 1,))
        choices = spaces.MultiDiscrete(choice_sizes(batch.task))
        super().__init__(BatchVecEnv(batch, "shared", info_names=()), rows, choices)
        self.num_envs = batch.num_envs * batch.config.num_users

    def reset(self) -> np.ndarray:
        return self._see(self.venv.reset())

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = self._viewers.actions(actions)
        self.venv.step_async(self._actions)

    def step_wait(self) -> Any:
        observations, _, dones, infos = self.venv.step_wait()
        outcome = self._batch.last_slot
        rewards = self._earnings(outcome) + self._advances(outcome) - self._costs(outcome)
        self._shaping.slots_done += self._batch.num_envs
        if dones[0]:
            finals = self._see(np.stack([info["terminal_observation"] for info in infos]))
            infos = [{"terminal_observation": row} for row in finals]
        dones = np.full(self.num_envs, dones[0])
        return self._see(observations), rewards * self._reward_scale, dones, infos

    def _see(self, observations: Any) -> np.ndarray:
        viewers = self._viewers = Viewers(self._task, observations)
        viewers.sort_by_user()
        return np.column_stack([viewers.inputs(), viewers.cells.astype(np.float32)])

    def _earnings(self, outcome: Any) -> np.ndarray:
        """A reward function's difference from the cell's QoE is shared evenly."""
        viewers = self._viewers
        qoe = viewers.at_places(outcome.qoe)
        if self._task.config.reward in ("own", "team"):
            return qoe
        difference = outcome.rewards.take(viewers.cells) - viewers.in_cell(qoe)
        return qoe + difference / viewers.cell_sizes()

    def _advances(self, outcome: Any) -> np.ndarray:
        """Paid when a panorama arrives, and taken back as it plays."""
        config, at_places = self._task.config, self._viewers.at_places
        arrived = self._utilities[at_places(outcome.arrived_level)] * config.segment_s
        played = self._utilities[at_places(outcome.level)] * config.slot_s
        return self._shaping.panorama_advance * (arrived - played)

    def _costs(self, outcome: Any) -> np.ndarray:
        viewers, shaping, config = self._viewers, self._shaping, self._task.config
        airtime = viewers.at_places(outcome.airtime)
        costs = (
            shaping.airtime_price * (1 - shaping.maturity) * (viewers.cell_sizes() - 1) * airtime
        )
        if config.has_radio:
            relief = self._task.feature(viewers.observations, "relief")
            powers = self._actions[:, -1]
            spared = relief[np.arange(len(relief)), powers - 1] * (powers > 0)
            share = airtime / np.maximum(viewers.in_cell(airtime), 1e-9)
            costs += shaping.interference_price * (relief[:, -1] - spared)[viewers.cells] * share
        return costs * config.slot_s


class SharedCredit(BatchBuffer):
    """A viewer's advantage takes in the surprises (temporal differences) of those that it affects.

    They are the others in its cell, or else in its `team_size` rows. Slots in which all are much
    surprised count less: there the gains were updated, which no choice brought about.
    """

    def __init__(
        self, *arguments: Any, shaping: Shaping, team_size: int | None, **options: Any
    ) -> None:
        self._shaping, self._team_size = shaping, team_size
        super().__init__(*arguments, rows_together=team_size or 1, **options)

    def compute_returns_and_advantage(self, last_values: Tensor, dones: np.ndarray) -> None:
        super().compute_returns_and_advantage(last_values, dones)
        traces = self.gamma * self.gae_lambda * (1 - self.episode_starts[1:])
        own = self.advantages
        own[:-1] -= traces * own[1:]  # back to each slot's own surprises
        variances = own.var(axis=1, keepdims=True) + 1e-12
        own *= np.minimum(1, LOUDEST_SLOT * np.median(variances) / variances)
        for step in reversed(range(len(traces))):
            own[step] += traces[step] * own[step + 1]
        for advantages, cells in zip(own, self.observations[..., -1].astype(int), strict=True):
            groups = np.arange(len(cells)) // self._team_size if self._team_size else cells
            others = np.bincount(groups, advantages)[groups] - advantages
            advantages += self._shaping.maturity * others
