"""Rewards of any sign and size, brought to those for which the hyperparameters are meant."""

from typing import TYPE_CHECKING

import numpy as np

from vr_envs.inputs.validators import is_function
from vr_envs.jit.decorators import kernel

if TYPE_CHECKING:
    from vr_envs.task import Task

SPAN_USERS = 3.0  # an SBS in the papers' networks has from 0 to about this many users on time
SURVEY_SLOTS = 30  # of random play, to find the rewards' range before anything is learned


def is_in_users(task: "Task") -> bool:
    return task.scoring.unit == "users" and not is_function(task.config.reward)


@kernel
def rescale(rewards: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> None:
    """Widen each SBS's range to hold its reward, and map that range onto 0 to SPAN_USERS."""
    for sbs, reward in enumerate(rewards):
        lowest[sbs], highest[sbs] = min(lowest[sbs], reward), max(highest[sbs], reward)
        width = highest[sbs] - lowest[sbs]
        rewards[sbs] = (reward - lowest[sbs]) / width * SPAN_USERS if width > 0 else 0.0
