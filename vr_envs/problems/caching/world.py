"""All that the UAVCaching kernel works on, and the columns of its infos."""

from typing import NamedTuple

from vr_envs.network.arrays import Network
from vr_envs.physics.fading import FadingLaw
from vr_envs.problems.caching.arrays import Constants, State
from vr_envs.problems.caching.observation import Offsets
from vr_envs.problems.frames.arrays import FIRST_MEAN, FrameConstants, FrameOutcome, Requests

DELAY_PARTS = ("uplink", "relay", "feed", "extraction", "downlink")
TOTAL_INFOS = (
    "backhaul_bits",
    "sent_visible",
    "sent_360",
    "cache_hits",
    "cached_visible",
    "cached_360",
    "fill_bits",
)
BACKHAUL_BITS, SENT_VISIBLE, SENT_360, CACHE_HITS, CACHED_VISIBLE, CACHED_360, FILL_BITS = range(
    FIRST_MEAN + len(DELAY_PARTS), FIRST_MEAN + len(DELAY_PARTS + TOTAL_INFOS)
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
