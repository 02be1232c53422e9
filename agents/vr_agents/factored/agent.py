"""The factored agent: when its SBSs take turns, and what it keeps."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from vr_agents.builtin.parts import find_part
from vr_agents.checkpoints.resuming import Resumable
from vr_agents.checkpoints.saving import network_sizes
from vr_agents.factored.settings import FactoredSettings
from vr_agents.factored.team import Team
from vr_agents.loops.observing import user_numbers
from vr_agents.protocol import Step

_SLOTS_PER_WAIT = 8  # the wait between rounds grows by a slot for each so many played


class Factored(Resumable):
    """Learns each user's chance of being on time, and composes each SBS's action from those."""

    name = "factored"
    part = "team"
    Hyperparameters = FactoredSettings
    _counters: ClassVar = {"slot": "slot", "starting": "starting"}
    _may_hold_nan = ("agent.seen",)  # until its first slot
    slot: int
    next_round: int

    def reset(self) -> None:
        self.starting = True

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        seen = observations[:, self._watched]
        changed = not np.array_equal(seen, self.seen)
        if self.starting and changed:  # what it knew of users belongs to another deployment
            self._build()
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
        self._count_trained_slot()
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
        of_team = find_part(self.task.config, "team_arrays")(self.team)
        return {"agent.seen": self.seen, "agent.users": self.users, **of_team}

    def _build(self) -> None:
        task = self.task
        team = self._own_part()
        self.team: Team = team(task, self.settings)
        self._watched = np.r_[tuple(task.features[name].slice for name in team.watched)]
        self.seen = np.full((task.num_sbs, len(self._watched)), np.nan, np.float32)
        self.users = self.team.users.copy()
        self.slot = self.next_round = 0
        self.starting = True
