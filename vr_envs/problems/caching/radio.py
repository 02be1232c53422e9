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
    fading_power,
    is_shaped,
    link_number,
    receive,
    shaped_gain,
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
def downlink_efficiency(
    gains: np.ndarray, fading: Fading, constants: Constants, users: Lanes, cells: Lanes
) -> Lanes:
    """(8), in bit/s/Hz: every other SBS interferes."""
    signal, rest = repeated(ZERO), repeated(ONE)
    for sbs in range(gains.shape[1]):
        power = _received(gains, fading, constants.sbs_snr, users, sbs, DOWNLINK)
        signal, rest = receive(signal, rest, power, cells == sbs)
    if is_shaped(fading):
        signal = constants.sbs_snr * shaped_gain(gains, fading, users, cells, DOWNLINK, 0)
    return bits_per_hertz(signal / rest)


@stage
def uplink_efficiency(signal: Lanes, interference: np.ndarray, cells: Lanes) -> Lanes:
    """(9), in bit/s/Hz, once `hear_users` has summed the interference at each SBS."""
    return bits_per_hertz(signal / gather(interference, cells))


@stage
def hear_users(
    gains: np.ndarray,
    fading: Fading,
    constants: Constants,
    scratch: Scratch,
    start: int,
    count: int,
) -> Lanes:
    """The terms of (9): these served users' signals, and their part in the interference.

    One SBS's users are orthogonal, and each other SBS adds the mean of its users' powers.
    """
    users, cells = _served(scratch.served, start, count)
    loads = convert(gather(scratch.loads, cells), float32)
    shares, signal = where(counting(start) < count, ONE / loads, ZERO), repeated(ZERO)
    for sbs in range(gains.shape[1]):
        power = _received(gains, fading, constants.user_snr, users, sbs, UPLINK)
        signal = where(cells == sbs, power, signal)
        scratch.interference[sbs] += total(where(cells == sbs, ZERO, power * shares))
    if is_shaped(fading):
        signal = constants.user_snr * shaped_gain(gains, fading, users, cells, UPLINK, 0)
    return signal


@stage
def send_downlink(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, count: int
) -> None:
    for start in range(0, count, WIDTH):
        users, cells = _served(scratch.served, start, count)
        efficiency = downlink_efficiency(gains, fading, constants, users, cells)
        store(scratch.efficiencies[DOWNLINK], start, start + WIDTH, efficiency)


@stage
def send_uplink(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, count: int
) -> None:
    up = scratch.efficiencies[UPLINK]  # which holds the signals until the interference is known
    for sbs in rolled(gains.shape[1]):
        scratch.interference[sbs] = 1
    for start in range(0, count, WIDTH):
        store(up, start, start + WIDTH, hear_users(gains, fading, constants, scratch, start, count))
    for start in range(0, count, WIDTH):
        signal, cells = load(up, start, count), load(scratch.served.sbs, start, count)
        store(up, start, start + WIDTH, uplink_efficiency(signal, scratch.interference, cells))


@stage
def _served(served: Served, start: int, count: int) -> tuple[Lanes, Lanes]:
    return load(served.user, start, count), load(served.sbs, start, count)


@stage
def _received(
    gains: np.ndarray, fading: Fading, snr: float32, users: Lanes, sbs: int, direction: int
) -> Lanes:
    """The power, over the noise, on the links between these users and one SBS."""
    mean = gather(flat(gains), users * gains.shape[1] + sbs) * snr
    return mean * fading_power(fading, link_number(users, sbs, direction, 0))
