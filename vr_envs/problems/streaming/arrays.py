"""The arrays and constants that VRStreaming's kernels work on."""

from typing import NamedTuple, Self

import numpy as np
from numpy import float32, int8, int16, int32

from vr_envs.network.arrays import Outcome, record
from vr_envs.physics.propagation import from_db
from vr_envs.physics.viewports import TILE_DEG
from vr_envs.problems.streaming.config import StreamingConfig

SEGMENT_SIZES, SHADOWS, SIGHTS = range(16, 19)  # purposes of draws
SIZES_AHEAD = 5  # segments whose sizes are observed
NO_LEVEL = -1

INFOS = (
    *("qoe", "qoe_quality", "qoe_stalls", "qoe_switching", "stalled"),
    *("sent_bits", "dropped_bits", "energy_j", "handovers"),
)
QOE, QUALITY, STALLS, SWITCHING, STALLED, SENT_BITS, DROPPED_BITS, ENERGY_J, HANDOVERS = range(9)


DOWNLOAD = record(
    size_bits=float32,
    left_bits=float32,  # 0 once it is finished
    slots=int32,  # in which it has been worked on
    level=int8,
    width=int8,  # of a patch, in columns of tiles; 0 if there is no patch
    left=int8,  # its first column
    bottom=int8,  # and its first row
)
PLAYER = record(
    panorama=DOWNLOAD,
    patch=DOWNLOAD,  # of the segment after the one at the play position
    shown_patch=DOWNLOAD,  # of the segment at the play position
    segment=int32,  # at the play position; a user's first is 0
    arrived=int32,  # segments whose panoramas have arrived
    level_sum=int32,  # of their levels, over the unplayed slots
    sized=int32,  # segments whose sizes have been drawn
    size_row=int32,  # of Video.sizes_bits, for the next of those
    pose=np.uint32,  # of Video.poses, at the play position
    loop_start=np.uint32,  # the poses of this user's viewing
    loop_stop=np.uint32,
    quality=float32,  # q at the play position
    coverage=float32,  # the share of the viewport in the patch there
    quality_sum=float32,  # over the played slots of this segment
    last_quality=float32,  # Q of the segment before
    throughput_bps=float32,  # of the last finished download
    rate_bps=float32,  # in the last slot, with all the airtime
    airtime=float32,  # its share of the last slot
    slot=int16,  # of the play position, in its segment
    played_slots=int16,  # of this segment: fewer than `slot` if the user started within it
    level=int8,  # of the panorama at the play position, or NO_LEVEL
    next_level=int8,  # of the one after it, or NO_LEVEL
    last_level=int8,  # of the last to arrive
    finished=int8,  # in the last slot: 1 a panorama, -1 a patch
)
SEGMENT = record(factor=float32, row=np.uint16, level=int8)  # its size is factor × that row's
SEAT = record(sbs=np.uint16, place=np.uint16, user=np.uint16)
LINK = record(
    sbs=int32,
    placed=np.bool,  # whether the user has a place there
    mean_sinr=float32,  # a running mean, as observations hold it
    trace_index=int32,  # of the recorded throughput
    trace_start_s=np.float64,
    east_m=np.float64,  # where the user was when its shadowing was last drawn
    north_m=np.float64,
)


class State(NamedTuple):
    """A row for each network. Users keep their own rows, so a handover moves nothing."""

    players: np.ndarray  # (users,) of PLAYER
    segments: np.ndarray  # (users, a power of 2) of SEGMENT: a ring, from the play position on
    links: np.ndarray  # (users,) of LINK
    seats: np.ndarray  # (users,) of SEAT: the occupied places, in order
    sights: np.ndarray  # (users, SBSs): the normal variable that decides a link's sight
    link_snrs: np.ndarray  # (SBSs, source SBSs, places), at full power; see radio.py
    sensitivities: np.ndarray  # (SBSs, places)
    powers: np.ndarray  # (SBSs,): the level chosen in the last slot
    handovers: np.ndarray  # (SBSs,): users who have come since the last slot

    @classmethod
    def allocate(cls, config: StreamingConfig, num_envs: int) -> Self:
        users, cells = (num_envs, config.num_users), (num_envs, config.num_sbs)
        sources = config.num_sbs if config.has_radio else 0
        ring_size = 1 << (config.buffer_segments + SIZES_AHEAD - 1).bit_length()
        return cls(
            players=np.zeros(users, PLAYER),
            segments=np.zeros((*users, ring_size), SEGMENT),
            links=np.zeros(users, LINK),
            seats=np.zeros(users, SEAT),
            sights=np.zeros((*users, config.num_sbs if config.links_follow else 0), float32),
            link_snrs=np.zeros((*cells, sources, config.max_candidates), float32),
            sensitivities=np.zeros((*cells, config.max_candidates), float32),
            powers=np.zeros(cells, int32),
            handovers=np.zeros(cells, int32),
        )


