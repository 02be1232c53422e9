"""The links between SBSs and users, (8) and (9)."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, bits_per_hertz
from vr_envs.jit.intrinsics import flat, keep_rolled
from vr_envs.jit.simd import WIDTH, convert, counting, gather, load, repeated, store, total, where
from vr_envs.physics.fading import DOWNLINK, UPLINK, Fading, fading_power, link_number, receive
from vr_envs.problems.caching.arrays import Constants, Scratch
from vr_envs.problems.frames.arrays import Served


@stage
def claim(actions: np.ndarray, served: Served) -> None:
    for sbs in range(len(actions)):
        claims = uint64(0)
        for place in range(served.position.shape[1]):
            keep_rolled()
            claims |= uint64(actions[sbs, place]) << uint64(place)
        served.claims[sbs] = claims


@stage
def access_efficiencies(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, count: int
) -> None:
    """Each served user's log2(1 + SINR), both ways.

    On the uplink one SBS's users are orthogonal, and each other SBS adds its users' mean power.
    """
    served, num_sbs = scratch.served, gains.shape[1]
    down, up = scratch.efficiencies[DOWNLINK], scratch.efficiencies[UPLINK]
    for sbs in range(num_sbs):
        keep_rolled()
        scratch.interference[sbs] = 1
    for start in range(0, count, WIDTH):
        users, cells = load(served.user, start, count), load(served.sbs, start, count)
        shares = where(
            counting(start) < count, ONE / convert(gather(scratch.loads, cells), float32), ZERO
        )
        signal, rest, uplink_signal = repeated(ZERO), repeated(ONE), repeated(ZERO)
        for sbs in range(num_sbs):
            own, gain = cells == sbs, gather(flat(gains), users * num_sbs + sbs)
            power = (
                gain
                * constants.sbs_snr
                * fading_power(fading, link_number(users, sbs, DOWNLINK, 0))
            )
            signal, rest = receive(signal, rest, power, own)
            power = (
                gain * constants.user_snr * fading_power(fading, link_number(users, sbs, UPLINK, 0))
            )
            uplink_signal = where(own, power, uplink_signal)
            scratch.interference[sbs] += total(where(own, ZERO, power * shares))
        store(down, start, start + WIDTH, bits_per_hertz(signal / rest))
        store(up, start, start + WIDTH, uplink_signal)
    for start in range(0, count, WIDTH):
        interference = gather(scratch.interference, load(served.sbs, start, count))
        store(up, start, start + WIDTH, bits_per_hertz(load(up, start, count) / interference))
