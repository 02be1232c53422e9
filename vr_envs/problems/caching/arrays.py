"""The constants, state and scratch space of the UAVCaching kernel."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.simd import WIDTH
from vr_envs.network.arrays import record
from vr_envs.physics.fading import Draws
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.frames.arrays import Served, allocate_served

NOT_CACHED, VISIBLE, PANORAMA = 0, 1, 2  # a cache entry; also an action's choice in cache mode


class Constants(NamedTuple):
    """Times are for an SBS with one user. Each of them grows in proportion to its users."""

    sbs_snr: float32
    user_snr: float32
    visible_bits: float32
    panorama_bits: float32
    downlink_s: float32  # at 1 bit/s/Hz
    uplink_s: float32  # at 1 bit/s/Hz
    feed_bandwidth_hz: float32
    uav_extraction_s: float32
    sbs_extraction_s: float32
    deadline_s: float32
    cache_bits: int
    visible_item_bits: int  # for each user
    panorama_item_bits: int
    cache_fill_s: float32
    contents_per_uav: int
    format_mode: bool
    random_cache: bool
    random_format: bool

    @classmethod
    def of(cls, config: CachingConfig) -> "Constants":
        visible_bits = config.visible_bps / config.frame_rate_hz
        panorama_bits = config.panorama_bps / config.frame_rate_hz
        return cls(
            float32(config.sbs_snr),
            float32(config.user_snr),
            float32(visible_bits),
            float32(panorama_bits),
            float32(visible_bits / config.downlink_bandwidth_hz),
            float32(config.tracking_bps / config.frame_rate_hz / config.uplink_bandwidth_hz),
            float32(config.feed_bandwidth_hz),
            float32(panorama_bits / config.uav_processing_bps),
            float32(panorama_bits / config.sbs_processing_bps),
            float32(config.deadline_s),
            round(config.cache_bits),
            max(1, round(config.visible_bps * config.segment_s)),
            max(1, round(config.panorama_bps * config.segment_s)),
            float32(config.cache_fill_s),
            config.contents_per_uav,
            config.action_mode == "format",
            config.random_cache,
            config.random_format,
        )


class State(NamedTuple):
    """A row for each network."""

    uav_starts: np.ndarray  # (UAVs, 3), metres
    uav_positions: np.ndarray
    feed_snrs_db: np.ndarray  # (SBSs, UAVs), before shadowing
    feed_shadowing_db: np.ndarray  # (SBSs, UAVs): its deviation
    relay_delays_s: np.ndarray  # (SBSs, UAVs): tracking data's time to the UAV, for one user
    cache: np.ndarray  # (SBSs, contents): NOT_CACHED, VISIBLE or PANORAMA
    loaded_bits: np.ndarray  # (SBSs, contents): how much of each entry has arrived
    request_counts: np.ndarray  # (users, contents): served requests, fading with time
    drift: np.ndarray  # (contents,): added to the log-odds of a request
    crowds: np.ndarray  # (contents,): flash crowds' extra odds
    cached_success: np.ndarray  # (SBSs, candidates, load, 2): Theorem 2's chances of being on time
    fed_success: np.ndarray  # (SBSs, candidates, load, UAVs, 0 for visible or a 360°'s sharers)

    @classmethod
    def allocate(cls, config: CachingConfig, num_envs: int) -> "State":
        sbs, uavs, contents = config.num_sbs, config.num_uavs, config.num_contents
        places = config.max_candidates if config.action_mode == "format" else 0
        drifting = contents if config.drifting else 0
        return cls(
            np.zeros((num_envs, uavs, 3)),
            np.zeros((num_envs, uavs, 3)),
            np.zeros((num_envs, sbs, uavs), float32),
            np.zeros((num_envs, sbs, uavs), float32),
            np.zeros((num_envs, sbs, uavs), float32),
            np.zeros((num_envs, sbs, contents), np.int32),
            np.zeros((num_envs, sbs, contents if config.cache_fill_s else 0), np.int64),
            np.zeros((num_envs, config.num_users, drifting), float32),
            np.zeros((num_envs, drifting)),
            np.zeros((num_envs, drifting)),
            np.zeros((num_envs, sbs, places, places, 2), float32),
            np.zeros((num_envs, sbs, places, places, uavs, places + 1), float32),
        )


class Knapsack(NamedTuple):
    """Scratch for Theorem 2."""

    values: np.ndarray  # (3, contents): visible's lead over 360°, visible's value, 360°'s value
    orders: np.ndarray  # (3, contents): contents by each of those, highest first
    ranks: np.ndarray  # (contents,): positions in the first order
    best_sums: np.ndarray  # (3, contents + 1): by format, the value of the best so many items
    others: np.ndarray  # (candidates,): the distribution of how many others want a content


FILL = record(sbs=np.uint32, content=np.uint32, bits=np.int64)  # missing, and then arriving


class Scratch(NamedTuple):
    served: Served
    loads: np.ndarray  # (SBSs,): U_j, the users that each won
    draws: Draws  # between some served users and every SBS, both ways
    powers: np.ndarray  # (2, SBSs, served): received over the noise, down and up
    efficiencies: np.ndarray  # (2, served): bit/s/Hz, down and up
    interference: np.ndarray  # (SBSs,): on the uplink, over the noise
    feed_bps: np.ndarray  # (SBSs, UAVs): whole links' rates in this slot
    fill_waits_s: np.ndarray  # (SBSs, UAVs): how long live traffic waits behind cache filling
    fills: np.ndarray  # of FILL: the entries that are not whole
    filled_bits: np.ndarray  # (SBSs,): what the slot brings to those
    sizes_bits: np.ndarray  # (SBSs, 3): of an item, by its entry
    last_cache: np.ndarray  # (SBSs, contents)
    loaded_bits: np.ndarray  # the state's, in single precision
    sends_360: np.ndarray  # (SBSs, contents): formats fixed before the requests are known
    shuffled: np.ndarray  # (contents,)
    uavs: np.ndarray  # (contents,): where each comes from
    knapsack: Knapsack

    @classmethod
    def allocate(cls, config: CachingConfig) -> "Scratch":
        sbs, contents = config.num_sbs, config.num_contents
        most_served = min(config.num_users, sbs * config.max_candidates)
        return cls(
            allocate_served(config),
            np.zeros(sbs, np.int32),
            Draws.allocate(2 * sbs * WIDTH),
            np.zeros((2, sbs, most_served + WIDTH), float32),
            np.zeros((2, most_served + WIDTH), float32),
            np.zeros(sbs, float32),
            np.zeros((sbs, config.num_uavs), float32),
            np.zeros((sbs, config.num_uavs), float32),
            np.zeros(sbs * contents, FILL),
            np.zeros(sbs, np.int64),
            np.zeros((sbs, 3), np.int64),
            np.zeros((sbs, contents), np.int32),
            np.zeros((sbs, contents), float32),
            np.zeros((sbs, contents), bool),
            np.zeros(contents, np.uint32),
            np.arange(contents, dtype=np.uint32) // config.contents_per_uav,
            Knapsack(
                np.zeros((3, contents)),
                np.zeros((3, contents), np.uint32),
                np.zeros(contents, np.uint32),
                np.zeros((3, contents + 1)),
                np.zeros(config.max_candidates + 1),
            ),
        )
