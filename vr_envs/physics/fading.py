"""Rayleigh block fading: unit-mean exponential power, independent by link, direction and block.

A link keeps its value for the coherence time and then draws anew, each link at its own moments.
The power's autocorrelation at a lag of n slots is max(0, 1 - n / coherence_slots).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, log
from vr_envs.jit.simd import Lanes, repeated, where
from vr_envs.physics.randomness import (
    FADING,
    RENEWAL,
    halves,
    spread,
    stream_key,
    uniform_from_halves,
)

DOWNLINK, UPLINK = 0, 1


class Fading(NamedTuple):
    """All of one slot's fading."""

    old_key: uint64
    new_key: uint64
    renewal_offset: uint32
    renewed_below: uint32  # links whose spread number is below this have moved to the new key


@stage
def link_number(user: Any, sbs: Any, direction: int, block: Any) -> Any:
    """Room for 8,192 users, 1,024 SBSs and 256 blocks. More of them change no other link."""
    return (user << 19) | (sbs << 9) | (direction << 8) | block


@stage
def slot_fading(episode_key: uint64, slot: int, coherence_slots: float) -> Fading:
    """`coherence_slots` is at least 1, which makes slots independent."""
    periods = (slot + 1) / coherence_slots  # slot -1 gives the first channel reports
    whole = int(periods)
    return Fading(
        stream_key(episode_key, FADING, whole),
        stream_key(episode_key, FADING, whole + 1),
        uint32(stream_key(episode_key, RENEWAL, 0)),
        uint32((periods - whole) * 2.0**32),
    )


@stage
def fading_power(fading: Fading, links: Lanes) -> Lanes:
    old_low, old_high = halves(fading.old_key)
    low, high = repeated(old_low), repeated(old_high)
    if fading.renewed_below:
        new_low, new_high = halves(fading.new_key)
        renewed = spread(links, fading.renewal_offset) < fading.renewed_below
        low, high = where(renewed, new_low, low), where(renewed, new_high, high)
    return ZERO - log(uniform_from_halves(low, high, links))


@stage
def receive(signal: Lanes, rest: Lanes, power: Lanes, wanted: Lanes) -> tuple[Lanes, Lanes]:
    """Add one transmitter's power to the receivers' signals, or to their noise and interference."""
    return where(wanted, power, signal), where(wanted, rest, rest + power)


@stage
def rayleigh_tail(sinr: Any, gains: np.ndarray, serving: int, snr_per_gain: Any) -> Any:
    """The chance of more than this SINR, or array of them, if all of `gains` but one interfere."""
    chance = np.exp(-sinr / (gains[serving] * snr_per_gain))
    for other in range(len(gains)):
        if other != serving:
            chance /= ONE + sinr * gains[other] / gains[serving]
    return chance
