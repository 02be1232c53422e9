"""What the planner, the bound and `factored` must know of UAVCaching's settings."""

from collections.abc import Iterator

import numpy as np

from vr_envs.problems.caching.config import CachingConfig
from vr_envs.settings import Unused
from vr_envs.simulator import Simulator

BOUND_LIMITS = {"num_contents": 200}


def unused(config: CachingConfig) -> Iterator[Unused]:
    """The hyperparameters that would have no effect."""
    yield not config.cache_fill_s, "without cache_fill_s", "horizon_s hysteresis"
    yield True, "where an SBS has one power", "power_control"


def look_ahead(network: Simulator, ahead_s: float) -> None:
    """Move a forked network along its mean course. Its candidates keep their places."""
    config, state = network.config, network.problem.state
    network.slots += round(ahead_s * config.frame_rate_hz)  # which sets where the UAVs are
    state.crowds[:] *= np.exp(-ahead_s / config.flash_crowd_decay_s)
    if config.popularity_drift_s:
        state.drift[:] *= np.exp(-ahead_s / config.popularity_drift_s)
    network.problem.move(np.arange(1), 0.0)  # with no time passing, nothing random happens
