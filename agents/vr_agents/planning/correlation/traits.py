"""What the planner, the bound and `factored` must know of VRCorrelation's settings."""

from collections.abc import Iterator

import numpy as np

from vr_envs.network.deployment import update_gains
from vr_envs.problems.correlation.config import CorrelationConfig
from vr_envs.settings import Unused
from vr_envs.simulator import Simulator

BOUND_LIMITS = {"num_downlink_blocks": 16, "num_uplink_blocks": 16}


def unused(config: CorrelationConfig) -> Iterator[Unused]:
    """The hyperparameters that would have no effect."""
    yield not config.handover_s, "without handover_s", "horizon_s hysteresis"
    yield len(config.power_levels) < 2, "without power_step_db", "power_control"


def look_ahead(network: Simulator, ahead_s: float) -> None:
    """Move a forked network along its mean course. Its candidates keep their places."""
    config, walkers = network.config, network.problem.walkers
    if config.walking:  # tracks are not read ahead: their users go straight on
        lasting_s = -config.walking_memory_s * np.expm1(-ahead_s / config.walking_memory_s)
        walked_m = walkers.mean_velocities * ahead_s + walkers.velocity_deviations * lasting_s
        network.deployment.user_positions[:] += walked_m
        update_gains(config, network.deployment, np.arange(1))
