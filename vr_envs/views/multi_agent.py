"""The PettingZoo views: an agent for each SBS."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv
from pettingzoo.utils import OrderEnforcingWrapper
from pettingzoo.utils.conversions import parallel_to_aec_wrapper

from vr_envs.errors import InputError
from vr_envs.task import as_actions
from vr_envs.views.base import METADATA, SingleView, make_simulator, sample_masks
from vr_envs.views.infos import InfoDicts


class SbsParallelEnv(SingleView, ParallelEnv):
    """Agents `sbs_0`, `sbs_1`, ... act at once. Each one's infos are its own cell's."""

    def __init__(
        self,
        env_id: str,
        render_mode: str | None = None,
        action_mask: bool = False,
        info_names: Sequence[str] | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        simulator = make_simulator(env_id, settings)
        super().__init__(simulator, render_mode, action_mask, max_episode_steps)
        self.metadata = METADATA | {"name": env_id, "is_parallelizable": True}
        self.possible_agents = names = [f"sbs_{sbs}" for sbs in range(self.task.num_sbs)]
        self.agents: list[str] = []
        self.observation_spaces = {name: deepcopy(self.task.observation_space) for name in names}
        self.action_spaces = {name: deepcopy(self.task.action_space) for name in names}
        self._info_dicts = InfoDicts(self.task.info_names, info_names)
        self._none_ended = dict.fromkeys(names, False)  # a copy is quicker than a new dict

    @property
    def max_cycles(self) -> int:
        """An episode's slots. Setting it can shorten episodes, but not lengthen them."""
        slots = self.config.num_periods * self.config.slots_per_period
        return int(min(slots, self._max_steps or slots))

    @max_cycles.setter
    def max_cycles(self, slots: int) -> None:
        self.limit_episodes(slots)

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict | None = None) -> tuple[dict, dict]:
        self.check_options(options, "options")  # which PettingZoo's own tests pass
        observations = self.shown(self.simulator.reset(self._seeds_for(seed)))
        self.agents = self.possible_agents.copy()
        return self._by_agent(observations[0]), self._infos()

    def step(self, actions: dict[str, Any]) -> tuple[dict, dict, dict, dict, dict]:
        names, simulator = self.agents, self.simulator
        try:
            in_order = [actions[name] for name in names]
        except KeyError as error:
            raise InputError(f"no action for {error.args[0]}") from None
        if len(actions) != len(names) or not names:
            strangers = [name for name in actions if name not in names]
            raise InputError(
                f"{strangers[0]!r} is not an agent" if names else "call reset before step"
            )
        observations = self.shown(simulator.step([in_order]))[0]
        truncated = self.truncations().item()
        if truncated:
            self.agents = []
        return (
            self._by_agent(observations),
            self._by_agent(simulator.outcome.rewards.tolist()[0]),
            self._none_ended.copy(),
            dict.fromkeys(names, True) if truncated else self._none_ended.copy(),
            self._infos(),
        )

    def action_masks(self) -> dict[str, np.ndarray]:
        """Each SBS's flat mask."""
        return self._by_agent(self.simulator.action_masks()[0])

    def _by_agent(self, values: Iterable[Any]) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values))  # noqa: B905

    def _infos(self) -> dict[str, dict[str, Any]]:
        infos = self._by_agent(self._info_dicts(self.simulator.outcome.sbs_infos[0]))
        if self._infos_hold_masks:
            masks = sample_masks(self.task.action_space, self.simulator.action_masks()[0])
            for info, mask in zip(infos.values(), masks, strict=True):
                info["action_mask"] = mask
        return infos


class _TurnByTurn(parallel_to_aec_wrapper):
    """Refuses a wrong action in its own turn, so that the round can go on."""

    def step(self, action: Any) -> None:
        if not self.truncations[self.agent_selection]:
            space = self.action_space(self.agent_selection)
            if not self.unwrapped.task.is_legal(as_actions(action, space.shape)):
                raise InputError(f"the action of {self.agent_selection} is not in {space}")
        super().step(action)


def _of_the_parallel_env(name: str) -> property:
    return property(
        lambda env: getattr(env.unwrapped, name),
        lambda env, value: setattr(env.unwrapped, name, value),
    )


class SbsAecEnv(OrderEnforcingWrapper):
    """The parallel environment turn by turn, with all that it offers beyond PettingZoo's API."""

    action_masks = _of_the_parallel_env("action_masks")
    users = _of_the_parallel_env("users")
    task = _of_the_parallel_env("task")
    config = _of_the_parallel_env("config")
    max_cycles = _of_the_parallel_env("max_cycles")
    np_random = _of_the_parallel_env("np_random")
    np_random_seed = _of_the_parallel_env("np_random_seed")


def parallel_env(env_id: str, max_cycles: int | None = None, **settings: Any) -> SbsParallelEnv:
    """A PettingZoo parallel environment. `max_cycles` is its name for an episode's slots."""
    if max_cycles is not None:
        if {"slots_per_period", "num_periods"} & settings.keys():
            raise InputError("give max_cycles, or slots_per_period and num_periods, but not both")
        settings |= {"slots_per_period": max_cycles, "num_periods": 1}
    return SbsParallelEnv(env_id, **settings)


def aec_env(env_id: str, **settings: Any) -> SbsAecEnv:
    """A PettingZoo AEC environment: the slot is played once every SBS has had its turn."""
    return SbsAecEnv(_TurnByTurn(parallel_env(env_id, **settings)))
