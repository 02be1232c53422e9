"""Block fading, independent by link, direction and block.

Interference is Rayleigh: its power is exponential with mean 1. So is a serving link's, unless it
has a line of sight or several antennas. Where fading lasts, each link draws anew in each slot with
the chance 1 / coherence_slots, whatever it did before.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int32, uint32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO, log
from vr_envs.jit.simd import (
    WIDE,
    WIDTH,
    Lanes,
    convert,
    gather,
    load,
    load_wide,
    reinterpret,
    store,
    where,
)
from vr_envs.physics.randomness import (
    BEAMS,
    FADING,
    RENEWAL,
    halves,
    stream_key,
    uniform_from_halves,
)
from vr_envs.physics.renewals import NEVER, Moment, last_renewals, moment

DOWNLINK, UPLINK = 0, 1

# The logarithms of Rayleigh powers at which a serving link's are tabulated. No draw lies outside.
_LOG_POWERS, _LOG_STEP = np.linspace(-17, 3, 2048, retstep=True)
_LEAST_LOG_POWER, _STEPS_PER_LOG = float32(_LOG_POWERS[0]), float32(1 / _LOG_STEP)
_LEAST_POWER = float32(math.exp(_LOG_POWERS[1]))


class FadingLaw(NamedTuple):
    renewal_rate: float  # a slot, of a Poisson process; 0 if slots are independent
    quantiles: np.ndarray  # of a serving link's power, at `_LOG_POWERS`; empty if it is Rayleigh

    @classmethod
    def of(cls, rician_k: float, antennas: int, coherence_slots: float = 1.0) -> "FadingLaw":
        rate = -math.log1p(-1 / coherence_slots) if coherence_slots > 1 else 0.0
        return cls(rate, _serving_quantiles(rician_k, antennas).copy())

    def serving_powers(self, rayleigh_powers: np.ndarray) -> np.ndarray:
        """The powers of a serving link that are as likely to be exceeded as these are."""
        if not len(self.quantiles):
            return rayleigh_powers
        return np.interp(np.log(rayleigh_powers), _LOG_POWERS, self.quantiles)


@lru_cache(maxsize=16)
def _serving_quantiles(rician_k: float, antennas: int) -> np.ndarray:
    """A maximum-ratio beam sums its antennas' powers, each Rician with mean 1."""
    if rician_k == 0 and antennas == 1:
        return np.zeros(0, float32)
    from scipy import stats  # which takes half a second

    power = stats.ncx2(2 * antennas, 2 * antennas * rician_k, scale=0.5 / (rician_k + 1))
    return power.ppf(-np.expm1(-np.exp(_LOG_POWERS))).astype(float32)


class Fading(NamedTuple):
    """All of one slot's fading."""

    key: uint64  # the slot's; where fading lasts, the episode's
    now: Moment  # NEVER if slots are independent
    quantiles: np.ndarray


@stage
def link_number(user: Any, sbs: Any, direction: int, block: Any) -> Any:
    """Room for 8,192 users, 1,024 SBSs and 256 blocks. More of them change no other link."""
    return (user << 19) | (sbs << 9) | (direction << 8) | block


@stage
def slot_fading(law: FadingLaw, episode_key: uint64, slot: int) -> Fading:
    """Slot -1 gives the first channel reports."""
    if law.renewal_rate == 0:
        return fresh_fading(law, episode_key, slot)
    key = stream_key(episode_key, RENEWAL, 0)
    return Fading(key, moment(key, (slot + 1) * law.renewal_rate), law.quantiles)


@stage
def fresh_fading(law: FadingLaw, episode_key: uint64, slot: int) -> Fading:
    """Where slots are independent."""
    return Fading(stream_key(episode_key, FADING, slot + 1), NEVER, law.quantiles)


class Draws(NamedTuple):
    """Scratch: links are listed here, and then their fading is drawn all at once."""

    links: np.ndarray
    powers: np.ndarray

    @classmethod
    def allocate(cls, most: int) -> "Draws":
        return cls(np.zeros(most, uint32), np.zeros(most, float32))


@kernel
def _draw_rayleigh(fading: Fading, key: uint64, links: np.ndarray, powers: np.ndarray) -> None:
    """A loop for each step, since the processor overlaps the passes of short loops far better."""
    (low, high), count = halves(key), len(links)
    lasts = fading.now.span != 0
    for start in range(0, count if lasts else 0, WIDE):
        words = last_renewals(fading.key, fading.now, load_wide(links, start, count))
        store(powers, start, count, reinterpret(words, float32))
    for start in range(0, count, WIDE):
        words = where(lasts, reinterpret(load_wide(powers, start, count), uint32), 0)
        draws = uniform_from_halves(low, words + high, load_wide(links, start, count))
        store(powers, start, count, draws)
    for start in range(0, count, WIDE):
        store(powers, start, count, ZERO - log(load_wide(powers, start, count)))


@stage
def draw_fading(fading: Fading, links: np.ndarray, powers: np.ndarray) -> None:
    """These links' Rayleigh powers."""
    _draw_rayleigh(fading, fading.key, links, powers)


@stage
def is_shaped(fading: Fading) -> bool:
    """Whether serving links have their powers from `draw_shaped`, in place of `draw_fading`."""
    return len(fading.quantiles) > 0


@stage
def draw_shaped(fading: Fading, links: np.ndarray, powers: np.ndarray) -> None:
    """These links' powers if they serve, by draws that say nothing of how they interfere."""
    _draw_rayleigh(fading, stream_key(fading.key, BEAMS, 0), links, powers)
    for start in range(0, len(links), WIDTH):
        rayleigh = max(load(powers, start, len(links)), _LEAST_POWER)  # for any empty lanes
        position = (log(rayleigh) - _LEAST_LOG_POWER) * _STEPS_PER_LOG
        below = convert(position, int32)
        low, high = gather(fading.quantiles, below), gather(fading.quantiles, below + 1)
        store(powers, start, len(links), low + (high - low) * (position - convert(below, float32)))


@stage
def shaped_powers(fading: Fading, links: Lanes, draws: Draws) -> Lanes:
    list_links(draws, 0, links)
    draw_shaped(fading, draws.links[:WIDTH], draws.powers)
    return drawn(draws, 0)


@stage
def list_links(draws: Draws, group: int, links: Lanes) -> None:
    store(draws.links, group * WIDTH, group * WIDTH + WIDTH, links)


@stage
def drawn(draws: Draws, group: int) -> Lanes:
    """The powers of the links that were listed as this group."""
    return load(draws.powers, group * WIDTH, group * WIDTH + WIDTH)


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
