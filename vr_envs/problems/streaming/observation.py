"""Writes observations: the players after each slot, and the radio whenever the gains change."""

from typing import NamedTuple, Self

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO
from vr_envs.jit.intrinsics import keep_rolled, lowest_bit, unsigned
from vr_envs.jit.simd import WIDTH, load, store, total
from vr_envs.network.arrays import Network
from vr_envs.network.observation_layout import BOUND, bounded, in_db_units
from vr_envs.network.stages import fill
from vr_envs.physics.viewports import COLUMNS
from vr_envs.problems.streaming import radio
from vr_envs.problems.streaming.arrays import (
    NO_LEVEL,
    SIZES_AHEAD,
    Constants,
    Scratch,
    State,
    StreamingOutcome,
    Video,
)
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.features import (
    DPS_PER_UNIT,
    TREND_MEMORY_S,
    USERS_PER_UNIT,
    Offsets,
    Units,
    in_rate_units,
)
from vr_envs.problems.streaming.player import (
    buffered_slots,
    can_fetch_panorama,
    can_fetch_patch,
    segment_at,
    size_bits,
)
from vr_envs.problems.streaming.throughput import Recorded

_BOUND = float32(BOUND)
_REMOVED = (ONE - radio.POWER_LEVELS[1], ONE - radio.POWER_LEVELS[2], ONE)  # of `relief`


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
    choices: np.ndarray


class Refresh(NamedTuple):
    """What only an update of the gains needs."""

    sbs_snr: float32
    antennas: float32
    slots: int  # between two updates
    trend_step: float32  # the share of the way that the SINR's running mean moves at each

    @classmethod
    def of(cls, config: StreamingConfig) -> Self:
        trend_step = -np.expm1(-config.refresh_slots * config.slot_s / TREND_MEMORY_S)
        antennas = float32(config.sbs_antennas)
        return cls(float32(config.sbs_snr), antennas, config.refresh_slots, float32(trend_step))


@kernel
def describe_cells(world: World, scratch: Scratch, refresh: Refresh, rows: np.ndarray) -> None:
    """Bring these networks' tables of SNRs, and all their own features, up to their gains."""
    for row in rows:
        env = unsigned(row)
        if world.constants.has_radio:
            _gather_snrs(world, refresh, env)
            fill(scratch.radiated, 1)
            for sbs in range(len(scratch.radiated)):
                _describe_radio(world, scratch, refresh, env, sbs)
        observe(world, scratch, env, everything=True)


@stage
def observe(world: World, scratch: Scratch, env: int, everything: bool) -> None:
    """Sizes and throughput are written only where they may have changed, unless `everything` is."""
    network, state, at = world.network, world.state, world.offsets
    fill(scratch.exposures, 0)
    for sbs in range(len(scratch.radiated)):
        seen, occupied = network.observations[env, sbs], network.occupied[env, sbs]
        while occupied:
            keep_rolled()
            place = unsigned(lowest_bit(occupied))
            occupied &= occupied - uint64(1)
            user = unsigned(network.candidates[env, sbs, place])
            player = state.players[env, user]
            _observe_downloads(world, player, seen, place)
            _observe_playback(world, player, seen, place)
            scratch.exposures[sbs, place] = player.airtime * state.sensitivities[env, sbs, place]
            if everything | (player.finished != 0) | (player.slot == 0):
                seen[at.user + place] = float32(user) * float32(1 / USERS_PER_UNIT)
                seen[at.throughput + place] = in_rate_units(world.units, player.throughput_bps)
                _observe_sizes(world, player, state.segments[env, user], seen, place)
    for sbs in range(len(scratch.radiated) if world.constants.has_radio else 0):
        seen = network.observations[env, sbs]
        seen[at.harm] = min(radio.harm(state.link_snrs[env], scratch.exposures, sbs), _BOUND)
        seen[at.power] = float32(state.powers[env, sbs]) * float32(0.5)


@stage
def _observe_downloads(world: World, player: np.record, seen: np.ndarray, place: int) -> None:
    at, units, panorama, patch = world.offsets, world.units, player.panorama, player.patch
    seen[at.rate + place] = in_rate_units(units, player.rate_bps)
    if not world.constants.has_radio:
        seen[at.full_rate + place] = seen[at.rate + place]
    seen[at.airtime + place] = min(player.airtime, ONE)
    seen[at.finished + place] = player.finished
    seen[at.can_panorama + place] = can_fetch_panorama(world.video, player)
    seen[at.can_patch + place] = can_fetch_patch(player)
    seen[at.panorama_left + place] = min(panorama.left_bits * units.per_top_segment_bits, _BOUND)
    seen[at.panorama_level + place] = _level(units, panorama.level * (panorama.left_bits > 0))
    seen[at.patch_left + place] = min(patch.left_bits * units.per_top_segment_bits, _BOUND)
    seen[at.patch_level + place] = _level(units, patch.level)
    seen[at.patch_width + place] = float32(patch.width) * float32(1 / COLUMNS)


