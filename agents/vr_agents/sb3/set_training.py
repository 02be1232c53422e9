"""What joins a SetNetwork to SB3's PPO: a policy, an environment and a baseline."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnvWrapper
from torch import Tensor

from vr_agents.sb3.sets import SetNetwork, critic
from vr_envs.views.batch import BatchEnv
from vr_envs.views.sb3 import BatchVecEnv, team_rewards


class SetPolicy(BasePolicy):
    """Whatever follows an SBS's own observation in a row is seen by the critic alone."""

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        lr_schedule: Any,
        network: SetNetwork,
        use_sde: bool,  # PPO passes it to every policy
    ) -> None:
        super().__init__(observation_space, action_space)
        self.network = network
        self.own_size = int(np.prod(network.task.observation_space.shape))
        self.state_critic = None
        if state_size := observation_space.shape[0] - self.own_size:
            self.state_critic = critic(state_size, network.embed.out_features)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def forward(self, rows: Tensor, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        own, embedded, values = self._encode(rows)
        choices = self.network.choose(own, embedded, not deterministic)
        return choices, values, self.network.judge(own, embedded, choices).log_probability

    def evaluate_actions(self, rows: Tensor, choices: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        own, embedded, values = self._encode(rows)
        return values, *self.network.judge(own, embedded, choices.long())

    def predict_values(self, rows: Tensor) -> Tensor:
        return self._encode(rows)[2]

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return self(observation, deterministic)[0]

    def _encode(self, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        own = rows[:, : self.own_size]
        embedded, pooled = self.network.encode(own)
        values = self.network.critic(pooled)
        if self.state_critic is not None:
            values = values + self.state_critic(rows[:, self.own_size :])
        return own, embedded, values


class HeldChoices(BatchVecEnv):
    """Plays a SetNetwork's choices for `hold_slots` slots, and gives their mean reward.

    A slot costs far less than a pass through the network, so this averages the fading cheaply.
    With `settles`, the first half of a hold is left out of the mean, since it pays for the change.
    """

    def __init__(
        self, batch: BatchEnv, network: SetNetwork, hold_slots: int, settles: bool = False
    ) -> None:
        super().__init__(batch, "shared", info_names=())
        self._arrange, self._hold_slots, self._settles = network.arrange, hold_slots, settles

    def step_async(self, actions: np.ndarray) -> None:
        self._choices = actions
        super().step_async(self._arrange(self._in_rows(self.batch.simulator.observe()), actions))

    def step_wait(self) -> Any:
        simulator, earned = self.batch.simulator, []
        config = simulator.config
        slots_left = config.num_periods * config.slots_per_period - simulator.slots[0]
        for _ in range(min(self._hold_slots, slots_left) - 1):
            simulator.step(self._actions)
            earned.append(simulator.outcome.rewards.flatten())
            if simulator.deployment_changed[0]:
                self.step_async(self._choices)
        observations, rewards, dones, infos = super().step_wait()
        earned.append(rewards)
        counted = earned[len(earned) // 2 :] if self._settles else earned
        return observations, np.mean(counted, axis=0), dones, infos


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


class TeamView(VecEnvWrapper):
    """Gives each SBS its network's reward, and its network's state after its own observation."""

    def __init__(self, env: BatchVecEnv) -> None:
        self._env, self._task = env, env.batch.task
        parts = self._task.observation_space, self._task.state_space
        super().__init__(env, spaces.flatten_space(spaces.Tuple(parts)))

    def reset(self) -> np.ndarray:
        return np.hstack([self._env.reset(), self._env.state()])

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self._env.step_wait()
        if dones.any():
            for info in infos:
                final = info["terminal_observation"], info["terminal_state"]
                info["terminal_observation"] = np.concatenate(final)
        num_sbs = self._task.num_sbs
        rewards = team_rewards(self._task, rewards.reshape(-1, num_sbs)).repeat(num_sbs)
        # By the SBS, so that the critic's loss does not grow with the network.
        return np.hstack([observations, self._env.state()]), rewards / num_sbs, dones, infos


class CentredBuffer(RolloutBuffer):
    """Measures each choice against the others that the same SBS made on the same deployment.

    That takes out what the critic cannot know of a deployment, which dwarfs a choice's effect.
    """

    def compute_returns_and_advantage(self, last_values: Tensor, dones: np.ndarray) -> None:
        super().compute_returns_and_advantage(last_values, dones)
        self.advantages -= self.advantages.mean(axis=0)
