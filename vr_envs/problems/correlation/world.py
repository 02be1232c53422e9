"""All that the VRCorrelation kernel works on, and the columns of its infos."""

from typing import NamedTuple

import numpy as np

from vr_envs.network.arrays import Network
from vr_envs.physics.fading import FadingLaw
from vr_envs.physics.viewports import HeadBank
from vr_envs.problems.correlation.arrays import Constants, State
from vr_envs.problems.correlation.observation import Offsets
from vr_envs.problems.frames.arrays import FIRST_MEAN, FrameConstants, FrameOutcome, Requests

DELAY_PARTS = ("uplink", "backhaul", "downlink", "handover")
MEAN_INFOS = ("tracking_correlation", "union_viewports")
TOTAL_INFOS = ("backhaul_bits", "sent_visible", "sent_360", "energy_j", "handovers")
CORRELATION, UNION, BACKHAUL_BITS, SENT_VISIBLE, SENT_360, ENERGY_J, HANDOVERS = range(
    FIRST_MEAN + len(DELAY_PARTS), FIRST_MEAN + len(DELAY_PARTS + MEAN_INFOS + TOTAL_INFOS)
)


class World(NamedTuple):
    network: Network
    outcome: FrameOutcome
    requests: Requests
    state: State
    frames: FrameConstants
    constants: Constants
    fading_law: FadingLaw
    offsets: Offsets
    heads: HeadBank
    power_levels: np.ndarray
