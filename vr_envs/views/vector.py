"""The Gymnasium vector view: a native batch, with the trajectories of SyncVectorEnv."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from vr_envs.errors import InputError, unknown_name
from vr_envs.task import as_actions
from vr_envs.views.base import METADATA, View, central_spaces, make_simulator


class CentralVectorEnv(View, VectorEnv):
    """What `gym.make_vec` returns. All three autoreset modes work.

    With `copy=False`, observations are read-only, and the next step or reset overwrites them.
    """

    def __init__(
        self,
        env_id: str,
        num_envs: int = 1,
        num_threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        copy: bool = True,
        **settings: Any,
    ) -> None:
        simulator = make_simulator(env_id, settings, num_envs, num_threads, copy)
        super().__init__(simulator, render_mode, max_episode_steps)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = (mode.value for mode in AutoresetMode)
            raise unknown_name("autoreset_mode", autoreset_mode, modes) from None
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = central_spaces(self.task)
        self.observation_space = _batch_box(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._info_keys = [*self.task.info_names, *(f"_{name}" for name in self.task.info_names)]
        self._ended = np.zeros(num_envs, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict]:
        self.check_options(options, "reset_mask")
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask should be {self.num_envs} booleans")
        seeds = self._seeds_for(seed)
        if seeds is not None:
            seeds = [seeds[row] for row in np.flatnonzero(chosen)]
        observations = self.simulator.reset(seeds, chosen)
        self._ended &= ~chosen
        return self.shown(observations).reshape(self.num_envs, -1), self._infos(chosen)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        simulator, mode = self.simulator, self.autoreset_mode
        ended_before = self._ended.any()
        if ended_before and mode is AutoresetMode.DISABLED:
            raise InputError("an episode has ended: reset it with options={'reset_mask': ...}")
        shape: Any = self.action_space.shape
        observations = simulator.step(as_actions(actions, shape).reshape(simulator.action_shape))
        if ended_before:
            observations = simulator.reset(rows=self._ended)
        rewards = simulator.outcome.team_rewards.astype(np.float64)
        truncated, infos = self.truncations(), self._infos()
        if mode is not AutoresetMode.SAME_STEP:
            self._ended = truncated.copy()
        elif truncated.any():
            final = np.full(self.num_envs, None, object)
            for row in np.flatnonzero(truncated):
                final[row] = observations[row].flatten()
            final_infos = self._infos(truncated)
            observations = simulator.reset(rows=truncated)
            infos = self._infos() | {"final_obs": final, "final_info": final_infos}
            infos |= {"_final_obs": truncated.copy(), "_final_info": truncated.copy()}
        return (
            self.shown(observations).reshape(self.num_envs, -1),
            rewards,
            np.zeros(self.num_envs, bool),
            truncated,
            infos,
        )

    def action_masks(self) -> np.ndarray:
        return self.simulator.action_masks().reshape(self.num_envs, -1)

    def state(self) -> np.ndarray:
        return self.simulator.state()

    def users(self) -> dict[str, np.ndarray]:
        return self.simulator.users()

    def render(self) -> Any:
        return tuple(map(self.draw, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self.close_pictures()

    def _infos(self, chosen: np.ndarray | None = None) -> dict[str, Any]:
        columns = self.simulator.outcome.infos.T.astype(np.float64, order="C")
        masks = np.ones(columns.shape, bool)
        if chosen is not None:
            columns[:, ~chosen] = masks[:, ~chosen] = 0
        return dict(zip(self._info_keys, [*columns, *masks], strict=True))


def _batch_box(single: Box, num_envs: int) -> Any:
    """`batch_space` with shared bounds: a copy for each network would outweigh the simulator."""
    batched = batch_space(single, num_envs)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        setattr(batched, name, np.broadcast_to(getattr(single, name), (num_envs, *single.shape)))
    return batched
