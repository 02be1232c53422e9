"""The fair reward, and the running success rates that it rests on."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.network.arrays import Network
from vr_envs.problems.frames.arrays import FrameOutcome

# The fair reward is the slope of FLOOR × Σ log(FLOOR + success); the floor keeps it finite.
SUCCESS_FLOOR = 0.1


@kernel
def reward_fairly(outcome: FrameOutcome, success: np.ndarray, kept: np.float32) -> None:
    """Proportional fairness: a frame on time earns less, the better its user has been served."""
    num_envs, num_sbs, num_places = outcome.on_time.shape
    for env in range(num_envs):
        for user in range(success.shape[1]):
            success[env, user] *= kept
        for sbs in range(num_sbs):
            reward = 0.0
            for place in range(num_places):
                if outcome.on_time[env, sbs, place]:
                    user = outcome.user_ids[env, sbs, place]
                    reward += SUCCESS_FLOOR / (SUCCESS_FLOOR + success[env, user])
                    success[env, user] += 1 - kept
            outcome.rewards[env, sbs] = reward


@kernel
def observe_success(network: Network, success: np.ndarray, start: int) -> None:
    for env, sbs, place in np.ndindex(network.candidates.shape):
        user = network.candidates[env, sbs, place]
        network.observations[env, sbs, start + place] = success[env, user] if user >= 0 else 0
