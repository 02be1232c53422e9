"""Rates, and what an SBS's power costs the other cells. Powers are shares of full power.

`link_snrs[sbs, source, place]` is the SNR at which a user of `sbs` hears `source` at full power.
"""

import math

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, Floats, bits_per_hertz
from vr_envs.jit.intrinsics import keep_rolled, unsigned
from vr_envs.jit.simd import WIDTH, Lanes, load, repeated, store, total, where

ATTENUATION, MIN_SINR, MAX_SINR = float32(0.6), float32(0.1), float32(1000)
POWER_LEVELS = np.array([1, 0.1, 0.01], float32)
_TINY, _LN2 = float32(1e-20), float32(math.log(2))


@stage
def efficiency(sinr: Floats) -> Floats:
    """The attenuated Shannon bound, in bit/s/Hz."""
    return where(sinr < MIN_SINR, ZERO, ATTENUATION * bits_per_hertz(min(sinr, MAX_SINR)))


@stage
def interference(link_snrs: np.ndarray, radiated: np.ndarray, sbs: int, start: int) -> Lanes:
    """Noise and the other SBSs' power, over the noise, at an SBS's places from `start`."""
    heard = repeated(ONE)
    for source in range(len(radiated)):
        power = ZERO if unsigned(source) == unsigned(sbs) else radiated[source]
        heard = heard + power * load(link_snrs[sbs, source], start, link_snrs.shape[2])
    return heard


@stage
def cell_rates(
    link_snrs: np.ndarray,
    radiated: np.ndarray,
    sbs: int,
    power: float32,
    bandwidth_hz: float32,
    rates_bps: np.ndarray,
) -> None:
    """Each place's rate with all the airtime, if its SBS sends at `power`."""
    size = len(rates_bps)
    for start in range(0, size, WIDTH):
        signal = power * load(link_snrs[sbs, sbs], start, size)
        sinr = signal / interference(link_snrs, radiated, sbs, start)
        store(rates_bps, start, size, bandwidth_hz * efficiency(sinr))


@stage
def sensitivity(signal: Lanes, heard: Lanes) -> Lanes:
    """The relative fall in a user's rate for each unit of interference, over the noise, added."""
    sinr = signal / heard
    slope = sinr / ((ONE + sinr) * max(bits_per_hertz(sinr), _TINY) * _LN2 * heard)
    return where(sinr < MIN_SINR, ZERO, where(sinr < MAX_SINR, slope, ZERO))


@stage
def harm(link_snrs: np.ndarray, exposures: np.ndarray, source: int) -> float32:
    """The slope of other cells' airtime in an SBS's power. Exposure is airtime × sensitivity."""
    size, slope = link_snrs.shape[2], repeated(ZERO)
    for start in range(0, size, WIDTH):
        for sbs in range(len(exposures)):
            keep_rolled()
            if unsigned(sbs) != unsigned(source):
                slope = slope + load(exposures[sbs], start, size) * load(
                    link_snrs[sbs, source], start, size
                )
    return total(slope)


@stage
def airtime_saved(before: Floats, after: Floats) -> Floats:
    """The share of its airtime that a user saves if its efficiency rises so."""
    return max(after - before, ZERO) / max(after, _TINY)
