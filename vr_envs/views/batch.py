"""The batched multi-agent view: arrays of (networks, SBSs, ...), and no dicts of agents."""

from copy import deepcopy
from typing import Any

import numpy as np

from vr_envs.network import readings
from vr_envs.simulator import Simulator
from vr_envs.views.base import View, make_simulator


class BatchEnv(View):
    """All its networks end their episodes together, and start the next in the same step.

    That step's infos hold `final_observations` and `final_state` too.
    """

    def __init__(
        self,
        simulator: Simulator,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        super().__init__(simulator, render_mode, max_episode_steps)
        self.num_envs, self.num_sbs = simulator.num_envs, self.task.num_sbs
        self.observation_space = self.task.observation_space  # one SBS's, as is the action space
        self.action_space = self.task.action_space
        self.last_slot = simulator.outcome  # as `outcome()`, but overwritten by the next step

    def reset(self, seed: Any = None) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        observations = self.simulator.reset(self._seeds_for(seed))
        self.last_slot = self.simulator.outcome
        return self.shown(observations), self._infos()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, np.ndarray]]:
        """Observations, rewards (networks, SBSs), terminated, truncated and infos (networks,)."""
        simulator = self.simulator
        observations = simulator.step(actions)
        self.last_slot = simulator.outcome
        rewards, truncated = simulator.outcome.rewards.copy(), self.truncations()
        infos = self._infos()
        if (simulator.had_event or self._max_steps) and truncated.any():
            self.last_slot = deepcopy(simulator.outcome)
            infos |= {"final_observations": observations.copy(), "final_state": simulator.state()}
            observations = simulator.reset(rows=truncated)
        return self.shown(observations), rewards, np.zeros(self.num_envs, bool), truncated, infos

    def state(self) -> np.ndarray:
        """For a critic: every observation, every link's mean SNR, and what the problem adds."""
        return self.simulator.state()

    def user_ids(self) -> np.ndarray:
        """(networks, SBSs, candidates): whom the next action chooses among; -1 is nobody."""
        return self.simulator.candidates.copy()

    def cross_gains(self) -> np.ndarray:
        """(networks, SBSs, candidates, SBSs): each candidate's mean gain to every SBS."""
        return readings.cross_gains(self.simulator.problem.network)

    def action_masks(self) -> np.ndarray:
        return self.simulator.action_masks()

    def outcome(self) -> Any:
        """The last slot by SBS and candidate, even if it ended an episode."""
        return deepcopy(self.last_slot)

    def users(self) -> dict[str, np.ndarray]:
        """The same slot by user."""
        return self.simulator.problem.users(self.last_slot)

    def render(self, row: int = 0) -> Any:
        return self.draw(row)

    def close(self) -> None:
        self.close_pictures()

    def _infos(self) -> dict[str, np.ndarray]:
        return dict(zip(self.task.info_names, self.simulator.outcome.infos.T.copy(), strict=True))


def batch_env(
    env_id: str,
    num_envs: int = 1,
    num_threads: int = 1,
    render_mode: str | None = None,
    max_episode_steps: int | None = None,
    copy: bool = True,
    **settings: Any,
) -> BatchEnv:
    """With `copy=False`, observations are read-only, and the next step or reset overwrites them."""
    simulator = make_simulator(env_id, settings, num_envs, num_threads, copy)
    return BatchEnv(simulator, render_mode, max_episode_steps)
