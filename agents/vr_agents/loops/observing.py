"""Observed features in plain units."""

import numpy as np

from vr_envs.network.observation_layout import DB_PER_UNIT
from vr_envs.problems.correlation.arrays import REPORT_POWER_PER_UNIT
from vr_envs.task import Task


def power_ratio(task: Task, observations: np.ndarray, name: str) -> np.ndarray:
    """A feature that is observed in decibels, as a plain ratio."""
    return 10 ** (task.feature(observations, name) * np.float32(DB_PER_UNIT / 10))


def own_users(task: Task, observations: np.ndarray) -> np.ndarray:
    """The candidates that no other SBS reaches better."""
    present, margins = (task.feature(observations, name) for name in ("present", "margin"))
    return (present > 0) & (margins >= 0)


def user_numbers(task: Task, observations: np.ndarray) -> np.ndarray:
    """Who is at each place, where users walk; -1 is nobody."""
    return (task.feature(observations, "user") * task.config.num_users).round().astype(int) - 1


def reported_fading(task: Task, observations: np.ndarray) -> np.ndarray:
    """(..., candidates, blocks): the last slot's fading power."""
    return task.feature(observations, "reports") * REPORT_POWER_PER_UNIT
