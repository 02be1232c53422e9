"""Around a holdout training: its checkpoints at intervals, and the choice of its best policy."""

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import numpy as np

from vr_agents.protocol import Saveable
from vr_benchmarks.runner.jobs import Job
from vr_benchmarks.runner.journal import Journal, if_writable
from vr_benchmarks.runner.setup import saved_agent
from vr_benchmarks.storage.unfinished import Unfinished, write_unfinished
from vr_envs.inputs.user_code import seeded_globals
from vr_envs.simulator import Simulator

COMPARISONS = 10  # with keep_best, at equal steps through the budget


class Terms(NamedTuple):
    """Of a training, beside its budget. By default, it starts anew and leaves no trace."""

    job: Job | None = None
    earlier: Unfinished = Unfinished()
    starting_slots: int | None = 0  # of the checkpoint that it takes further, if that says
    keep_best: int = 0
    reads: Callable[[], dict[str, str]] = dict  # the files that it has read so far

    def policy_slots(self, spent: int) -> int | None:
        return None if self.starting_slots is None else self.starting_slots + spent


class HoldoutSupervisor(Journal):
    """Neither a checkpoint nor a comparison changes the course of the training."""

    def __init__(
        self, agent: Any, budget_slots: int, terms: Terms, tuning_score: Callable[[bytes], float]
    ) -> None:
        super().__init__(terms.job, budget_slots, terms.earlier.slots)
        self._agent, self._terms, self._tuning_score = agent, terms, tuning_score
        self._state = terms.earlier
        self._every_s = inf
        if terms.job is not None and isinstance(agent, Saveable):
            self._every_s = terms.job.caller.checkpoint_every_s
        self._checkpoint_due_s = self._every_s
        self._plan_comparison()
        if self.spent:
            self._state = self._state._replace(resumed=self._state.resumed + 1)
            self.say(f"resumed at {self.spent:,} of {budget_slots:,} slots")

    def before_step(self, simulator: Simulator) -> None:
        if self.spent >= self._comparison_due:
            self._compare()
        super().before_step(simulator)

    def between_slots(self, simulator: Simulator) -> None:
        """For an agent that learns from steps, and so may be saved before any."""
        self.before_step(simulator)
        self.checkpoint()

    def checkpoint(self) -> None:
        job, reads = self._terms.job, self._terms.reads
        if job and self.elapsed_s >= self._checkpoint_due_s and self.spent > self._first_slot:
            state = self._so_far()._replace(agent=self._saved(), reads=reads())
            with if_writable("checkpoints"):
                write_unfinished(job.unfinished_path, state)
            self._write_points()
            self._checkpoint_due_s = self.elapsed_s + self._every_s

    def finish(self) -> Unfinished:
        if self._terms.keep_best:
            self._compare()
            self.say(f"kept the policy from {self._state.best_slots:,} slots")
        return self._so_far()

    def _so_far(self) -> Unfinished:
        earlier = self._terms.earlier
        curve = np.concatenate([earlier.curve, self.curve.points() + np.array([earlier.slots, 0])])
        seconds = earlier.seconds + self.elapsed_s
        return self._state._replace(slots=self.spent, seconds=seconds, curve=curve)

    def _saved(self) -> bytes:
        with seeded_globals(0):
            return saved_agent(self._agent, self._terms.policy_slots(self.spent))

    def _compare(self) -> None:
        saved = self._saved()
        with seeded_globals(0):
            score = self._tuning_score(saved)
        self.log("score/tuning", score)
        self._end_stretch()
        state = self._state._replace(compared_slots=self.spent)
        if score >= state.best_score:
            state = state._replace(best_agent=saved, best_slots=self.spent, best_score=score)
        self._state = state
        self._plan_comparison()

    def _plan_comparison(self) -> None:
        done = self._state.compared_slots * COMPARISONS // self._budget_slots
        due = (done + 1) * self._budget_slots / COMPARISONS
        self._comparison_due = due if self._terms.keep_best else inf
