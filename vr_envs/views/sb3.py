"""Stable-Baselines3's VecEnv over a native batch, for a central or a shared policy."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from vr_envs.errors import InputError, unknown_name
from vr_envs.task import Task, as_actions
from vr_envs.views.base import METADATA, central_spaces
from vr_envs.views.batch import BatchEnv, batch_env
from vr_envs.views.infos import InfoDicts

Control = Literal["central", "shared"]


def control_spaces(task: Task, control: Control) -> tuple[Any, Any]:
    """The observation and action spaces of a policy for all the SBSs, or for any one."""
    if control not in ("central", "shared"):
        raise unknown_name("control", control, ("central", "shared"))
    if control == "central":
        return central_spaces(task)
    return task.observation_space, task.action_space


class BatchVecEnv(VecEnv):
    """A row for each network under "central" control, or for each of its SBSs under "shared".

    Rows are in the order of networks, and `seed(n)` gives network i the seed n + i.
    Infos cost more than the slot itself, so `info_names` may name fewer than all.
    """

    metadata: dict[str, Any]

    def __init__(
        self,
        batch: BatchEnv,
        control: Control = "central",
        info_names: Sequence[str] | None = None,
    ) -> None:
        if not batch.simulator.copy:
            raise InputError("copy=False does not suit SB3, which keeps observations past a step")
        self.batch, self.control = batch, control
        self._info_dicts = InfoDicts(batch.task.info_names, info_names)
        self._rows_per_network = 1 if control == "central" else batch.num_sbs
        self._actions: Any = None
        spaces = control_spaces(batch.task, control)
        super().__init__(batch.num_envs * self._rows_per_network, *spaces)
        self.metadata["render_fps"] = METADATA["render_fps"]

    def reset(self) -> np.ndarray:
        options = {name: value for each in self._options for name, value in each.items()}
        self._reset_options()
        self.batch.check_options(options)
        observations, _ = self.batch.reset(self._seeds[0])  # the others count up from it
        self._reset_seeds()
        self.reset_infos = self._infos(self.batch.last_slot)
        return self._in_rows(observations)

    def step_async(self, actions: np.ndarray) -> None:
        shape: Any = self.action_space.shape
        actions = as_actions(actions, (self.num_envs, *shape))
        self._actions = actions.reshape(self.batch.simulator.action_shape)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, _, truncated, batch_infos = self.batch.step(self._actions)
        ended = truncated.any()  # a batch's networks end together
        outcome = self.batch.last_slot
        infos = self._infos(outcome)
        if ended:
            final = self._in_rows(batch_infos["final_observations"])
            for row, info in enumerate(infos):
                info["terminal_observation"], info["TimeLimit.truncated"] = final[row], True
                info["terminal_state"] = batch_infos["final_state"][row // self._rows_per_network]
        if self.control == "central":
            rewards = outcome.team_rewards
        dones = np.full(self.num_envs, ended)
        return self._in_rows(observations), rewards.flatten(), dones, infos

    def action_masks(self) -> np.ndarray:
        """A flat mask for each row, as MaskablePPO takes them."""
        return self._in_rows(self.batch.action_masks())

    def state(self) -> np.ndarray:
        """For each row, its network's state."""
        return self.batch.state().repeat(self._rows_per_network, axis=0)

    def users(self) -> dict[str, np.ndarray]:
        """The last slot by user: (networks, users) arrays."""
        return self.batch.users()

    def get_images(self) -> Sequence[np.ndarray | None]:
        return [self.batch.render(network) for network in range(self.batch.num_envs)]

    def close(self) -> None:
        self.batch.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.batch, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if attr_name != "np_random" or indices is not None:
            raise InputError(
                f"cannot set {attr_name}: a batch's settings are fixed when it is made"
            )
        self.batch.np_random = value

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        rows = self._get_indices(indices)
        if method_name == "render":
            return [self.batch.render(row // self._rows_per_network) for row in rows]
        if method_name not in ("action_masks", "state"):
            raise AttributeError(f"a row has action_masks, state and render, not {method_name!r}")
        results = getattr(self, method_name)(*args, **kwargs)
        return [results[row] for row in rows]

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _in_rows(self, by_sbs: np.ndarray) -> np.ndarray:
        return by_sbs.reshape(self.num_envs, -1)

    def _infos(self, outcome: Any) -> list[dict[str, Any]]:
        table = outcome.infos if self.control == "central" else outcome.sbs_infos
        return self._info_dicts(self._in_rows(table))


def sb3_env(
    env_id: str,
    num_envs: int = 1,
    control: Control = "central",
    info_names: Sequence[str] | None = None,
    **settings: Any,
) -> BatchVecEnv:
    """`num_envs` networks as a VecEnv. The other keywords are those of `batch_env`."""
    return BatchVecEnv(batch_env(env_id, num_envs, **settings), control, info_names)
