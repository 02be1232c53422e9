"""The classical schedulers. Each slot, an SBS shares equally among the users that rank highest."""

from typing import Any, ClassVar

import numpy as np

from vr_agents.loops.observing import reported_fading, user_numbers
from vr_agents.rules.greedy import Greedy, GreedySettings
from vr_agents.rules.serving import highest
from vr_envs.settings import setting, with_defaults
from vr_envs.task import Task


class SchedulerSettings(GreedySettings):
    """How many users an SBS serves at once."""

    users_per_slot: int = setting(0, "Users served at once; 0 is as many as greedy serves", ge=0)


class Scheduler(Greedy):
    """Ranks an SBS's own users by `_metric`, with a number in `history` for each."""

    Hyperparameters: ClassVar[Any] = SchedulerSettings

    @classmethod
    def check(cls, task: Task, **hyperparameters: Any) -> None:
        settings = cls.Hyperparameters.checked(hyperparameters, "hyperparameter")
        unused = settings.users_per_slot > 0, "unless users_per_slot is 0", "headroom"
        settings.refuse_unused([unused], "hyperparameter")

    def reset(self) -> None:
        config = self.task.config
        self.history = np.zeros((config.num_sbs, max(config.num_users + 1, config.max_candidates)))
        self._rows = np.arange(config.num_sbs)[:, None]

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._survey(observations)
        loads = self.loads
        if self.settings.users_per_slot:
            loads = np.full_like(loads, min(self.settings.users_per_slot, self.serving.most_users))
        users = self._rows, self._identities(observations)
        rates = self._rates(observations)
        chosen = highest(self._metric(rates, self.history[users]), self.own, loads)
        self._remember(users, chosen, rates)
        return self.serving.actions(chosen, observations)

    def _identities(self, observations: np.ndarray) -> np.ndarray:
        """A column of `history` for each place, which follows a user that walks."""
        if "user" not in self.task.features:
            return np.arange(self.task.config.max_candidates)
        return user_numbers(self.task, observations)

    def _rates(self, observations: np.ndarray) -> np.ndarray:
        """Each place's bit/s/Hz, by its channel reports where there are any."""
        if "reports" not in self.task.features:
            return np.log2(1 + self.sinrs)
        fading = reported_fading(self.task, observations)
        return np.log2(1 + self.sinrs[..., None] * fading).mean(axis=2)

    def _metric(self, rates: np.ndarray, history: np.ndarray) -> np.ndarray:
        return rates

    def _remember(self, users: Any, chosen: np.ndarray, rates: np.ndarray) -> None:
        """Bring `history` up to date."""


class MaxSinr(Scheduler):
    """Serve the user with the best channel."""

    @with_defaults(users_per_slot=1)
    class Hyperparameters(SchedulerSettings):
        """One user at a time, as in the textbook."""


class RoundRobin(Scheduler):
    """Serve the users in turn."""

    def _metric(self, rates: np.ndarray, history: np.ndarray) -> np.ndarray:
        return history

    def _remember(self, users: Any, chosen: np.ndarray, rates: np.ndarray) -> None:
        """`history` is a place in the queue: the chosen go to its back, in the order they had."""
        order = (-self.history[users]).argsort(kind="stable").argsort()
        self.history += order.shape[1]
        self.history[users] = np.where(chosen, -order, self.history[users])


class ProportionalFair(Scheduler):
    """Serve the users whose rate is highest against what they have lately been given."""

    class Hyperparameters(SchedulerSettings):
        memory_slots: float = setting(100.0, "Memory of a user's mean rate", "slots", ge=1)

    def _metric(self, rates: np.ndarray, history: np.ndarray) -> np.ndarray:
        return rates / (history + 1e-12)

    def _remember(self, users: Any, chosen: np.ndarray, rates: np.ndarray) -> None:
        weight = 1 / self.settings.memory_slots
        self.history *= 1 - weight
        # Users served alike tie, and in single precision the CPU's rounding would pick the winner.
        self.history[users] += weight * rates.astype(float) * chosen
