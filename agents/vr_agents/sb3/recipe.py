"""What set-ppo and mappo need to know about a problem, and how SB3's PPO runs their networks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.policies import BasePolicy
from torch import Tensor, nn

from vr_agents.protocol import Training
from vr_agents.sb3.choosing import Chooser
from vr_agents.sb3.on_policy import ADAM_OPTIONS
from vr_envs.settings import Unused
from vr_envs.task import Task


class ChoiceNetwork(nn.Module, ABC):
    """An actor and a critic, whose weights fit any numbers of SBSs, users and contents."""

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
    buffer: dict[str, Any]  # PPO's arguments for the rollout buffer
    state_critic: nn.Module | None = None  # adds to the value, from whole networks' rows
    rollouts_per_deployment: int | None = None  # None lets every episode run to its end


class Recipe(ABC):
    """One problem's part of set-ppo and mappo."""

    usual: ClassVar[dict[str, Any]]  # the values of the hyperparameters that are left unset
    usual_for_team: ClassVar[dict[str, Any]]  # those that differ for mappo
    network: ChoiceNetwork

    def __init__(self, task: Task, settings: Any) -> None:
        self.task, self.settings = task, settings

    @classmethod
    @abstractmethod
    def unused(cls, config: Any) -> Iterator[Unused]:
        """The hyperparameters that would have no effect."""

    @abstractmethod
    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray: ...

    @abstractmethod
    def course(self, training: Training, for_team: bool) -> Course:
        """With `for_team`, a choice is judged by the whole network's reward, and pays no price."""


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
        return self._consider(rows, chooser), chooser.log_probability(), chooser.entropy()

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
