"""The classical caches. Users are chosen as `greedy` chooses them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from vr_agents.rules.greedy import Greedy, GreedySettings
from vr_envs.errors import InputError
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.caching.observation import REQUESTS_PER_UNIT
from vr_envs.settings import setting
from vr_envs.task import Task


class Eviction(Greedy, ABC):
    """Keeps the contents of highest `worth` that fit, of those that have been asked for."""

    @classmethod
    def check(cls, task: Task, **hyperparameters: Any) -> None:
        config = task.config
        if not isinstance(config, CachingConfig):
            raise InputError("it manages a cache, and only the UAVCaching environments have one")
        if config.action_mode == "format" or config.random_cache:
            raise InputError("it chooses the cache, so needs action_mode=cache and no random_cache")

    def reset(self) -> None:
        self.worth = np.zeros((self.task.num_sbs, self.task.config.num_contents))

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._survey(observations)
        self._count(self._last_requests(observations))
        priorities = self.worth / (1 + self.worth.max())
        return self.serving.actions(self.best, observations, priorities)

    def _last_requests(self, observations: np.ndarray) -> np.ndarray:
        if "requested" in self.task.features:
            return self.task.feature(observations, "requested") * REQUESTS_PER_UNIT
        # Slots are independent here, so a draw from the observed chances is as good as the last.
        cumulative = self.task.feature(observations, "requests").cumsum(axis=2)
        passed = cumulative > self.random.random((*self.best.shape, 1))
        served = self.task.feature(observations, "served")
        return (served[:, None] @ np.diff(passed, prepend=False))[:, 0]

    @abstractmethod
    def _count(self, requests: np.ndarray) -> None:
        """Update `worth` from one slot's requests, (SBSs, contents)."""


class LeastRecentlyUsed(Eviction):
    """Evict the content that was asked for longest ago."""

    def _count(self, requests: np.ndarray) -> None:
        self.worth = np.where(requests > 0, 1.0, self.worth / (1 + self.worth))  # 1 / its age


class LeastFrequentlyUsed(Eviction):
    """Evict the content that has been asked for least."""

    class Hyperparameters(GreedySettings):
        memory_s: float = setting(30.0, "Time in which a request's weight falls to 1/e", "s", gt=0)

    def _count(self, requests: np.ndarray) -> None:
        memory_slots = self.settings.memory_s * self.task.config.frame_rate_hz
        self.worth = self.worth * np.exp(-1 / memory_slots) + requests
