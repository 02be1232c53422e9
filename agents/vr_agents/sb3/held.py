"""What an SBS learns from where its choice hardly bears on the rewards of later slots."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import Tensor, nn

from vr_agents.sb3.on_policy import BatchBuffer
from vr_agents.sb3.sets import SetNetwork, critic
from vr_envs.task import Task
from vr_envs.views.batch import BatchEnv
from vr_envs.views.sb3 import BatchVecEnv


class HeldChoices(BatchVecEnv):
    """Plays a SetNetwork's choices for `hold_slots` slots, and gives their mean reward.

    A slot costs far less than a pass through the network, so this averages the fading cheaply.
    With `settles`, the first half of a hold is left out of the mean, since it pays for the change.
    With `for_team`, every SBS gets its network's reward.
    """

    def __init__(
        self,
        batch: BatchEnv,
        network: SetNetwork,
        hold_slots: int,
        settles: bool = False,
        for_team: bool = False,
    ) -> None:
        super().__init__(batch, "shared", info_names=())
        self._arrange, self._hold_slots, self._settles = network.arrange, hold_slots, settles
        self._for_team = for_team

    def step_async(self, actions: np.ndarray) -> None:
        self._choices = actions
        super().step_async(self._arrange(self._in_rows(self.batch.simulator.observe()), actions))

    def step_wait(self) -> Any:
        simulator, earned = self.batch.simulator, []
        config = simulator.config
        slots_left = config.num_periods * config.slots_per_period - simulator.slots[0]
        for _ in range(min(self._hold_slots, slots_left) - 1):
            simulator.step(self._actions)
            earned.append(self._rewards(simulator.outcome))
            if simulator.deployment_changed[0]:
                self.step_async(self._choices)
        observations, _, dones, infos = super().step_wait()
        earned.append(self._rewards(self.batch.last_slot))
        counted = earned[len(earned) // 2 :] if self._settles else earned
        return observations, np.mean(counted, axis=0), dones, infos

    def _rewards(self, outcome: Any) -> np.ndarray:
        if not self._for_team:
            return outcome.rewards.flatten()
        # By the SBS, so that the critic's loss does not grow with the network.
        return outcome.team_rewards.repeat(self.batch.num_sbs) / self.batch.num_sbs


class PricedView(VecEnvWrapper):
    """Takes the cost of each SBS's choice off its reward."""

    def __init__(self, env: HeldChoices, costs: Callable[[np.ndarray], np.ndarray]) -> None:
        super().__init__(env)
        self._costs = costs

    def reset(self) -> Any:
        return self.venv.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self._owed = self._costs(actions)
        super().step_async(actions)

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards - self._owed, dones, infos


class StateView(VecEnvWrapper):
    """Follows each SBS's own observation with its network's state, for the critic.

    Each run of `rows_together` rows holds the state once, in equal shares.
    """

    def __init__(self, env: BatchVecEnv, rows_together: int) -> None:
        self._env, self._task = env, env.batch.task
        self._copies = self._task.num_sbs // rows_together
        own_size, share_size = row_parts(self._task, rows_together)
        self._spare = share_size * rows_together - self._task.state_space.shape[0]
        super().__init__(env, spaces.Box(-np.inf, np.inf, (own_size + share_size,)))

    def reset(self) -> np.ndarray:
        return self._joined(self._env.reset(), self._env.batch.state())

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self._env.step_wait()
        num_sbs = self._task.num_sbs
        if dones.any():
            finals = np.stack([info["terminal_observation"] for info in infos])
            states = np.stack([info["terminal_state"] for info in infos[::num_sbs]])
            infos = [{"terminal_observation": row} for row in self._joined(finals, states)]
        return self._joined(observations, self._env.batch.state()), rewards, dones, infos

    def _joined(self, observations: np.ndarray, states: np.ndarray) -> np.ndarray:
        shares = np.tile(np.pad(states, ((0, 0), (0, self._spare))), self._copies)
        return np.hstack([observations, shares.reshape(len(observations), -1)])


class StateCritic(nn.Module):
    """Puts the shares in a StateView's rows together, and values each network's state once."""

    def __init__(self, task: Task, hidden_size: int, rows_together: int) -> None:
        super().__init__()
        self.rows_together = rows_together
        self.own_size, share_size = row_parts(task, rows_together)
        self.layers = critic(self.rows_together * share_size, hidden_size)

    def forward(self, rows: Tensor) -> Tensor:
        states = rows[:, self.own_size :].reshape(len(rows) // self.rows_together, -1)
        return self.layers(states).repeat_interleave(self.rows_together, dim=0)


def row_parts(task: Task, rows_together: int) -> tuple[int, int]:
    """The sizes of an SBS's observation and of its share of the state."""
    return task.observation_space.shape[0], -(-task.state_space.shape[0] // rows_together)


class CentredBuffer(BatchBuffer):
    """Measures each choice against the others that the same SBS made on the same deployment.

    That takes out what the critic cannot know of a deployment, which dwarfs a choice's effect.
    """

    def compute_returns_and_advantage(self, last_values: Tensor, dones: np.ndarray) -> None:
        super().compute_returns_and_advantage(last_values, dones)
        self.advantages -= self.advantages.mean(axis=0)
