"""What set-ppo and mappo are on every problem: a small network of choices, trained by PPO."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor, nn

from vr_agents.protocol import Training
from vr_agents.sb3.base import Sb3Agent, seeded
from vr_agents.sb3.choosing import Chooser
from vr_agents.sb3.on_policy import ADAM_OPTIONS, BatchPpo


class ChoiceNetwork(nn.Module, ABC):
    """An actor and a critic, whose weights fit any numbers of SBSs, users and contents."""

    breadth = 0.0  # the weight of `Chooser.mean_log_chance` within the entropy bonus

    @abstractmethod
    def encode(self, rows: Tensor) -> Any:
        """What `choose` and `value` both start from."""

    @abstractmethod
    def choose(self, encoded: Any, chooser: Chooser) -> None:
        """Put every part of a choice to `chooser`."""

    @abstractmethod
    def value(self, encoded: Any) -> Tensor:
        """(rows, 1)."""

    @abstractmethod
    def sizes(self) -> dict[str, Any]:
        """What ties the weights to an environment."""

    @torch.inference_mode()
    def choices(self, rows: np.ndarray, explore: bool) -> np.ndarray:
        """(rows, parts): drawn, or else the likeliest."""
        device, chooser = next(self.parameters()).device, Chooser(explore)
        self.choose(self.encode(torch.tensor(rows, dtype=torch.float32, device=device)), chooser)
        return chooser.choices().cpu().numpy()


class Course(NamedTuple):
    """How one training is laid out."""

    env: Any  # a VecEnv, whose actions are the network's choices
    slots_per_rollout: int  # over the whole batch
    options: dict[str, Any]  # PPO's arguments for its advantages and its rollout buffer
    state_critic: nn.Module | None = None  # adds to the value, from whole networks' rows
    rollouts_per_deployment: int | None = None  # None lets every episode run to its end


class ChoiceAgent(Sb3Agent):
    """Trains a ChoiceNetwork. Subclasses say what a row is, and what it is rewarded for."""

    def train(self, training: Training) -> None:
        """The step size and the entropy bonus fall to 0 in a straight line."""
        settings = self.settings
        with seeded(self.seed):
            course = self._course(training)
        model = self._new_model(
            training,
            BatchPpo,
            ChoicePolicy,
            course.env,
            policy_kwargs={"network": self.network, "state_critic": course.state_critic},
            gamma=settings.gamma,
            **course.options,
            **settings.ppo_options(course.env.num_envs),
        )
        num_rollouts = training.slots // course.slots_per_rollout
        for rollout in range(training.spent // course.slots_per_rollout, num_rollouts):
            training.checkpoint()
            remaining = 1 - rollout / num_rollouts
            model.lr_schedule = ConstantSchedule(settings.learning_rate * remaining)
            model.ent_coef = settings.ent_coef * remaining
            redraws = rollout % (course.rollouts_per_deployment or num_rollouts) == 0
            model.learn(settings.n_steps * course.env.num_envs, reset_num_timesteps=redraws)
            self._count_trained(course.slots_per_rollout)

    @abstractmethod
    def _course(self, training: Training) -> Course: ...

    def _sizes(self) -> dict[str, Any]:
        return {"hidden_size": self.settings.hidden_size, **self.network.sizes()}


class ChoicePolicy(BasePolicy):
    """A ChoiceNetwork as a policy of SB3's."""

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        lr_schedule: Any,
        network: ChoiceNetwork,
        state_critic: nn.Module | None,
        use_sde: bool,  # PPO passes it to every policy
    ) -> None:
        super().__init__(observation_space, action_space)
        self.network, self.state_critic = network, state_critic
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), **ADAM_OPTIONS)

    def forward(self, rows: Tensor, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        chooser = Chooser(explore=not deterministic)
        values = self._consider(rows, chooser)
        return chooser.choices(), values, chooser.log_probability()

    def evaluate_actions(self, rows: Tensor, choices: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        chooser = Chooser(given=choices)
        values, bonus = self._consider(rows, chooser), chooser.entropy()
        if self.network.breadth:
            bonus = bonus + self.network.breadth * chooser.mean_log_chance()
        return values, chooser.log_probability(), bonus

    def predict_values(self, rows: Tensor) -> Tensor:
        return self._consider(rows, None)

    def _predict(self, observation: Any, deterministic: bool = False) -> Tensor:
        return self(observation, deterministic)[0]

    def _consider(self, rows: Tensor, chooser: Chooser | None) -> Tensor:
        """Give the values, having put the choice to `chooser`."""
        encoded = self.network.encode(rows)
        if chooser is not None:
            self.network.choose(encoded, chooser)
        values = self.network.value(encoded)
        return values if self.state_critic is None else values + self.state_critic(rows)
