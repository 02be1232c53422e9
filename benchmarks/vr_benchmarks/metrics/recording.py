"""Counts what happens in each slot, on the environment's side, whoever drives the loop."""

import math
from typing import Any, NamedTuple

import numpy as np

from vr_benchmarks.metrics.delays import BINS_BELOW_DEADLINE, BINS_PER_DECADE, NUM_BINS
from vr_benchmarks.metrics.record import Record
from vr_envs.jit.decorators import bind, kernel
from vr_envs.problems.frames.fairness import jain_fairness, satisfied_share
from vr_envs.simulator import Simulator


class _Tallies(NamedTuple):
    slots: np.ndarray  # (1,) so far
    curve: np.ndarray  # (slots,) users on time
    infos: np.ndarray  # (2, infos) sums: before the last tenth, and in it
    users_on_time: np.ndarray  # (2, users), likewise
    delay_counts: np.ndarray  # (delay bins,) over served users


@kernel
def _count_slot(
    tallies: _Tallies,
    final_from: int,
    deadline_s: float,
    infos: np.ndarray,
    user_ids: np.ndarray,
    served: np.ndarray,
    on_time: np.ndarray,
    delays_s: np.ndarray,
) -> None:
    for env in range(infos.shape[0]):
        slot = tallies.slots[0]
        if slot == len(tallies.curve):
            return
        tallies.slots[0] += 1
        phase = 1 if slot >= final_from else 0
        tallies.curve[slot] = infos[env, 0]
        for info in range(infos.shape[1]):
            tallies.infos[phase, info] += infos[env, info]
        for sbs in range(served.shape[1]):
            for place in range(served.shape[2]):
                if not served[env, sbs, place]:
                    continue
                decades = math.log10(delays_s[env, sbs, place] / deadline_s)
                position = decades * BINS_PER_DECADE + BINS_BELOW_DEADLINE
                # The simulator's verdict decides the side of the deadline, whatever the rounding.
                if on_time[env, sbs, place]:
                    tallies.users_on_time[phase, user_ids[env, sbs, place]] += 1
                    position = min(max(position, 0.0), BINS_BELOW_DEADLINE)
                elif position < NUM_BINS - 1:
                    position = max(position, BINS_BELOW_DEADLINE + 1.0)
                else:
                    position = NUM_BINS - 1.0
                tallies.delay_counts[math.ceil(position)] += 1


def final_slots(slots: int) -> int:
    """The length of a run's last tenth."""
    return max(1, slots // 10)


class Recorder:
    """Set as `after_step`, it tallies up to `slots` slots, counted across a batch."""

    def __init__(self, task: Any, slots: int) -> None:
        self._info_names = task.info_names
        self._deadline_s = float(task.config.deadline_s)
        self._final_slots = final_slots(slots)
        self._tallies = _Tallies(
            slots=np.zeros(1, np.int64),
            curve=np.zeros(slots, np.int32),
            infos=np.zeros((2, len(task.info_names))),
            users_on_time=np.zeros((2, task.config.num_users), np.int64),
            delay_counts=np.zeros(NUM_BINS, np.int64),
        )
        self._outcome: Any = None

    def __call__(self, simulator: Simulator) -> None:
        if simulator.outcome is not self._outcome:
            outcome = self._outcome = simulator.outcome
            final_from = len(self._tallies.curve) - self._final_slots
            self._count = bind(
                _count_slot, self._tallies, final_from, self._deadline_s, outcome.infos,
                outcome.user_ids, outcome.served, outcome.on_time, outcome.delays_s,
            )  # fmt: skip
        self._count()

    def record(self) -> Record:
        """The scores and arrays of a run whose every slot has been played."""
        tallies, slots = self._tallies, len(self._tallies.curve)
        if tallies.slots[0] != slots:
            raise RuntimeError(f"only {tallies.slots[0]} of {slots} slots were recorded")
        means, final_means = tallies.infos.sum(axis=0) / slots, tallies.infos[1] / self._final_slots
        user_success = tallies.users_on_time.sum(axis=0) / slots
        summary = {
            "slots": slots,
            "score": float(means[0]),
            "final_score": float(final_means[0]),
            "jain_fairness": jain_fairness(user_success),
            "satisfied_share": satisfied_share(user_success),
            "infos": dict(zip(self._info_names, means.tolist(), strict=True)),
            "final_infos": dict(zip(self._info_names, final_means.tolist(), strict=True)),
        }
        arrays = {
            "curve": tallies.curve,
            "user_success": user_success,
            "final_user_success": tallies.users_on_time[1] / self._final_slots,
            "delay_counts": tallies.delay_counts,
        }
        return Record(summary, arrays)
