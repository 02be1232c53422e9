"""What is timed: one environment at one size, through each interface that users call."""

import math
import tracemalloc
from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import vr_envs
from vr_agents import make_agent
from vr_agents.loops.playing import play
from vr_benchmarks.runner.protocols import run_online
from vr_benchmarks.runner.setup import set_up
from vr_benchmarks.speed.timing import best_s, gym_stepper, new_process_s
from vr_envs.simulator import Simulator

_BATCH_SLOTS = 60
_SETTLING_SLOTS = 30  # greedy's first actions meet empty caches and buffers


class Size(NamedTuple):
    scale: float  # of the default users and SBSs
    num_envs: int
    greedy_envs: int  # a batch repeats this many deployments, since greedy plays each by itself
    slots: int  # timed at a stretch


SIZES = {
    "default": Size(1, 1024, 128, 2000),
    "small": Size(0.4, 1024, 128, 2000),
    "10x": Size(10, 64, 8, 240),
}


class Probe:
    """Each method takes one timing, in seconds, unless its name says otherwise."""

    def __init__(self, env_id: str, size: Size, **settings: Any) -> None:
        default = vr_envs.make_config(env_id)
        self.env_id, self.size = env_id, size
        self.settings = settings | {
            name: round(getattr(default, name) * size.scale) for name in ("num_sbs", "num_users")
        }
        self.config = vr_envs.make_config(env_id, **self.settings)
        self._seeds = [env % size.greedy_envs for env in range(size.num_envs)]

    def gym_step(self) -> float:
        step = gym_stepper(gymnasium.make(self.env_id, **self.settings))
        return best_s(step, self.size.slots, 2)

    def reset(self) -> float:
        return best_s(gymnasium.make(self.env_id, **self.settings).reset, 20, 2)

    def parallel_step(self, info_names: tuple[str, ...] | None = None) -> float:
        env = vr_envs.parallel_env(self.env_id, info_names=info_names, **self.settings)
        names = env.possible_agents
        actions = cycle(
            [{each: env.action_space(each).sample() for each in names} for _ in range(64)]
        )

        def step() -> None:
            if not env.agents:
                env.reset()
            env.step(next(actions))

        return best_s(step, self.size.slots, 2)

    def batch_step(self, greedy: bool = False, **options: Any) -> float:
        """For each network, with its share of whatever moves and of a reset an episode."""
        envs, config = self._batch(**options), self.config
        actions = cycle([self._greedy_actions] if greedy else self._random_actions)
        seeds: Any = self._seeds if greedy else 0
        reset_s = best_s(lambda: envs.reset(seed=seeds), 1, 1)
        refresh = config.refresh_slots if config.moving else 1
        slots = refresh * math.ceil(_BATCH_SLOTS / refresh)
        step_s = best_s(lambda: envs.step(next(actions)), slots, 2)
        return (step_s + reset_s / (config.num_periods * config.slots_per_period)) / envs.num_envs

    def agent_slot(self, agent: str) -> float:
        """A whole online run over its slots, with the building of the agent and the network."""
        slots = 5 * self.size.slots // 2
        setup = set_up(self.env_id, self.settings, agent, slots=slots)
        return best_s(lambda: run_online(setup, 0), 1, 1) / slots

    def first_step(self, compiles: bool = False) -> float:
        make = f"env = gymnasium.make('vr_envs:{self.env_id}', **{self.settings})"
        code = f"import gymnasium; {make}; env.reset(); env.step(env.action_space.sample())"
        return new_process_s(code, 1, compiles)

    def bytes_per_env(self) -> float:
        """All that a batch holds after a step, its spaces and outputs too."""
        tracemalloc.start()
        envs = self._batch()
        outputs = envs.reset(seed=0), envs.step(envs.action_space.sample())
        held_bytes = tracemalloc.get_traced_memory()[0] - outputs[0][0].nbytes
        tracemalloc.stop()
        return held_bytes / envs.num_envs

    def _batch(self, **options: Any) -> Any:
        return gymnasium.make_vec(self.env_id, self.size.num_envs, **options, **self.settings)

    @cached_property
    def _random_actions(self) -> list[np.ndarray]:
        space = self._batch().action_space
        space.seed(0)
        return [space.sample() for _ in range(8)]

    @cached_property
    def _greedy_actions(self) -> np.ndarray:
        simulator: Any = Simulator(self.config)
        actions = []
        for seed in range(self.size.greedy_envs):
            greedy = make_agent("greedy", simulator.task, seed)
            play(greedy, simulator, simulator.reset([seed]), _SETTLING_SLOTS, seed=seed)
            actions.append(simulator.last_actions.flatten())
        return np.array(actions)[self._seeds]
