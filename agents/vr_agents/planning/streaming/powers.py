"""The joint choice of powers, silences and users that sends the most valuable bits in a slot."""

from typing import NamedTuple, Self

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.network.stages import fill
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.radio import POWER_LEVELS, cell_rates

SILENT = len(POWER_LEVELS)
_RADIATED = (*POWER_LEVELS, float32(0))
_SHARING_ROUNDS = 40
FLOOR_BPS = 1e5  # added to a throughput, so that a user who has had nothing is worth a finite sum


class Air(NamedTuple):
    """The network's links, what each place has to send, and the choice so far."""

    link_snrs: np.ndarray  # as in the environment's radio
    bandwidth_hz: float32
    slot_s: float
    worths: np.ndarray  # (SBSs, places): of a bit; 0 for nothing to send
    bits: np.ndarray  # (SBSs, places)
    levels: np.ndarray  # (SBSs,): of power, or SILENT
    radiated: np.ndarray  # (SBSs,): those, as shares of full power
    rates_bps: np.ndarray  # (SBSs, places), with all the airtime
    airtimes: np.ndarray  # (SBSs, places)
    waiting: np.ndarray  # scratch, (SBSs,): the worth that each sends; infinite after its turn

    @classmethod
    def allocate(cls, config: StreamingConfig) -> Self:
        cells, places = config.num_sbs, (config.num_sbs, config.max_candidates)
        return cls(
            np.zeros((cells, cells if config.has_radio else 0, places[1]), float32),
            float32(config.bandwidth_hz),
            config.slot_s,
            np.zeros(places),
            np.zeros(places),
            np.zeros(cells, np.int64),
            np.ones(cells, float32),
            np.zeros(places, float32),
            np.zeros(places),
            np.zeros(cells),
        )


@stage
def fill_slot(air: Air, sbs: int) -> float:
    """Give a cell's slot to the users whose airtime is worth most. Returns the worth sent."""
    worths, rates_bps, airtimes = air.worths[sbs], air.rates_bps[sbs], air.airtimes[sbs]
    fill(airtimes, 0)
    free, sent = 1.0 if air.levels[sbs] != SILENT else 0.0, 0.0
    while free > 0:
        best, best_density = -1, 0.0
        for place in range(len(worths)):
            density = worths[place] * rates_bps[place]
            if density > best_density and not airtimes[place]:
                best, best_density = place, density
        if best < 0:
            break
        airtimes[best] = min(air.bits[sbs, best] / (rates_bps[best] * air.slot_s), free)
        free, sent = free - airtimes[best], sent + airtimes[best] * best_density
    return sent


@stage
def try_level(air: Air, sbs: int, level: int) -> float:
    """Set one SBS's power, and return the worth that the whole network then sends."""
    air.levels[sbs], air.radiated[sbs] = level, _RADIATED[level]
    sent = 0.0
    for cell in range(len(air.levels)):
        if air.radiated[cell]:
            power, rates_bps = air.radiated[cell], air.rates_bps[cell]
            cell_rates(air.link_snrs, air.radiated, cell, power, air.bandwidth_hz, rates_bps)
        sent += fill_slot(air, cell)
    return sent


@stage
def _take_least(values: np.ndarray) -> int:
    least = 0
    for index in range(len(values)):
        least = index if values[index] < values[least] else least
    values[least] = np.inf
    return least


@kernel
def choose_powers(air: Air, sweeps: int) -> None:
    """From full power, each SBS takes its best level, starting with the one that sends least."""
    fill(air.levels, 0)
    fill(air.radiated, 1)
    for _ in range(sweeps):
        best_sent, changed = try_level(air, 0, air.levels[0]), False
        for sbs in range(len(air.levels)):
            air.waiting[sbs] = fill_slot(air, sbs)
        for _ in range(len(air.levels)):
            sbs = _take_least(air.waiting)
            before = best = air.levels[sbs]
            for level in range(SILENT + 1):
                sent = try_level(air, sbs, level) if level != before else -1.0
                if sent > best_sent or (sent == best_sent and level > best):
                    best, best_sent = level, sent
            air.levels[sbs], air.radiated[sbs] = best, _RADIATED[best]
            changed |= best != before
        if not changed:
            break
    try_level(air, 0, air.levels[0])


@kernel
def share_fairly(
    air: Air, users: np.ndarray, sweeps: int, throughputs_bps: np.ndarray, rates_bps: np.ndarray
) -> None:
    """Each user's throughput under proportional fairness, and its rate while it is served.

    Slot after imagined slot, a bit is worth 1 over what its user has had so far.
    """
    fill(air.bits, np.inf)
    fill(air.worths, 0)
    fill(throughputs_bps, 0)
    fill(rates_bps, 0)
    for _ in range(_SHARING_ROUNDS):
        for sbs, place in np.ndindex(users.shape):
            if users[sbs, place] >= 0:
                air.worths[sbs, place] = 1 / (throughputs_bps[users[sbs, place]] + FLOOR_BPS)
        choose_powers(air, sweeps)
        for sbs, place in np.ndindex(users.shape):
            if air.airtimes[sbs, place]:
                throughputs_bps[users[sbs, place]] += air.rates_bps[sbs, place] / _SHARING_ROUNDS
                rates_bps[users[sbs, place]] += 1 / _SHARING_ROUNDS  # its airtime, for now
    for user in range(len(rates_bps)):
        rates_bps[user] = throughputs_bps[user] / max(rates_bps[user], 1e-9)
