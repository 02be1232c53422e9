"""How SBSs take turns, and settle who serves a user that several of them can reach."""

from abc import ABC, abstractmethod
from collections import deque
from typing import Any

import numpy as np

from vr_agents.factored.settings import FactoredSettings
from vr_agents.loops.observing import own_users
from vr_agents.protocol import Step
from vr_envs.task import Task

FORBIDDEN = 10.0  # a price that no user can repay
_OUTBID = 0.02  # users: the least gain for which one changes SBS
_TURNS_PER_SBS = 3


class Team(ABC):
    """In its turn, an SBS composes its best action, and broadcasts what each of its users is worth.

    Another SBS may take a user only for more than that. Row j of every array is SBS j's own, except
    for `holders` and `worths`, which all have heard.
    """

    watched: tuple[str, ...]  # the features whose change calls for a new round
    estimates: Any

    def __init__(self, task: Task, settings: FactoredSettings) -> None:
        self.task, self.settings = task, settings
        config = task.config
        self.users = np.full((task.num_sbs, config.max_candidates), -1)  # -1 is also "unknown"
        self.holders = np.full(config.num_users + 1, -1)  # the last entry takes writes to user -1
        self.worths = np.zeros(config.num_users + 1)
        self.plan = np.zeros((task.num_sbs, len(task.native_action_space.nvec)), np.int64)

    def take_turns(self, observations: np.ndarray, users: np.ndarray, seed: int) -> None:
        self.settle()
        self._update(observations, users)
        self.users[:] = users
        present = self.task.feature(observations, "present") > 0
        shared = (users >= 0) & self.settings.prices
        allowed = present & (shared | own_users(self.task, observations))
        waiting = deque(range(self.task.num_sbs))
        for turn in range(_TURNS_PER_SBS * len(waiting)):
            sbs = waiting.popleft()
            holders = self.holders[users[sbs]]
            held = shared[sbs] & (holders >= 0) & (holders != sbs)
            prices = np.where(allowed[sbs], held * (self.worths[users[sbs]] + _OUTBID), FORBIDDEN)
            served, worths = self._compose(sbs, prices, seed + turn)
            waiting.extend(sorted(set(holders[served & held].tolist()) - set(waiting)))
            self.holders[self.holders == sbs] = -1
            self.holders[users[sbs, served]], self.worths[users[sbs, served]] = sbs, worths[served]
            if not waiting:
                break

    def act(self, observations: np.ndarray, seed: int) -> np.ndarray:
        return self.plan.copy()

    @abstractmethod
    def record(self, step: Step) -> None:
        """Keep what one slot showed, for the next round to learn from."""

    @abstractmethod
    def settle(self) -> None:
        """Learn from what has been recorded."""

    @abstractmethod
    def _update(self, observations: np.ndarray, users: np.ndarray) -> None:
        """Take in the present observations."""

    @abstractmethod
    def _compose(self, sbs: int, prices: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Improve one SBS's `plan`. Returns the places served, and what losing each would cost."""
