"""Saving an online learner so that another process can go on from the very same state."""

from __future__ import annotations

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vr_agents.checkpoints.saving import Saved, read_agent, write_agent
from vr_envs.settings import Settings

if TYPE_CHECKING:
    from vr_envs.task import Task


class Resumable(ABC):
    """Its state is its hyperparameters, its generator, `_arrays()` and the `_counters`."""

    Hyperparameters: ClassVar[type[Settings]]
    _counters: ClassVar[tuple[str, ...]]  # attributes that JSON can hold

    def __init__(self, task: Task, seed: int, **hyperparameters: Any) -> None:
        self.task, self._given = task, hyperparameters
        self.settings: Any = self.Hyperparameters.checked(hyperparameters, "hyperparameter")
        self.random = np.random.default_rng(seed)

    def save(self, path: str | Path) -> None:
        values = {
            "hyperparameters": self.settings.model_dump(),
            "random": self.random.bit_generator.state,
            **{name: getattr(self, name) for name in self._counters},
        }
        write_agent(path, type(self).__name__, self._sizes(), self._arrays(), values)

    def load(self, path: str | Path) -> None:
        """Take on a saved state, and its hyperparameters but for those given to this agent."""
        saved = read_agent(path, type(self).__name__, self._sizes())
        loaded = type(self)(self.task, 0, **(saved.values["hyperparameters"] | self._given))
        loaded._restore(saved)
        vars(self).update(vars(loaded), _given=self._given)

    @abstractmethod
    def _sizes(self) -> dict[str, int]:
        """What must be the same for a saved state to fit."""

    @abstractmethod
    def _arrays(self) -> dict[str, np.ndarray]:
        """The arrays themselves, and not copies: loading writes to them."""

    def _restore(self, saved: Saved) -> None:
        saved.fill(self._arrays())
        self.random.bit_generator.state = saved.values["random"]
        vars(self).update({name: saved.values[name] for name in self._counters})
