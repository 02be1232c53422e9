"""Rewards of any sign and size, brought to those for which the hyperparameters are meant."""

from typing import TYPE_CHECKING

import numpy as np

from vr_envs.inputs.validators import is_function
from vr_envs.jit.decorators import kernel

if TYPE_CHECKING:
    from vr_envs.task import Task

# About what an SBS earns in the papers' networks while it explores: the mean, and the mean
# distance from that. A few large penalties would blow up a range or a variance.
MEAN_USERS, SPREAD_USERS = 1.0, 0.5
SURVEY_SLOTS = 30  # of random play, before anything is learned
SAMPLES = 300  # after which the scale stays, so that old and new values can be compared


def is_in_users(task: "Task") -> bool:
    return task.scoring.unit == "users" and not is_function(task.config.reward)


def new_scales(num_sbs: int, settled: bool) -> np.ndarray:
    """Each SBS's number of samples, mean and spread. Settled ones leave rewards as they are."""
    return np.tile([SAMPLES, MEAN_USERS, SPREAD_USERS] if settled else [0.0] * 3, (num_sbs, 1))


@kernel
def rescale(rewards: np.ndarray, scales: np.ndarray) -> None:
    """Add each SBS's reward to its scale, and then express it in that."""
    for sbs, reward in enumerate(rewards):
        count, mean, spread = scales[sbs, 0], scales[sbs, 1], scales[sbs, 2]
        if count < SAMPLES and (count != 1 or reward != mean):  # a constant start tells nothing
            count += 1
            mean += (reward - mean) / count
            spread += (abs(reward - mean) - spread) / count
            scales[sbs, 0], scales[sbs, 1], scales[sbs, 2] = count, mean, spread
        rewards[sbs] = MEAN_USERS + (SPREAD_USERS * (reward - mean) / spread if spread else 0.0)
