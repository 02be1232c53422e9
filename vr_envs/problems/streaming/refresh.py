"""After the gains or the places change: the tables of SNRs, and every feature anew."""

from typing import NamedTuple, Self

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO
from vr_envs.jit.intrinsics import count_bits, flat, rolled, unsigned
from vr_envs.jit.simd import WIDTH, gather, load, store, total, where
from vr_envs.network.hints import following_row
from vr_envs.network.observation_layout import bounded, in_db_units
from vr_envs.network.stages import fill
from vr_envs.problems.streaming import radio
from vr_envs.problems.streaming.arrays import Scratch
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.features import TREND_MEMORY_S, USERS_PER_UNIT, in_rate_units
from vr_envs.problems.streaming.observation import (
    World,
    observe_links,
    observe_players,
    observe_segments,
    write_lanes,
)
from vr_envs.problems.streaming.prefetching import (
    fetch_links,
    fetch_observation,
    fetch_poses,
    fetch_segments,
    fetch_users,
)

_REMOVED = np.append(1 - radio.POWER_LEVELS[1:], ONE)  # the shares of full power in `relief`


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
    num_sbs = unsigned(len(scratch.radiated))
    rates_bps, airtimes = scratch.left_bits, scratch.weights
    fill(scratch.radiated, 1)
    for index in range(len(rows)):
        env, ahead = unsigned(rows[index]), following_row(rows, index)
        fetch_poses(world, env)
        fetch_links(world.network, world.state, ahead)
        _list_seats(world.network.candidates[env], world.state.seats[env])
        fill(rates_bps, 0)
        fill(airtimes, 0)
        for sbs in rolled(num_sbs if world.constants.has_radio else unsigned(0)):
            fetch_users(world, ahead, sbs)
            _gather_snrs(world, refresh, env, sbs)
        for sbs in rolled(num_sbs if world.constants.has_radio else unsigned(0)):
            fetch_observation(world, ahead, sbs, 0)
            _describe_radio(world, scratch, env, sbs)
            fetch_segments(world, ahead, sbs)
        for seat in world.state.seats[env]:
            if world.constants.has_radio:
                _describe_sinr(world, scratch, refresh, env, seat)
            _describe_user(world, rates_bps, airtimes, env, seat)
        observe_players(world, env)
        observe_links(world, scratch, rates_bps, airtimes, env)


@stage
def _list_seats(users: np.ndarray, seats: np.ndarray) -> None:
    """Every user is in exactly one place."""
    count = 0
    for sbs in range(len(users)):
        for place in rolled(users.shape[1]):
            if count < len(seats):
                seat = seats[unsigned(count)]
                seat.sbs, seat.place, seat.user = sbs, place, max(users[sbs, place], 0)
            count += int(users[sbs, place] >= 0)


@stage
def _gather_snrs(world: World, refresh: Refresh, env: int, sbs: int) -> None:
    link_snrs, users = world.state.link_snrs[env, sbs], world.network.candidates[env, sbs]
    gains, size = flat(world.network.mean_gains[env]), len(users)
    for start in range(0, size, WIDTH):
        places = load(users, start, size)
        first_links = max(places, 0) * len(link_snrs)
        sbs_snrs = where(places < 0, ZERO, refresh.sbs_snr)
        for source in range(len(link_snrs)):
            snrs = gather(gains, first_links + source) * sbs_snrs
            store(link_snrs[source], start, size, snrs)
        store(link_snrs[sbs], start, size, load(link_snrs[sbs], start, size) * refresh.antennas)


@stage
def _describe_radio(world: World, scratch: Scratch, env: int, sbs: int) -> None:
    """With every SBS at full power. This SBS's users add their part to the others' `relief`."""
    at, observations = world.offsets, world.network.observations[env]
    link_snrs, size = world.state.link_snrs[env], scratch.needs.shape[1]
    per_user = ONE / float32(max(count_bits(world.network.occupied[env, sbs]), 1))
    for start in range(0, size, WIDTH):
        signal = load(link_snrs[sbs, sbs], start, size)
        heard = radio.interference(link_snrs, scratch.radiated, sbs, start)
        efficiency = radio.efficiency(signal / heard)
        full_rate = in_rate_units(world.units, world.constants.bandwidth_hz * efficiency)
        write_lanes(observations[sbs], at.full_rate, start, size, full_rate)
        store(scratch.needs[sbs], start, size, signal / heard)
        store(scratch.exposures[sbs], start, size, in_db_units(signal / heard))
        store(world.state.sensitivities[env, sbs], start, size, radio.sensitivity(signal, heard))
        for source in rolled(unsigned(len(link_snrs))):
            for step in range(unsigned(len(_REMOVED) if source != sbs else 0)):
                lighter = max(
                    heard - _REMOVED[step] * load(link_snrs[sbs, source], start, size), ONE
                )
                saved = total(radio.airtime_saved(efficiency, radio.efficiency(signal / lighter)))
                relief = observations[source, at.relief + step] + saved * per_user
                observations[source, at.relief + step] = bounded(relief)


@stage
def _describe_sinr(
    world: World, scratch: Scratch, refresh: Refresh, env: int, seat: np.record
) -> None:
    """`_describe_radio` has left the SINRs in the scratch, plain and as they are observed."""
    state, at, slots = world.state, world.offsets, world.network.slots[env]
    sbs, place, seen = seat.sbs, unsigned(seat.place), world.network.observations[env, seat.sbs]
    step = ONE if slots == 0 else refresh.trend_step if slots % refresh.slots == 0 else ZERO
    link, sinr = state.links[env, seat.user], scratch.exposures[sbs, place]
    link.mean_sinr += step * (sinr - link.mean_sinr)
    seen[at.sinr_trend + place] = bounded(sinr - link.mean_sinr)
    if refresh.antennas > 1:  # which the shared features know nothing of
        seen[at.snr + place] = in_db_units(state.link_snrs[env, sbs, sbs, place])
        seen[at.sinr + place] = sinr
    if slots == 0:
        rate_bps = world.constants.bandwidth_hz * radio.efficiency(scratch.needs[sbs, place])
        state.players[env, seat.user].rate_bps = rate_bps


@stage
def _describe_user(
    world: World, rates_bps: np.ndarray, airtimes: np.ndarray, env: int, seat: np.record
) -> None:
    """A user's features, and its last slot, follow it to its present place."""
    place, seen = unsigned(seat.place), world.network.observations[env, seat.sbs]
    player = world.state.players[env, seat.user]
    seen[world.offsets.user + place] = float32(seat.user) * float32(1 / USERS_PER_UNIT)
    observe_segments(world, player, world.state.segments[env, seat.user], seen, place)
    rates_bps[seat.sbs, place], airtimes[seat.sbs, place] = player.rate_bps, player.airtime
