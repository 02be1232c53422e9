"""What the quick score of a VRCorrelation action is computed from. Delays are in deadlines."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.physics.fading import FadingLaw
from vr_envs.physics.randomness import even_uniforms
from vr_envs.problems.correlation.config import CorrelationConfig

NOBODY = -1
NO_REPORT = -1.0
INTERFERING, SERVING = 0, 1


class Needs(NamedTuple):
    downlink: float32  # bit/s/Hz, summed over blocks, that would take the whole deadline
    uplink: float32
    viewport_backhaul: float32  # a lone user's
    panorama_backhaul: float32
    link_limit: float32  # the most that either link may take
    power_levels: np.ndarray

    @classmethod
    def of(cls, config: CorrelationConfig) -> "Needs":
        block_bits = config.block_bandwidth_hz * config.deadline_s
        backhaul_bits = config.backhaul_bps / config.num_users * config.deadline_s
        lone_bps = config.visible_bps if config.data_correlation else config.panorama_bps
        return cls(
            float32(config.visible_bps / config.frame_rate_hz / block_bits),
            float32(config.tracking_bits / block_bits),
            float32(lone_bps / config.frame_rate_hz / backhaul_bits),
            float32(config.panorama_bps / config.frame_rate_hz / backhaul_bits),
            float32(config.link_limit_s / config.deadline_s),
            np.array(config.power_levels, float32),
        )


class Cells(NamedTuple):
    """What is known of each (SBS, place). The caller fills these in."""

    users: np.ndarray  # NOBODY at an empty place
    downlink_snrs: np.ndarray  # (..., SBSs): from each SBS at full power, with no beam
    uplink_snrs: np.ndarray  # (..., SBSs): at each SBS
    reports: np.ndarray  # (..., SBSs, blocks): the last slot's fading, or NO_REPORT
    tracking_shares: np.ndarray  # (..., places): of its data, what it sends if served with that one
    weights: np.ndarray  # the worth of a frame on time
    prices: np.ndarray  # the cost of serving it at all
    tolls: np.ndarray  # (..., uplink blocks): the cost of letting it use each


class Draws(NamedTuple):
    """The last axis runs over the draws."""

    downlink_fading: np.ndarray  # (INTERFERING or SERVING, SBSs, blocks, draws)
    uplink_fading: np.ndarray
    renewed: np.ndarray  # (SBSs, blocks, draws): 1 where the fading is not the reported one
    downlink_noise: np.ndarray  # (blocks, draws), with any interference from beyond these cells
    uplink_noise: np.ndarray
    contents: np.ndarray  # (SBSs, places, draws)


class Workings(NamedTuple):
    """The last action that was scored, and every part of its score."""

    served: np.ndarray  # (SBSs,): a bit for each place
    claims: np.ndarray
    stale: np.ndarray
    winners: np.ndarray  # (users,): the SBS and place that win each
    listeners: np.ndarray  # (SBSs, downlink blocks): a served place, or NOBODY
    levels: np.ndarray
    talkers: np.ndarray  # (SBSs, uplink blocks)
    downlink: np.ndarray  # (SBSs, blocks, draws): bit/s/Hz
    uplink: np.ndarray
    backhaul: np.ndarray  # (SBSs, places, draws)
    values: np.ndarray  # (SBSs, places)
    sums: np.ndarray  # (2, draws): scratch


class BlockModel(NamedTuple):
    needs: Needs
    cells: Cells
    draws: Draws
    work: Workings

    @classmethod
    def allocate(cls, config: CorrelationConfig, num_sbs: int, num_draws: int) -> "BlockModel":
        places = (num_sbs, config.max_candidates)
        down, up = (num_sbs, config.num_downlink_blocks), (num_sbs, config.num_uplink_blocks)

        def ones(*shape: int) -> np.ndarray:
            return np.ones(shape, float32)

        cells = Cells(
            np.zeros(places, np.int64),
            ones(*places, num_sbs),
            ones(*places, num_sbs),
            ones(*places, *down) * float32(NO_REPORT),
            ones(*places, places[1]),
            ones(*places),
            np.zeros(places, float32),
            np.zeros((*places, up[1]), float32),
        )
        shapes = ((2, *down), (2, *up), down, down[1:], up[1:], places)
        work = Workings(
            served=np.zeros(num_sbs, uint64),
            claims=np.zeros(num_sbs, uint64),
            stale=np.zeros(num_sbs, uint64),
            winners=np.full((max(config.num_users, config.max_candidates), 2), NOBODY),
            listeners=np.zeros(down, np.int64),
            levels=np.zeros(down, np.int64),
            talkers=np.zeros(up, np.int64),
            downlink=ones(*down, num_draws),
            uplink=ones(*up, num_draws),
            backhaul=ones(*places, num_draws),
            values=ones(*places),
            sums=ones(2, num_draws),
        )
        return cls(Needs.of(config), cells, Draws(*(ones(*s, num_draws) for s in shapes)), work)


def draw_fading(draws: Draws, config: CorrelationConfig, random: np.random.Generator) -> None:
    law = FadingLaw.of(config.rician_k, config.sbs_antennas)
    for fading in (draws.downlink_fading, draws.uplink_fading):
        fading[INTERFERING] = -np.log(even_uniforms(random, fading.shape[1:]))
        fading[SERVING] = law.serving_powers(fading[INTERFERING])
    if config.coherence_time_s:
        # A report with errors is believed in the share of its variance that is the channel's.
        variance = np.log(draws.downlink_fading[SERVING]).var()
        believed = variance / (variance + (config.report_error_db * np.log(10) / 10) ** 2)
        renewal = 1 - believed * (1 - 1 / config.coherence_slots)
        draws.renewed[:] = even_uniforms(random, draws.renewed.shape) < renewal
