"""What is timed: one environment at one size, through each interface that users call."""

import tracemalloc
from functools import cached_property
from itertools import cycle
from typing import Any, NamedTuple

import gymnasium
import numpy as np

import vr_envs
from vr_agents import make_agent
from vr_benchmarks.runner.plan import plan
from vr_benchmarks.runner.protocols import run_online
from vr_benchmarks.speed.timing import best_s, gym_stepper, new_process_s
from vr_benchmarks.sweep import Sweep
from vr_envs.problems.frames.arrays import SERVED

_BATCH_SLOTS = 60  # one refresh of whatever moves


class Size(NamedTuple):
    scale: float  # of the default users and SBSs
    num_envs: int
    planned_envs: int  # a batch repeats this many deployments, since planning them all is slow
    slots: int  # timed at a stretch


SIZES = {
    "small": Size(0.4, 1024, 128, 2000),
    "default": Size(1, 1024, 128, 2000),
    "10x": Size(10, 64, 2, 240),
}


class Probe:
    """Each method takes one timing, in seconds, unless its name says otherwise."""

    def __init__(self, env_id: str, size: Size) -> None:
        default = vr_envs.make_config(env_id)
        self.env_id, self.size = env_id, size
        self.settings: dict[str, Any] = {
            name: round(getattr(default, name) * size.scale) for name in ("num_sbs", "num_users")
        }
        self.episode_slots = default.slots_per_period
        self._seeds = [env % size.planned_envs for env in range(size.num_envs)]

    def gym_step(self) -> float:
        step = gym_stepper(gymnasium.make(self.env_id, **self.settings))
        return best_s(step, self.size.slots, 2)

    def reset(self) -> float:
        return best_s(gymnasium.make(self.env_id, **self.settings).reset, 20, 2)

    def parallel_step(self) -> float:
        env = vr_envs.parallel_env(self.env_id, **self.settings)
        names = env.possible_agents
        actions = cycle(
            [{each: env.action_space(each).sample() for each in names} for _ in range(64)]
        )

        def step() -> None:
            if not env.agents:
                env.reset()
            env.step(next(actions))

        return best_s(step, self.size.slots, 2)

    def batch_step(self, planned: bool, num_threads: int = 1) -> float:
        """For each network, with its share of a reset an episode."""
        envs = self._batch(num_threads)
        sampled = [envs.action_space.sample() for _ in range(8)]
        actions = cycle([self._planned_actions] if planned else sampled)
        seeds: Any = self._seeds if planned else 0
        reset_s = best_s(lambda: envs.reset(seed=seeds), 1, 1)
        step_s = best_s(lambda: envs.step(next(actions)), _BATCH_SLOTS, 2)
        return (step_s + reset_s / self.episode_slots) / envs.num_envs

    def planned_links(self) -> float:
        """Pairs of a served user and an SBS, in a network under the planner's actions."""
        envs = self._batch()
        envs.reset(seed=self._seeds)
        envs.step(self._planned_actions)
        return envs.simulator.outcome.infos[:, SERVED].mean() * self.settings["num_sbs"]

    def agent_slot(self, agent: str) -> float:
        """A whole online run over its slots, with the building of the agent and the network."""
        slots = 5 * self.size.slots // 2
        sweep = {"env": self.env_id, "agents": [agent], "settings": self.settings, "steps": slots}
        series = plan(Sweep.checked(sweep))[0].series
        return best_s(lambda: run_online(series, 0), 1, 1) / slots

    def first_step(self) -> float:
        make = f"env = gymnasium.make('vr_envs:{self.env_id}', **{self.settings})"
        code = f"import gymnasium; {make}; env.reset(); env.step(env.action_space.sample())"
        return new_process_s(code, 1)

    def bytes_per_env(self) -> float:
        """All that a batch holds after a step, its spaces and outputs too."""
        tracemalloc.start()
        envs = self._batch()
        outputs = envs.reset(seed=0), envs.step(envs.action_space.sample())
        held_bytes = tracemalloc.get_traced_memory()[0] - outputs[0][0].nbytes
        tracemalloc.stop()
        return held_bytes / envs.num_envs

    def _batch(self, num_threads: int = 1) -> Any:
        size = self.size.num_envs
        return gymnasium.make_vec(self.env_id, size, num_threads=num_threads, **self.settings)

    @cached_property
    def _planned_actions(self) -> np.ndarray:
        batch = vr_envs.batch_env(self.env_id, self.size.planned_envs, **self.settings)
        observations, _ = batch.reset(seed=0)
        plans = []
        for env in range(batch.num_envs):
            planner = make_agent("planner", batch.task, env, effort=0.02)
            planner.inspect(batch.simulator.fork(1, env, row=env))
            plans.append(planner.act(observations[env], False).ravel())
        return np.array(plans)[self._seeds]
