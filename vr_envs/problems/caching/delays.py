"""A content's way to an SBS, (10) to (12), and Theorem 1. Times are for an SBS with one user."""

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.problems.caching.arrays import Constants


@stage
def feed_and_extraction_s(
    constants: Constants, as_360: bool | np.bool, requesters: int, feed_bps: float32
) -> tuple[float32, float32]:
    """A 360° frame is shared, and cut at the SBS. A visible one is cut at the UAV."""
    bits = constants.panorama_bits / float32(requesters) if as_360 else constants.visible_bits
    return bits / feed_bps, constants.sbs_extraction_s if as_360 else constants.uav_extraction_s


@stage
def sooner_in_360(constants: Constants, requesters: int, feed_bps: float32) -> np.bool:
    """Theorem 1, as a comparison of the two delays; ties go to 360°."""
    extra_bits = constants.panorama_bits / float32(requesters) - constants.visible_bits
    return extra_bits <= (constants.uav_extraction_s - constants.sbs_extraction_s) * feed_bps