class StreamingOutcome(NamedTuple):
    """The last slot, a row for each network. The next slot overwrites these arrays."""

    rewards: np.ndarray  # (SBSs,)
    team_rewards: np.ndarray  # ()
    infos: np.ndarray  # (infos,)
    sbs_infos: np.ndarray  # (SBSs, infos)
    user_ids: np.ndarray  # (SBSs, places), as are those below
    qoe: np.ndarray
    quality: np.ndarray  # q; 0 in a stall
    switching: np.ndarray  # the penalty for a change of quality
    buffer_s: np.ndarray  # after the slot
    coverage: np.ndarray  # the share of the viewport that lay in a patch
    airtime: np.ndarray
    rate_bps: np.ndarray  # with all the airtime
    received_bits: np.ndarray
    stalled: np.ndarray
    level: np.ndarray  # of the panorama played; -1 in a stall
    patch_level: np.ndarray  # of the patch played; -1 if none
    arrived_level: np.ndarray  # of a panorama that arrived in the slot; -1 if none

    @classmethod
    def extending(cls, shared: Outcome) -> Self:
        kinds = (*[float32] * 8, bool, *[int8] * 3)
        return cls._make([*shared, *(np.zeros(shared.user_ids.shape, kind) for kind in kinds)])


class Video(NamedTuple):
    """What all the networks of a batch share."""

    slot_s: float32
    segment_slots: int
    buffer_slots: int
    size_spread: float32
    sizes_bits: np.ndarray  # (rows, levels): one row, unless `segment_sizes` gives real ones
    utilities: np.ndarray  # (levels,)
    patch_columns: np.ndarray  # (widths,)
    poses: np.ndarray

    @classmethod
    def of(cls, config: StreamingConfig, poses: np.ndarray) -> Self:
        real = config.segment_sizes
        return cls(
            slot_s=float32(config.slot_s),
            segment_slots=config.segment_slots,
            buffer_slots=config.buffer_slots,
            size_spread=float32(config.segment_size_spread if real is None else 0),
            sizes_bits=np.array(
                [config.nominal_bits] if real is None else real.bits, float32, order="C"
            ),
            utilities=np.array(config.utilities, float32),
            patch_columns=np.array(config.patch_widths_deg, np.int64) // TILE_DEG,
            poses=poses,
        )


class Constants(NamedTuple):
    has_radio: bool
    users_per_sbs: np.uintp  # on average, rounded up
    slot_s: float  # in double precision, for the time in a trace
    bandwidth_hz: float32
    full_energy_j: float32  # of a slot at full power
    stall_cost: float32  # of a slot
    switch_cost: float32  # of a unit of |Q - Q'|

    @classmethod
    def of(cls, config: StreamingConfig) -> Self:
        return cls(
            has_radio=config.has_radio,
            users_per_sbs=np.uintp(-(-config.num_users // config.num_sbs)),
            slot_s=config.slot_s,
            bandwidth_hz=float32(config.bandwidth_hz),
            full_energy_j=float32(from_db(config.sbs_power_dbm - 30) * config.slot_s),
            stall_cost=float32(config.stall_penalty * config.slot_s),
            switch_cost=float32(config.switch_penalty * config.segment_s),
        )


class Scratch(NamedTuple):
    """The slot being played, in one network."""

    weights: np.ndarray  # (SBSs, places): 0 where nobody works
    left_bits: np.ndarray  # of the download that each works on
    needs: np.ndarray  # the airtime that would finish it
    exposures: np.ndarray  # airtime × sensitivity
    radiated: np.ndarray  # (SBSs,): shares of full power
    per_weight: np.ndarray  # (SBSs,): the airtime of a unit of weight

    @classmethod
    def allocate(cls, config: StreamingConfig) -> Self:
        by_place = np.zeros((4, config.num_sbs, config.max_candidates), float32)
        return cls._make([*by_place, *np.zeros((2, config.num_sbs), float32)])
