"""From a choice of users to a whole action."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from vr_envs.simulator import Simulator
from vr_envs.task import Task


def highest(metric: np.ndarray, eligible: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark each SBS's `counts` eligible places with the highest metric. Ties go to the stronger."""
    order = np.where(eligible, -metric, np.inf).argsort(kind="stable")
    return eligible & (order.argsort() < counts[:, None])


class Serving(ABC):
    """What `greedy` and the schedulers need of a problem in which frames have a deadline."""

    def __init__(self, task: Task) -> None:
        config = task.config
        self._task = task
        self._scored = Simulator(config.model_copy(update={"action_form": "scores"})).task
        self._scores = np.ones((task.num_sbs, *self._scored.action_space.shape), np.float32)
        self._shares = np.linspace(0.9, 1, config.max_candidates)  # spare blocks go to the weakest

    @staticmethod
    @abstractmethod
    def most_users(config: Any) -> int:
        """How many an SBS can serve at once."""

    @property
    @abstractmethod
    def bandwidth_hz(self) -> float:
        """An SBS's whole downlink."""

    @abstractmethod
    def actions(self, chosen: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """Serve the `chosen` places."""

    def identities(self, observations: np.ndarray) -> np.ndarray:
        """A number for each place, which follows its user."""
        return np.arange(self._task.config.max_candidates)

    def bits_per_hz(self, sinrs: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """Each place's rate, as far as it is known."""
        return np.log2(1 + sinrs)
