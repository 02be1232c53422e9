"""Writes the features that a slot changes."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE
from vr_envs.jit.intrinsics import rolled, signed, unsigned
from vr_envs.jit.simd import WIDTH, Lanes, load, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.observation_layout import BOUND
from vr_envs.physics.viewports import COLUMNS
from vr_envs.problems.streaming.arrays import (
    NO_LEVEL,
    SIZES_AHEAD,
    Constants,
    Scratch,
    State,
    StreamingOutcome,
    Video,
)
from vr_envs.problems.streaming.features import (
    DPS_PER_UNIT,
    Offsets,
    Units,
    in_rate_units,
)
from vr_envs.problems.streaming.player import (
    buffered_slots,
    has_room,
    segment_at,
    size_bits,
)
from vr_envs.problems.streaming.radio import harm
from vr_envs.problems.streaming.throughput import Recorded

_BOUND = float32(BOUND)


class World(NamedTuple):
    """All that the kernels work on."""

    network: Network
    outcome: StreamingOutcome
    state: State
    video: Video
    recorded: Recorded
    constants: Constants
    units: Units
    offsets: Offsets


@stage
def observe_players(world: World, env: int) -> None:
    for seat in world.state.seats[env]:
        player, seen = (
            world.state.players[env, seat.user],
            world.network.observations[env, seat.sbs],
        )
        observe_player(world, player, seen, unsigned(seat.place))


@stage
def observe_player(world: World, player: np.record, seen: np.ndarray, place: int) -> None:
    """What may change in any slot."""
    at, units, video = world.offsets, world.units, world.video
    panorama, patch, pose = player.panorama, player.patch, video.poses[player.pose]
    unfinished = panorama.left_bits > 0
    seen[at.finished + place] = player.finished
    seen[at.can_panorama + place] = unfinished | has_room(video, player)
    seen[at.can_patch + place] = (patch.width == 0) | (patch.left_bits > 0)
    seen[at.panorama_left + place] = min(panorama.left_bits * units.per_top_segment_bits, _BOUND)
    seen[at.panorama_level + place] = float32(panorama.level * unfinished) * units.per_level
    seen[at.patch_left + place] = min(patch.left_bits * units.per_top_segment_bits, _BOUND)
    seen[at.patch_level + place] = float32(patch.level) * units.per_level
    seen[at.patch_width + place] = float32(patch.width) * float32(1 / COLUMNS)
    buffered, slots_left = (
        float32(buffered_slots(video, player)),
        float32(video.segment_slots - player.slot),
    )
    expected_sum = player.quality_sum + slots_left * player.quality
    expected = expected_sum / (slots_left + float32(player.played_slots))
    seen[at.buffer + place] = buffered * units.per_buffer_slots
    seen[at.buffer_level + place] = float32(player.level_sum) * units.per_level / max(buffered, ONE)
    seen[at.until_next + place] = slots_left * units.per_segment_slots
    seen[at.quality + place] = expected * units.per_utility
    seen[at.head_speed + place] = float32(pose.speed_dps) * float32(1 / DPS_PER_UNIT)
    seen[at.head_motion + place] = float32(pose.motion_dps) * float32(1 / DPS_PER_UNIT)


@stage
def observe_links(
    world: World, scratch: Scratch, rates_bps: np.ndarray, airtimes: np.ndarray, env: int
) -> None:
    """The last slot's rates and airtimes, each (SBSs, places), and what follows from them."""
    at, state, has_radio = world.offsets, world.state, world.constants.has_radio
    size = rates_bps.shape[1]
    for sbs in rolled(unsigned(len(rates_bps))):
        seen = world.network.observations[env, sbs]
        for start in range(0, size, WIDTH):
            rate = in_rate_units(world.units, load(rates_bps[sbs], start, size))
            airtime = load(airtimes[sbs], start, size)
            write_lanes(seen, at.rate, start, size, rate)
            write_lanes(seen, at.airtime, start, size, min(airtime, ONE))
            if not has_radio:
                write_lanes(seen, at.full_rate, start, size, rate)
            exposure = airtime * load(state.sensitivities[env, sbs], start, size)
            store(scratch.exposures[sbs], start, size, exposure)
    for sbs in rolled(unsigned(len(rates_bps) if has_radio else 0)):
        seen = world.network.observations[env, sbs]
        seen[at.harm] = min(harm(state.link_snrs[env], scratch.exposures, sbs), _BOUND)
        seen[at.power] = float32(state.powers[env, sbs]) * float32(0.5)


@stage
def write_lanes(seen: np.ndarray, offset: int, start: int, size: int, values: Lanes) -> None:
    """Write a feature of `size` places, from the place `start`."""
    store(seen, signed(offset) + start, signed(offset) + size, values)


@stage
def _level(units: Units, level: int) -> float32:
    return where(level == NO_LEVEL, float32(-1), float32(level) * units.per_level)


@stage
def observe_segments(
    world: World, player: np.record, segments: np.ndarray, seen: np.ndarray, place: int
) -> None:
    """What changes only when a download or a segment ends."""
    at, units, scales = world.offsets, world.units, world.units.per_nominal_bits
    seen[at.throughput + place] = in_rate_units(units, player.throughput_bps)
    seen[at.playing_level + place] = _level(units, player.level)
    seen[at.next_level + place] = _level(units, player.next_level)
    seen[at.last_level + place] = _level(units, player.last_level)
    seen[at.last_quality + place] = player.last_quality * units.per_utility
    levels = unsigned(len(scales))
    for level in rolled(levels):
        bits = size_bits(world.video, segment_at(segments, player.segment + 1), level)
        seen[at.patch_sizes + place * levels + level] = min(bits * scales[level], _BOUND)
        for ahead in range(SIZES_AHEAD):
            bits = size_bits(world.video, segment_at(segments, player.arrived + ahead), level)
            index = (place * unsigned(SIZES_AHEAD) + unsigned(ahead)) * levels + level
            seen[at.sizes + index] = min(bits * scales[level], _BOUND)
