"""The hall's users, and a scheduler that tries to satisfy every one of them."""

import numpy as np

from vr_agents import Step
from vr_envs.task import Task


def hall(count: int, radius_m: float, rng: np.random.Generator) -> np.ndarray:
    """Users dealt in turn to twelve equal patches of floor: 120 m by 50 m at a radius of 65 m."""
    patches = np.column_stack(np.divmod(np.arange(count) % 12, 2))
    across_floor = (patches + rng.random((count, 2))) / (6, 2)
    return (2 * across_floor - 1) * (12, 5) * radius_m / 13


class EqualRates:
    """Each SBS serves the users for whom it is strongest, with more blocks for the weaker ones."""

    learns = False

    def __init__(self, task: Task, seed: int) -> None:
        self.task = task

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        config, feature = self.task.config, self.task.feature
        own = feature(observations, "margin") > 0
        bits_per_hertz = np.log2(1 + 1000 ** feature(observations, "sinr"))  # a unit is 30 dB
        downlink = _deal(own / np.maximum(bits_per_hertz, 1e-6), config.num_downlink_blocks)
        return np.hstack((downlink, _deal(own, config.num_uplink_blocks)))

    def learn(self, step: Step) -> None:
        pass


def _deal(weights: np.ndarray, num_blocks: int) -> np.ndarray:
    """Each block's candidate, in proportion to the weights (SBSs, candidates)."""
    running = np.cumsum(weights, axis=1)
    marks = running[:, -1:] * (np.arange(num_blocks) + 0.5) / num_blocks
    return (running[:, np.newaxis] < marks[..., np.newaxis]).sum(axis=2)
