"""The score along a training, whose slots may be far too many to keep one by one."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.network.arrays import SCORE
from vr_envs.simulator import Simulator

POINTS = 200


class TrainingCurve:
    """Set as `after_step`, it sums the score over stretches of a budget, counted across a batch."""

    def __init__(self, budget_slots: int) -> None:
        self._stretch_slots = -(-budget_slots // POINTS)
        self._slots_and_scores = np.zeros((POINTS, 2))
        self._played = 0
        self._scale = 1.0

    def __call__(self, simulator: Simulator) -> None:
        stretch = self._played // self._stretch_slots
        _add_step(self._slots_and_scores, stretch, simulator.outcome.infos)
        self._played += simulator.num_envs
        self._scale = simulator.task.scoring.network_scale

    def totals(self) -> np.ndarray:
        """The slots played so far, and the sum of their scores."""
        return self._slots_and_scores.sum(axis=0) * [1, self._scale]

    def points(self) -> np.ndarray:
        """For each stretch that was played, its middle slot, counted from 1, and its mean score."""
        slots, scores = self._slots_and_scores[self._slots_and_scores[:, 0] > 0].T
        return np.column_stack([slots.cumsum() - (slots - 1) / 2, self._scale * scores / slots])


@kernel
def _add_step(slots_and_scores: np.ndarray, stretch: int, infos: np.ndarray) -> None:
    for env in range(len(infos)):
        slots_and_scores[stretch, 0] += 1
        slots_and_scores[stretch, 1] += infos[env, SCORE]
