"""What the agents that Stable-Baselines3 trains have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from pydantic import model_validator

from vr_agents.builtin.base import AgentSettings, BuiltinAgent
from vr_agents.checkpoints.saving import read_agent, write_agent
from vr_agents.protocol import Training
from vr_agents.sb3.continuing import TrainingLogger, TrainingState
from vr_envs.errors import InputError
from vr_envs.settings import setting
from vr_envs.task import Task

FEWEST_UPDATES = 200


class Sb3Agent(BuiltinAgent, ABC):
    """Holds a torch module from the start, so that it can act or load before any training."""

    trained_slots: int | None = 0  # None once it has loaded a file that does not say

    class Hyperparameters(AgentSettings):
        learning_rate: float = setting(1e-3, "Adam's step size", gt=0, le=1)
        hidden_size: int = setting(64, "Width of the two hidden layers", ge=1, le=4096)
        num_envs: int = setting(
            16, "Most networks in a training batch; a small budget gets fewer", ge=1, le=10_000
        )
        device: str = setting("cpu", "Where torch trains and acts: cpu, cuda, cuda:1, mps, ...")

        def affordable_envs(self, training: Training, slots_per_update: int) -> int:
            """As many networks as leave the budget enough updates."""
            affordable = training.slots // (slots_per_update * FEWEST_UPDATES)
            return max(1, min(self.num_envs, training.max_envs, affordable))

    @abstractmethod
    def train(self, training: Training) -> None: ...

    def save(self, path: str | Path) -> None:
        write_agent(
            path, self.name, self._sizes(), self._weights() | self._training_state.arrays(), {},
            hyperparameters=self.settings.model_dump(exclude={"device"}),
            trained_slots=self.trained_slots,
        )  # fmt: skip

    def load(self, path: str | Path) -> None:
        """Take on saved weights, and their hyperparameters but for those given to this agent."""
        saved = read_agent(path, self.name, {})
        loaded = copy(self)  # so that a refusal changes nothing
        try:
            values = saved.hyperparameters | self._given
            loaded._start(self._settings_for(self.task, values, self._given))
        except InputError as error:
            raise InputError(f"{saved.path}: {error}") from None
        weights = loaded._weights()
        read_agent(path, self.name, loaded._sizes()).fill(weights)
        loaded.network.load_state_dict(
            {key: torch.from_numpy(each) for key, each in weights.items()}
        )
        loaded._training_state = TrainingState(saved.arrays)
        vars(self).update(vars(loaded), trained_slots=saved.trained_slots)

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        """SB3 would fall back on the CPU in silence."""
        try:
            torch.zeros(1, device=settings.device).cpu()
        except Exception as error:  # torch raises four kinds, by what is missing
            reason = str(error).partition("\n")[0].partition(". ")[0]
            raise InputError(
                f"hyperparameter device={settings.device}: torch cannot use it ({reason})"
            ) from None

    def _build(self) -> None:
        self._training_state = TrainingState({})
        with seeded(self.seed):
            self.network: Any = self._new_network().to(self.settings.device)

    @abstractmethod
    def _new_network(self) -> torch.nn.Module: ...

    @abstractmethod
    def _sizes(self) -> dict[str, Any]:
        """What must be the same for a checkpoint to fit."""

    def _weights(self) -> dict[str, np.ndarray]:
        """Their names are those of torch's layers, and so part of the checkpoint's format."""
        return {name: tensor.cpu().numpy() for name, tensor in self.network.state_dict().items()}

    def _count_trained(self, slots: int) -> None:
        if self.trained_slots is not None:
            self.trained_slots += slots

    def _new_model(
        self, training: Training, algorithm: Any, policy: Any, env: Any, **options: Any
    ) -> Any:
        model = algorithm(policy, env, seed=self.seed, device=self.settings.device, **options)
        model.set_logger(TrainingLogger(training))
        self._training_state.move_to(model)
        return model


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """New layers are drawn from `seed`, whatever the device, and torch's generator is kept."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


class PpoSettings(Sb3Agent.Hyperparameters):
    """How PPO goes over a rollout."""

    n_steps: int = setting(64, "Decisions of each SBS in a rollout", ge=2, le=10**4)
    n_epochs: int = setting(4, "Passes over each rollout", ge=1, le=100)
    num_minibatches: int = setting(4, "Gradient steps in a pass", ge=1, le=5000)
    clip_range: float = setting(0.2, "Most that an update may scale a chance by", gt=0, le=1)

    @model_validator(mode="after")
    def _splits_evenly(self) -> Self:
        """Whatever the size of the batch."""
        if self.n_steps % self.num_minibatches or self.n_steps == self.num_minibatches:
            raise ValueError(
                f"n_steps={self.n_steps} should be "
                f"num_minibatches={self.num_minibatches} times 2 or more"
            )
        return self

    def ppo_options(self, num_rows: int) -> dict[str, Any]:
        """SB3's arguments, for an environment with this many rows."""
        batch_size = self.n_steps // self.num_minibatches * num_rows
        own = self.model_dump(include={"n_steps", "n_epochs", "clip_range"})
        return own | {"batch_size": batch_size}
