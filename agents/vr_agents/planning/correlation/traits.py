"""What the planner, the bound and `factored` must know of VRCorrelation's settings."""

from collections.abc import Iterator

import numpy as np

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
    config, state = network.config, network.problem.state
    if config.walking_speed_mps:
        lasting_s = -config.walking_memory_s * np.expm1(-ahead_s / config.walking_memory_s)
        walked_m = state.mean_velocities * ahead_s + state.velocity_deviations * lasting_s
        network.deployment.user_positions[:] += walked_m
    network.problem.move(np.arange(1), 0.0)  # with no time passing, nothing random happens
