"""The environments and the slot budget that are handed to an agent with its own training loop."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from vr_agents.protocol import Trainer
from vr_envs.errors import InputError
from vr_envs.simulator import Simulator
from vr_envs.views.batch import BatchEnv


class BudgetSpent(Exception):
    """Raised by the step that would pass the budget."""


class Supervisor:
    """What goes on around a training. This one keeps nothing of it."""

    def before_step(self, simulator: Simulator) -> None:
        pass

    def log(self, name: str, value: float) -> None:
        pass

    def checkpoint(self) -> None:
        pass

    def folder(self) -> Path:
        return Path(self._scratch.name)

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory()


class BudgetedTraining:
    """Hands out environments seeded from `first_seed` up, and counts their slots.

    With `one_episode`, all of the budget is one episode of one environment.
    """

    def __init__(
        self,
        config: Any,
        first_seed: int,
        slots: int,
        *,
        max_envs: int,
        one_episode: bool,
        spent: int = 0,
        after_step: Callable[[Simulator], None] | None = None,
        supervisor: Supervisor | None = None,
    ) -> None:
        self.slots = slots
        self.max_envs = max_envs
        self.spent = spent
        self.simulator: Simulator | None = None  # the last one handed out
        self._config = config
        self._unused_seeds = range(first_seed, first_seed + max_envs)
        self._one_episode = one_episode
        self._after_step = after_step
        self._supervisor = supervisor or Supervisor()

    @property
    def folder(self) -> Path:
        return self._supervisor.folder()

    def log(self, name: str, value: float) -> None:
        self._supervisor.log(name, float(value))

    def checkpoint(self) -> None:
        self._supervisor.checkpoint()

    def run(self, trainer: Trainer) -> None:
        """Let `trainer` train until it returns or the budget is spent."""
        with suppress(BudgetSpent):
            trainer.train(self)

    def batch_env(self, num_envs: int) -> BatchEnv:
        """Seeded environments whose slots are scored and counted against the budget."""
        if not 1 <= num_envs <= len(self._unused_seeds):
            raise InputError(
                f"the agent asked for {num_envs} training environments, "
                f"but may have {len(self._unused_seeds)} more"
            )
        seeds, self._unused_seeds = self._unused_seeds[:num_envs], self._unused_seeds[num_envs:]
        self.simulator = _PinnedSimulator(self._config, list(seeds), self._one_episode)
        self.simulator.before_step = self._refuse_past_budget
        self.simulator.after_step = self._count
        return BatchEnv(self.simulator)

    def _refuse_past_budget(self, simulator: Simulator) -> None:
        if self.spent + simulator.num_envs > self.slots:
            raise BudgetSpent(f"the budget of {self.slots} slots is spent")
        self._supervisor.before_step(simulator)

    def _count(self, simulator: Simulator) -> None:
        self.spent += simulator.num_envs
        if self._after_step is not None:
            self._after_step(simulator)


class _PinnedSimulator(Simulator):
    """Keeps the seeds it was given, so that a trainer cannot choose its deployments."""

    def __init__(self, config: Any, seeds: list[int], one_episode: bool) -> None:
        self._pinned_seeds = seeds
        self._one_episode = one_episode
        self._has_stepped = False
        super().__init__(config, len(seeds))
        self.reset()

    def reset(self, seeds: Any = None, rows: Any = None) -> np.ndarray:
        if not self._has_stepped:
            return super().reset(self._pinned_seeds)
        if self._one_episode and not self.truncated[0]:
            raise InputError("an online run is one episode: it cannot be reset once it has begun")
        return super().reset(None, rows)

    def step(self, actions: Any) -> np.ndarray:
        observations = super().step(actions)
        self._has_stepped = True
        return observations
