"""How much of the viewport a patch covers on average, over all the head traces."""

from typing import NamedTuple, Self

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.problems.streaming.arrays import DOWNLOAD, Video
from vr_envs.problems.streaming.heads import coverage, first_column

SPEED_EDGES_DPS = (2.5, 6.5, 12.5, 25.5, 50.5, 100.5)
MAX_LEADS, MAX_SAMPLES = 10, 20_000


class Coverages(NamedTuple):
    """A statistic of the viewers as a whole. It says nothing of where any one will look."""

    means: np.ndarray  # (head speeds, leads, widths)
    segment_slots: int

    @classmethod
    def allocate(cls, segment_slots: int, num_widths: int) -> Self:
        shape = (len(SPEED_EDGES_DPS) + 1, min(segment_slots, MAX_LEADS), num_widths)
        return cls(np.zeros(shape), segment_slots)

    def measure(self, video: Video) -> None:
        """Each class also counts the mean of all once, for those that the traces lack."""
        sums, counts = np.zeros_like(self.means), np.zeros_like(self.means)
        num_starts = len(video.poses) - 2 * self.segment_slots + 1
        starts = np.random.default_rng(0).integers(num_starts, size=MAX_SAMPLES)
        _tally(self, video, starts, np.zeros(1, DOWNLOAD), sums, counts)
        overall = (sums.sum(axis=(0, 1)) / counts.sum(axis=(0, 1)))[None, None]
        self.means[:] = (sums + overall) / (counts + 1)


@stage
def situation(coverages: Coverages, head_dps: float, slots_left: int) -> tuple[int, int]:
    speed = 0
    for edge_dps in SPEED_EDGES_DPS:
        speed += head_dps > edge_dps
    lead = (slots_left - 1) * coverages.means.shape[1] // coverages.segment_slots
    return speed, min(max(lead, 0), coverages.means.shape[1] - 1)


@kernel
def _tally(
    coverages: Coverages,
    video: Video,
    starts: np.ndarray,
    patches: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
) -> None:
    slots, patch = video.segment_slots, patches[0]
    for start in starts:
        pose, slots_left = video.poses[start], slots - start % slots  # viewings are whole segments
        speed, lead = situation(coverages, pose.speed_dps, slots_left)
        for width, columns in enumerate(video.patch_columns):
            patch.width, patch.bottom = columns, pose.aim_bottom
            patch.left = first_column(pose.aim, columns)
            for played in range(start + slots_left, start + slots_left + slots):
                sums[speed, lead, width] += coverage(video.poses[played], patch)
            counts[speed, lead, width] += slots
