"""The factored agent: when its SBSs take turns, and what it keeps."""

from pathlib import Path
from typing import Any

import numpy as np

from vr_agents.checkpoints.resuming import Resumable
from vr_agents.checkpoints.saving import network_sizes
from vr_agents.factored.block_team import BlockTeam
from vr_agents.factored.cache_team import CacheTeam
from vr_agents.factored.settings import FactoredSettings
from vr_agents.factored.team import Team
from vr_agents.loops.observing import user_numbers
from vr_agents.protocol import Step
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.task import Task

_SLOTS_PER_WAIT = 8  # the wait between rounds grows by a slot for each so many played


class Factored(Resumable):
    """Learns each user's chance of being on time, and composes each SBS's action from those."""

    action_forms = ("native",)
    Hyperparameters = FactoredSettings
    _counters = ("slot", "starting")
    slot: int
    next_round: int

    def __init__(self, task: Task, seed: int, **hyperparameters: Any) -> None:
        self.check(task, **hyperparameters)
        super().__init__(task, seed, **hyperparameters)
        self._restart()

    @classmethod
    def check(cls, task: Task, **hyperparameters: Any) -> None:
        FactoredSettings.checked(hyperparameters, "hyperparameter").check_used(task.config)

    def reset(self) -> None:
        self.starting = True

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        seen = observations[:, self._watched]
        changed = not np.array_equal(seen, self.seen)
        if self.starting and changed:  # what it knew of users belongs to another deployment
            self._restart()
        seed = int(self.random.random() * 2**52)
        if changed or self.starting or self.slot >= self.next_round:
            if "user" in self.task.features:
                self.users[:] = user_numbers(self.task, observations)
            self.team.take_turns(observations, self.users, seed)
            wait = min(1 + self.slot // _SLOTS_PER_WAIT, self.settings.longest_wait_slots)
            self.seen[:], self.next_round, self.starting = seen, self.slot + wait, False
        self.slot += 1
        return self.team.act(observations, seed)

    def learn(self, step: Step) -> None:
        self.users[:] = step.user_ids
        if self.settings.learning:
            self.team.record(step)

    def save(self, path: str | Path) -> None:
        """The next slot begins a round of turns, both here and in an agent that loads the file."""
        self.team.settle()
        self.next_round = self.slot
        super().save(path)

    def _sizes(self) -> dict[str, int]:
        return network_sizes(self.task) | {"num_users": self.task.config.num_users}

    def _arrays(self) -> dict[str, np.ndarray]:
        owners = {"agent": self, "team": self.team, "estimates": self.team.estimates}
        return {
            f"{title}.{name}": value
            for title, owner in owners.items()
            for name, value in vars(owner).items()
            if isinstance(value, np.ndarray) and not name.startswith("_")
        }

    def _restart(self) -> None:
        task = self.task
        team = CacheTeam if isinstance(task.config, CachingConfig) else BlockTeam
        self.team: Team = team(task, self.settings)
        self._watched = np.r_[tuple(task.features[name].slice for name in team.watched)]
        self.seen = np.full((task.num_sbs, len(self._watched)), np.nan, np.float32)
        self.users = self.team.users.copy()
        self.slot = self.next_round = 0
        self.starting = True
