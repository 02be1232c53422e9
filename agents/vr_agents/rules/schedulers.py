"""The classical schedulers. Each slot, an SBS shares equally among the users that rank highest."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from vr_agents.builtin.parts import find_part
from vr_agents.rules.greedy import Greedy, GreedySettings
from vr_agents.rules.serving import highest
from vr_envs.errors import InputError
from vr_envs.settings import Unused, setting, with_defaults
from vr_envs.task import Task


class SchedulerSettings(GreedySettings):
    """How many users an SBS serves at once."""

    users_per_slot: int = setting(0, "Users served at once; 0 is as many as greedy serves", ge=0)

    def unused(self, config: Any) -> Iterator[Unused]:
        yield self.users_per_slot > 0, "unless users_per_slot is 0", "headroom"


class Scheduler(Greedy):
    """Ranks an SBS's own users by `_metric`, with a number in `history` for each."""

    Hyperparameters: ClassVar[Any] = SchedulerSettings

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        most = find_part(task.config, "serving").most_users(task.config)
        if settings.users_per_slot > most:
            raise InputError(
                f"hyperparameter users_per_slot={settings.users_per_slot}: "
                f"an SBS can serve only {most} at once here"
            )

    def reset(self) -> None:
        config = self.task.config
        self.history = np.zeros((config.num_sbs, max(config.num_users + 1, config.max_candidates)))
        self._rows = np.arange(config.num_sbs)[:, None]

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._survey(observations)
        loads = self.loads
        if self.settings.users_per_slot:
            loads = np.full_like(loads, self.settings.users_per_slot)
        users = self._rows, self.serving.identities(observations)
        rates = self.serving.bits_per_hz(self.sinrs, observations)
        chosen = highest(self._metric(rates, self.history[users]), self.own, loads)
        self._remember(users, chosen, rates)
        return self.serving.actions(chosen, observations)

    def _metric(self, rates: np.ndarray, history: np.ndarray) -> np.ndarray:
        return rates

    def _remember(self, users: Any, chosen: np.ndarray, rates: np.ndarray) -> None:
        """Bring `history` up to date."""


class MaxSinr(Scheduler):
    """Serve the user with the best channel."""

    name = "max-sinr"

    @with_defaults(users_per_slot=1)
    class Hyperparameters(SchedulerSettings):
        """One user at a time, as in the textbook."""


class RoundRobin(Scheduler):
    """Serve the users in turn."""

    name = "round-robin"

    def _metric(self, rates: np.ndarray, history: np.ndarray) -> np.ndarray:
        return history

    def _remember(self, users: Any, chosen: np.ndarray, rates: np.ndarray) -> None:
        """`history` is a place in the queue: the chosen go to its back, in the order they had."""
        order = (-self.history[users]).argsort(kind="stable").argsort()
        self.history += order.shape[1]
        self.history[users] = np.where(chosen, -order, self.history[users])


class ProportionalFair(Scheduler):
    """Serve the users whose rate is highest against what they have lately been given."""

    name = "proportional-fair"

    class Hyperparameters(SchedulerSettings):
        memory_slots: float = setting(100.0, "Memory of a user's mean rate", "slots", ge=1)

    def _metric(self, rates: np.ndarray, history: np.ndarray) -> np.ndarray:
        return rates / (history + 1e-12)

    def _remember(self, users: Any, chosen: np.ndarray, rates: np.ndarray) -> None:
        weight = 1 / self.settings.memory_slots
        self.history *= 1 - weight
        # Users served alike tie, and in single precision the CPU's rounding would pick the winner.
        self.history[users] += weight * rates.astype(float) * chosen
