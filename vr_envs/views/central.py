"""The Gymnasium view: one controller acts for all the SBSs."""

from itertools import chain
from typing import Any

import gymnasium
import numpy as np

from vr_envs.task import as_actions
from vr_envs.views.base import METADATA, SingleView, central_spaces, make_simulator, sample_masks
from vr_envs.views.infos import dict_maker


class CentralEnv(SingleView, gymnasium.Env):
    """Observations and actions are the SBSs', end to end, and the reward is the sum of theirs."""

    metadata = METADATA

    def __init__(
        self,
        env_id: str,
        render_mode: str | None = None,
        action_mask: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__(make_simulator(env_id, settings), render_mode, action_mask)
        self.observation_space, self.action_space = central_spaces(self.task)
        self._flat_shape: Any = self.action_space.shape

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        self.check_options(options)
        observations = self.shown(self.simulator.reset(self._seeds_for(seed)))
        return observations.ravel(), self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        simulator = self.simulator
        actions = as_actions(action, self._flat_shape).reshape(simulator.action_shape)
        observations = self.shown(simulator.step(actions))
        reward = simulator.outcome.team_rewards.item()
        return observations.ravel(), reward, False, simulator.truncated.item(), self._info()

    def action_masks(self) -> np.ndarray:
        """Flat, as MaskablePPO takes them."""
        return self.simulator.action_masks().ravel()

    def _info(self) -> dict[str, Any]:
        info = dict_maker(self.task.info_names)(self.simulator.outcome.infos.tolist())[0]
        if self._infos_hold_masks:
            space = self.task.action_space
            masks = sample_masks(space, self.simulator.action_masks()[0])
            info["action_mask"] = tuple(chain.from_iterable(masks) if space.shape else masks)
        return info
