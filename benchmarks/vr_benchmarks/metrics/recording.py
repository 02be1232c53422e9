"""Counts what happens in each slot, on the environment's side, whoever drives the loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vr_benchmarks.metrics.delays import NUM_BINS, count_delays
from vr_benchmarks.metrics.record import Record
from vr_envs.jit.decorators import bind, kernel
from vr_envs.network.arrays import SCORE
from vr_envs.network.scoring import Measure, Scoring
from vr_envs.simulator import Simulator
from vr_envs.task import Task


def final_slots(slots: int) -> int:
    """The length of a run's last tenth."""
    return max(1, slots // 10)


class Recorder:
    """Set as `after_step` of a simulator of one network, it tallies the first `slots` slots.

    Sums have two rows: one for the slots before the last tenth, and one for those in it.
    """

    def __init__(self, task: Task, slots: int) -> None:
        self._scoring, self._info_names = task.scoring, task.info_names
        self._measures = (*task.scoring.measures, *_worst_users(task.scoring))
        self._played, self._final_from = 0, slots - final_slots(slots)
        self._curve = np.zeros(slots)
        self._info_sums = np.zeros((2, len(task.info_names)))
        self._user_sums = {each.of: np.zeros((2, task.config.num_users)) for each in self._measures}
        self._delay_counts = np.zeros(NUM_BINS, np.int64)
        self._outcome: Any = None

    def __call__(self, simulator: Simulator) -> None:
        if self._played == len(self._curve):
            return
        if simulator.outcome is not self._outcome or self._played == self._final_from:
            self._bind(simulator.outcome)
        self._add_infos(self._played)
        for count in self._counters:
            count()
        self._played += 1

    def record(self) -> Record:
        """The scores and arrays of a run whose every slot has been played."""
        scoring, slots = self._scoring, len(self._curve)
        if self._played != slots:
            raise RuntimeError(f"only {self._played} of {slots} slots were recorded")
        infos, final_infos = self._means(self._info_sums)
        users = {
            name: scoring.user_scale * self._means(sums) for name, sums in self._user_sums.items()
        }
        summary = {
            "slots": slots,
            "score": float(scoring.network_scale * infos[SCORE]),
            "final_score": float(scoring.network_scale * final_infos[SCORE]),
            **{each.name: float(each.compute(users[each.of][0])) for each in self._measures},
            "infos": dict(zip(self._info_names, infos.tolist(), strict=True)),
            "final_infos": dict(zip(self._info_names, final_infos.tolist(), strict=True)),
            "measures": {each.name: each.wording for each in self._measures},
            "scoring": {
                "name": scoring.name,
                "wording": scoring.wording,
                "unit": scoring.unit,
                "user_wording": scoring.user_wording,
                "deadline_s": scoring.delays and scoring.delays.deadline_s,
            },
        }
        whole, final = users[scoring.name]
        arrays = {
            "curve": scoring.network_scale * self._curve,
            "user_scores": whole,
            "final_user_scores": final,
        }
        if scoring.delays:  # where frames have a deadline, a user's score is called its success
            arrays |= {"user_success": whole, "final_user_success": final}
            arrays["delay_counts"] = self._delay_counts
        return Record(summary, arrays)

    def _bind(self, outcome: Any) -> None:
        """Point the kernels at this outcome, and at the present row of the sums."""
        (infos,), (user_ids,) = outcome.infos, outcome.user_ids
        row = int(self._played >= self._final_from)
        self._outcome = outcome
        self._add_infos = bind(_add_infos, self._curve, self._info_sums[row], infos, then=(0,))
        self._counters: list[Callable[[], None]] = [
            bind(_add_by_user, sums[row], user_ids, getattr(outcome, name)[0])
            for name, sums in self._user_sums.items()
        ]
        if delays := self._scoring.delays:
            frames = outcome.served[0], outcome.on_time[0], outcome.delays_s[0]
            deadline_s = float(delays.deadline_s)
            self._counters.append(bind(count_delays, self._delay_counts, deadline_s, *frames))

    def _means(self, sums: np.ndarray) -> np.ndarray:
        """Over the whole run, and over its last tenth."""
        slots = len(self._curve)
        return np.array([sums.sum(axis=0) / slots, sums[1] / final_slots(slots)])


def _worst_users(scoring: Scoring) -> tuple[Measure, Measure]:
    return (
        Measure("worst_user", "Score of the worst user", scoring.name, np.min),
        Measure("p5_user", "5th percentile of users' scores", scoring.name, _fifth_percentile),
    )


def _fifth_percentile(user_scores: np.ndarray) -> float:
    return float(np.percentile(user_scores, 5))


@kernel
def _add_infos(curve: np.ndarray, sums: np.ndarray, infos: np.ndarray, slot: int) -> None:
    curve[slot] = infos[SCORE]
    for info in range(len(infos)):
        sums[info] += infos[info]


@kernel
def _add_by_user(sums: np.ndarray, user_ids: np.ndarray, values: np.ndarray) -> None:
    for place in np.ndindex(user_ids.shape):
        if user_ids[place] >= 0:
            sums[user_ids[place]] += values[place]
