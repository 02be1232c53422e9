"""The classical caches. Users are chosen as `greedy` chooses them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from vr_agents.rules.caches import CacheServing
from vr_agents.rules.greedy import Greedy, GreedySettings
from vr_envs.errors import InputError
from vr_envs.settings import setting
from vr_envs.task import Task


class Eviction(Greedy, ABC):
    """Keeps the contents of highest `worth` that fit, of those that have been asked for."""

    part = "eviction"
    serving: CacheServing

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        config = task.config
        if config.action_mode == "format" or config.random_cache:
            raise InputError("it chooses the cache, so needs action_mode=cache and no random_cache")

    def reset(self) -> None:
        self.worth = np.zeros((self.task.num_sbs, self.task.config.num_contents))

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._survey(observations)
        self._count(self.serving.last_requests(observations, self.random))
        priorities = self.worth / (1 + self.worth.max())
        return self.serving.caching(self.best, observations, priorities)

    @abstractmethod
    def _count(self, requests: np.ndarray) -> None:
        """Update `worth` from one slot's requests, (SBSs, contents)."""


class LeastRecentlyUsed(Eviction):
    """Evict the content that was asked for longest ago."""

    name = "lru"

    def _count(self, requests: np.ndarray) -> None:
        self.worth = np.where(requests > 0, 1.0, self.worth / (1 + self.worth))  # 1 / its age


class LeastFrequentlyUsed(Eviction):
    """Evict the content that has been asked for least."""

    name = "lfu"

    class Hyperparameters(GreedySettings):
        memory_s: float = setting(30.0, "Time in which a request's weight falls to 1/e", "s", gt=0)

    def _count(self, requests: np.ndarray) -> None:
        memory_slots = self.settings.memory_s * self.task.config.frame_rate_hz
        self.worth = self.worth * np.exp(-1 / memory_slots) + requests