@stage
def _observe_playback(world: World, player: np.record, seen: np.ndarray, place: int) -> None:
    at, units, video = world.offsets, world.units, world.video
    slots_left = float32(video.segment_slots - player.slot)
    expected_sum = player.quality_sum + slots_left * player.quality
    expected = expected_sum / (slots_left + float32(player.played_slots))
    pose = video.poses[player.pose]
    buffered = float32(buffered_slots(video, player))
    seen[at.buffer + place] = buffered * units.per_buffer_slots
    seen[at.buffer_level + place] = float32(player.level_sum) * units.per_level / max(buffered, ONE)
    seen[at.until_next + place] = slots_left * units.per_segment_slots
    seen[at.playing_level + place] = _level(units, player.level)
    seen[at.next_level + place] = _level(units, player.next_level)
    seen[at.last_level + place] = _level(units, player.last_level)
    seen[at.quality + place] = expected * units.per_utility
    seen[at.last_quality + place] = player.last_quality * units.per_utility
    seen[at.head_speed + place] = float32(pose.speed_dps) * float32(1 / DPS_PER_UNIT)
    seen[at.head_motion + place] = float32(pose.motion_dps) * float32(1 / DPS_PER_UNIT)


@stage
def _level(units: Units, level: int) -> float32:
    return float32(-1) if level == NO_LEVEL else float32(level) * units.per_level


@stage
def _observe_sizes(
    world: World, player: np.record, segments: np.ndarray, seen: np.ndarray, place: int
) -> None:
    at, scales = world.offsets, world.units.per_nominal_bits
    levels = unsigned(len(scales))
    for level in range(levels):
        keep_rolled()
        bits = size_bits(world.video, segment_at(segments, player.segment + 1), level)
        seen[at.patch_sizes + place * levels + level] = min(bits * scales[level], _BOUND)
        for ahead in range(SIZES_AHEAD):
            bits = size_bits(world.video, segment_at(segments, player.arrived + ahead), level)
            index = (place * unsigned(SIZES_AHEAD) + unsigned(ahead)) * levels + level
            seen[at.sizes + index] = min(bits * scales[level], _BOUND)


@stage
def _gather_snrs(world: World, refresh: Refresh, env: int) -> None:
    link_snrs, gains = world.state.link_snrs[env], world.network.mean_gains[env]
    fill(link_snrs, 0)
    for sbs in range(len(link_snrs)):
        for place, user in enumerate(world.network.candidates[env, sbs]):
            if user >= 0:
                for source in range(len(link_snrs)):
                    keep_rolled()
                    link_snrs[sbs, source, place] = gains[unsigned(user), source] * refresh.sbs_snr
                link_snrs[sbs, sbs, place] *= refresh.antennas


@stage
def _describe_radio(world: World, scratch: Scratch, refresh: Refresh, env: int, sbs: int) -> None:
    """With every SBS at full power. This SBS's users add their part to the others' `relief`."""
    state, at, observations = world.state, world.offsets, world.network.observations[env]
    link_snrs, users = state.link_snrs[env], world.network.candidates[env, sbs]
    size, sinrs, num_users = len(users), scratch.needs[sbs], 0
    for user in users:
        num_users += user >= 0
    for start in range(0, size, WIDTH):
        signal = load(link_snrs[sbs, sbs], start, size)
        heard = radio.interference(link_snrs, scratch.radiated, sbs, start)
        store(sinrs, start, size, signal / heard)
        store(state.sensitivities[env, sbs], start, size, radio.sensitivity(signal, heard))
        for source in range(len(link_snrs) if num_users else 0):
            for step in range(len(_REMOVED) if source != sbs else 0):
                removed = _REMOVED[step] * load(link_snrs[sbs, source], start, size)
                saved = total(radio.airtime_saved(signal, heard, removed)) / float32(num_users)
                relief = observations[source, at.relief + unsigned(step)] + saved
                observations[source, at.relief + unsigned(step)] = min(relief, _BOUND)
    slots, seen = world.network.slots[env], observations[sbs]
    step = ONE if slots == 0 else refresh.trend_step if slots % refresh.slots == 0 else ZERO
    for place in range(unsigned(size)):
        if users[place] >= 0:
            link, sinr = state.links[env, users[place]], in_db_units(sinrs[place])
            rate_bps = world.constants.bandwidth_hz * radio.efficiency(sinrs[place])
            link.mean_sinr += step * (sinr - link.mean_sinr)
            seen[at.snr + place] = in_db_units(link_snrs[sbs, sbs, place])
            seen[at.sinr + place] = sinr
            seen[at.sinr_trend + place] = bounded(sinr - link.mean_sinr)
            seen[at.full_rate + place] = in_rate_units(world.units, rate_bps)
            if slots == 0:
                state.players[env, users[place]].rate_bps = rate_bps
