"""The constants, state and scratch space of the VRCorrelation kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.simd import WIDTH
from vr_envs.physics.fading import Draws
from vr_envs.physics.propagation import OCTAVES_PER_DB
from vr_envs.physics.viewports import SAMPLE_RATE_HZ
from vr_envs.problems.correlation.config import CorrelationConfig
from vr_envs.problems.frames.arrays import Served, allocate_served

MAX_FRAME_DEVIATION = 0.5
REPORT_POWER_PER_UNIT = 2.0


class Constants(NamedTuple):
    num_downlink_blocks: int
    num_uplink_blocks: int
    block_bandwidth_hz: float32
    user_backhaul_bps: float32
    visible_bits: float32
    panorama_bits: float32
    tracking_bits: float32
    data_correlation: bool
    sbs_snr: float32
    user_snr: float32
    slot_s: float32
    block_energy_j: float32  # of one downlink block at full power, in one slot
    head_samples_per_slot: float
    frame_size_spread: float32
    frame_size_tail: float32  # the normal's mass beyond each cut
    report_scale: float32  # a report's units, over a serving link's power
    report_error_octaves: float32
    handover_slots: int
    power_control: bool

    @classmethod
    def of(cls, config: CorrelationConfig) -> "Constants":
        slot_s, spread = 1 / config.frame_rate_hz, config.frame_size_spread
        return cls(
            config.num_downlink_blocks,
            config.num_uplink_blocks,
            float32(config.block_bandwidth_hz),
            float32(config.backhaul_bps / config.num_users),
            float32(config.visible_bps * slot_s),
            float32(config.panorama_bps * slot_s),
            float32(config.tracking_bits),
            config.data_correlation,
            float32(config.sbs_snr),
            float32(config.user_snr),
            float32(slot_s),
            float32(10 ** (config.sbs_power_dbm / 10 - 3) * slot_s),
            SAMPLE_RATE_HZ * slot_s,
            float32(spread),
            float32(math.erfc(MAX_FRAME_DEVIATION / spread / math.sqrt(2)) / 2 if spread else 0),
            float32(1 / REPORT_POWER_PER_UNIT / config.sbs_antennas),
            float32(config.report_error_db * OCTAVES_PER_DB),
            config.handover_slots,
            config.power_step_db > 0,
        )


class State(NamedTuple):
    """A row for each network."""

    tracking_correlations: np.ndarray  # (SBSs, candidates, candidates); 0 on the diagonal
    anchors: np.ndarray  # (users,): the SBS that each is attached to
    resume_slots: np.ndarray  # (users,): when a handover's interruption ends
    report_links: np.ndarray  # (SBSs, candidates × downlink blocks): link numbers

    @classmethod
    def allocate(cls, config: CorrelationConfig, num_envs: int) -> "State":
        places = (num_envs, config.num_sbs, config.max_candidates)
        attached = config.num_users if config.handover_s else 0
        reports = places[2] * config.num_downlink_blocks if config.coherence_time_s else 0
        return cls(
            np.zeros((*places, places[2]), float32),
            np.zeros((num_envs, attached), np.int32),
            np.zeros((num_envs, attached), np.int64),
            np.zeros((*places[:2], reports), np.uint32),
        )


CELL, BLOCK, USER, POSITION = range(4)  # a receiver's; the position is among the served


class Scratch(NamedTuple):
    served: Served
    receivers: np.ndarray  # (2, those four, blocks that reach a served user): down and up
    block_efficiencies: np.ndarray  # (2, those blocks): bit/s/Hz
    block_snrs: np.ndarray  # (SBSs, downlink blocks): power over the noise
    talkers: np.ndarray  # (SBSs, uplink blocks): the user on each block, or -1
    draws: Draws  # between some receivers and every cell, both ways
    heard: np.ndarray  # (SBSs, those receivers): each cell's talker's mean power, over the noise
    reported: np.ndarray  # the powers of a network's report links
    efficiencies: np.ndarray  # (2, served): bit/s/Hz summed over blocks, down and up

    @classmethod
    def allocate(cls, config: CorrelationConfig) -> "Scratch":
        num_sbs, down, up = config.num_sbs, config.num_downlink_blocks, config.num_uplink_blocks
        most = num_sbs * max(down, up) + WIDTH
        return cls(
            allocate_served(config),
            np.zeros((2, 4, most), np.uint32),
            np.zeros((2, most), float32),
            np.full((num_sbs, down), config.sbs_snr, float32),
            np.zeros((num_sbs, up), np.int32),
            Draws.allocate(2 * num_sbs * WIDTH),
            np.zeros((num_sbs, WIDTH), float32),
            np.zeros((num_sbs, config.max_candidates * down), float32),
            np.zeros((2, num_sbs * config.max_candidates + WIDTH), float32),
        )
