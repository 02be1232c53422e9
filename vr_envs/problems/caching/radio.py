"""The links between SBSs and users, (8) and (9)."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, bits_per_hertz
from vr_envs.jit.intrinsics import flat, rolled
from vr_envs.jit.simd import (
    WIDTH,
    Lanes,
    convert,
    counting,
    gather,
    load,
    repeated,
    store,
    total,
    where,
)
from vr_envs.physics.fading import (
    DOWNLINK,
    UPLINK,
    Fading,
    draw_fading,
    drawn,
    is_shaped,
    link_number,
    list_links,
    receive,
    shaped_powers,
)
from vr_envs.problems.caching.arrays import Constants, Scratch
from vr_envs.problems.frames.arrays import Served


@stage
def claim(actions: np.ndarray, served: Served) -> None:
    for sbs in range(len(actions)):
        claims = uint64(0)
        for place in rolled(served.position.shape[1]):
            claims |= uint64(actions[sbs, place]) << uint64(place)
        served.claims[sbs] = claims


@stage
def draw_channels(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, count: int
) -> None:
    """The powers on the links between every served user and every SBS, both ways."""
    num_sbs, down, up = gains.shape[1], scratch.powers[DOWNLINK], scratch.powers[UPLINK]
    draws = scratch.draws
    for start in range(0, count, WIDTH):
        users, stop = load(scratch.served.user, start, count), start + WIDTH
        for sbs in range(num_sbs):
            list_links(draws, sbs, link_number(users, sbs, DOWNLINK, 0))
            list_links(draws, num_sbs + sbs, link_number(users, sbs, UPLINK, 0))
        draw_fading(fading, draws.links, draws.powers)
        for sbs in range(num_sbs):
            gain = gather(flat(gains), users * num_sbs + sbs)
            store(down[sbs], start, stop, gain * constants.sbs_snr * drawn(draws, sbs))
            store(up[sbs], start, stop, gain * constants.user_snr * drawn(draws, num_sbs + sbs))
    if is_shaped(fading):
        _shape_signals(gains, fading, constants.sbs_snr, DOWNLINK, scratch, count)
        _shape_signals(gains, fading, constants.user_snr, UPLINK, scratch, count)


@stage
def _shape_signals(
    gains: np.ndarray, fading: Fading, snr: float32, direction: int, scratch: Scratch, count: int
) -> None:
    for start in range(0, count, WIDTH):
        users, cells = (
            load(scratch.served.user, start, count),
            load(scratch.served.sbs, start, count),
        )
        shaped = shaped_powers(fading, link_number(users, cells, direction, 0), scratch.draws)
        signal = snr * (gather(flat(gains), users * gains.shape[1] + cells) * shaped)
        stop = start + WIDTH
        for sbs in range(gains.shape[1]):
            powers = scratch.powers[direction, sbs]
            store(powers, start, stop, where(cells == sbs, signal, load(powers, start, stop)))


@stage
def downlink_efficiency(powers: np.ndarray, cells: Lanes, start: int) -> Lanes:
    """(8), in bit/s/Hz, for the served users from `start` on: every other SBS interferes."""
    signal, rest = repeated(ZERO), repeated(ONE)
    for sbs in range(len(powers)):
        signal, rest = receive(signal, rest, load(powers[sbs], start, start + WIDTH), cells == sbs)
    return bits_per_hertz(signal / rest)


@stage
def uplink_efficiency(
    powers: np.ndarray, interference: np.ndarray, cells: Lanes, start: int
) -> Lanes:
    """(9), likewise."""
    signal = gather(flat(powers), cells * powers.shape[1] + counting(start))
    return bits_per_hertz(signal / gather(interference, cells))


@stage
def sum_uplink_interference(scratch: Scratch, count: int) -> None:
    """Of (9): one SBS's users are orthogonal, and each other SBS adds the mean of its users."""
    powers = scratch.powers[UPLINK]
    for sbs in rolled(len(powers)):
        scratch.interference[sbs] = 1
    for start in range(0, count, WIDTH):
        cells = load(scratch.served.sbs, start, count)
        loads = convert(gather(scratch.loads, cells), float32)
        shares = where(counting(start) < count, ONE / loads, ZERO)
        for sbs in range(len(powers)):
            heard = load(powers[sbs], start, start + WIDTH) * shares
            scratch.interference[sbs] += total(where(cells == sbs, ZERO, heard))


@stage
def rate_links(scratch: Scratch, count: int) -> None:
    for start in range(0, count, WIDTH):
        cells = load(scratch.served.sbs, start, count)
        down = downlink_efficiency(scratch.powers[DOWNLINK], cells, start)
        up = uplink_efficiency(scratch.powers[UPLINK], scratch.interference, cells, start)
        store(scratch.efficiencies[DOWNLINK], start, start + WIDTH, down)
        store(scratch.efficiencies[UPLINK], start, start + WIDTH, up)
