"""How alike two users' tracking data are, (1), and how much of it a user then sends."""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, Floats, exp2, log
from vr_envs.problems.correlation.config import CorrelationConfig


class Tracking(NamedTuple):
    """The constants of (1)."""

    distance_m: float
    exponent: float
    scale: float

    @classmethod
    def of(cls, config: CorrelationConfig) -> "Tracking":
        return cls(
            config.correlation_distance_m, config.correlation_exponent, config.correlation_scale
        )

    def correlations(self, distances_m: np.ndarray) -> np.ndarray:
        """(1) for an array of distances."""
        correlations = np.empty(distances_m.shape, float32)
        _correlate(self, np.square(distances_m, dtype=float).ravel(), correlations.ravel())
        return correlations


@stage
def squared_distance(tracking: Tracking, squared_m2: float) -> float32:
    """d² of (1), with d in units of `tracking.distance_m`."""
    return float32(min(max(squared_m2 / tracking.distance_m**2, 1e-30), 1e30))


@stage
def tracking_correlation(tracking: Tracking, squared: Floats) -> Floats:
    """(1): exp(-d^α / κ), from d²."""
    powered = exp2(log(squared) * float32(tracking.exponent / 2 / np.log(2)))
    return min(exp2(powered * float32(-1 / np.log(2) / tracking.scale)), ONE)


@stage
def sent_share(correlation: Any) -> Any:
    """K of (6), over its full size: a correlated pair sends its common part once. Takes arrays."""
    return ONE - correlation * float32(0.5)


@kernel
def _correlate(tracking: Tracking, squared_distances_m2: np.ndarray, out: np.ndarray) -> None:
    for pair in range(len(out)):
        out[pair] = tracking_correlation(
            tracking, squared_distance(tracking, squared_distances_m2[pair])
        )
