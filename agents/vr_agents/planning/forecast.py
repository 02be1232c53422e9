"""The network that is expected some time from now."""

import numpy as np

from vr_envs.problems.caching.config import CachingConfig
from vr_envs.simulator import Simulator


def look_ahead(network: Simulator, ahead_s: float) -> None:
    """Move a forked network along its mean course. Its candidates keep their places."""
    config, state = network.config, network.problem.state
    if isinstance(config, CachingConfig):
        network.slots += round(ahead_s * config.frame_rate_hz)  # which sets where the UAVs are
        state.crowds[:] *= np.exp(-ahead_s / config.flash_crowd_decay_s)
        if config.popularity_drift_s:
            state.drift[:] *= np.exp(-ahead_s / config.popularity_drift_s)
    elif config.walking_speed_mps:
        lasting_s = -config.walking_memory_s * np.expm1(-ahead_s / config.walking_memory_s)
        walked_m = state.mean_velocities * ahead_s + state.velocity_deviations * lasting_s
        network.deployment.user_positions[:] += walked_m
    network.problem.move(np.arange(1), 0.0)  # with no time passing, nothing random happens
