"""A client's estimate of its throughput, from its own last downloads."""

from typing import Any, NamedTuple, Self

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.settings import setting


def window_setting(default: int) -> Any:
    return setting(default, "Last downloads in the harmonic mean of throughput", ge=1, le=1000)


class History(NamedTuple):
    """For each user. The rings hold its last downloads, and 0 where it has had fewer."""

    seconds_per_bit: np.ndarray  # (users, window)
    errors: np.ndarray  # (users, window): of the estimate before each, over its throughput
    counts: np.ndarray  # (users,): downloads so far
    estimates_bps: np.ndarray  # (users,): the harmonic mean; 0 before the first download

    @classmethod
    def allocate(cls, num_users: int, window: int) -> Self:
        rings = (np.zeros((num_users, window)) for _ in range(2))
        return cls._make([*rings, np.zeros(num_users, np.int64), np.zeros(num_users)])


@stage
def estimate_bps(history: History, user: int, viewer: np.record) -> float:
    """Take in a download that has just finished. Call it once a slot."""
    if viewer.finished and viewer.throughput_bps > 0:
        window, count = history.errors.shape[1], history.counts[user]
        error = abs(history.estimates_bps[user] / viewer.throughput_bps - 1)
        history.errors[user, count % window] = error if count else 0
        history.seconds_per_bit[user, count % window] = 1 / viewer.throughput_bps
        history.counts[user] += 1
        history.estimates_bps[user] = min(count + 1, window) / history.seconds_per_bit[user].sum()
    return history.estimates_bps[user]


@stage
def highest_within(sizes: np.ndarray, budget: float) -> int:
    """The highest level whose size, or rate, is within the budget; else the lowest."""
    level = len(sizes) - 1
    while level and sizes[level] > budget:
        level -= 1
    return level
