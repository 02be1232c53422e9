"""The links between UAVs and SBSs, (2) to (7): the millimetre-wave feed and the tracking relay."""

import math
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import Floats, bits_per_hertz, exp2
from vr_envs.jit.intrinsics import flat
from vr_envs.jit.simd import WIDE, load_wide, store
from vr_envs.physics.propagation import OCTAVES_PER_DB
from vr_envs.physics.randomness import SHADOWING, draw_normals, stream_key
from vr_envs.problems.caching.arrays import Constants, State
from vr_envs.problems.caching.config import CachingConfig

SPEED_OF_LIGHT_MPS = 299_792_458.0


class AirLinks(NamedTuple):
    feed_budget_db: float  # the UAV's power over the noise, less the free-space loss at d₀
    los_exponent: float
    nlos_exponent: float
    los_shadowing_db: float
    nlos_shadowing_db: float
    sight_offset: float
    sight_slope: float
    relay_budget_db: float
    relay_exponent: float
    relay_nlos_loss_db: float
    relay_s: float  # at 1 bit/s/Hz

    @classmethod
    def of(cls, config: CachingConfig) -> "AirLinks":
        wavelengths = config.feed_reference_m * config.feed_carrier_hz / SPEED_OF_LIGHT_MPS
        return cls(
            config.uav_power_dbm - config.noise_dbm - 20 * math.log10(4 * math.pi * wavelengths),
            config.feed_los_exponent,
            config.feed_nlos_exponent,
            config.feed_los_shadowing_db,
            config.feed_nlos_shadowing_db,
            config.sight_offset,
            config.sight_slope,
            config.sbs_power_dbm - config.noise_dbm,
            config.relay_exponent,
            config.relay_nlos_loss_db,
            config.tracking_bps / config.frame_rate_hz / config.relay_bandwidth_hz,
        )


@stage
def sight_and_distance(air: AirLinks, sbs: np.ndarray, uav: np.ndarray) -> tuple[float, float]:
    """(4), the chance of a line of sight; and the distance as 10 log10 of metres."""
    distance_m = math.sqrt((uav[0] - sbs[0]) ** 2 + (uav[1] - sbs[1]) ** 2 + uav[2] ** 2)
    elevation_deg = math.degrees(math.asin(min(uav[2] / distance_m, 1.0)))
    odds_against = air.sight_offset * math.exp(
        -air.sight_slope * (elevation_deg - air.sight_offset)
    )
    return 1 / (1 + odds_against), 10 * math.log10(distance_m)


@stage
def mean_feed_snr_db(air: AirLinks, sight: float, distance_db: float) -> float:
    """(5) and (6), before shadowing."""
    exponent = sight * air.los_exponent + (1 - sight) * air.nlos_exponent
    return air.feed_budget_db - exponent * distance_db


@stage
def feed_bps(constants: Constants, snr_db: Floats) -> Floats:
    snr = exp2(snr_db * float32(OCTAVES_PER_DB))
    return constants.feed_bandwidth_hz * bits_per_hertz(snr)


def feed_rates_bps(constants: Constants, snrs_db: np.ndarray) -> np.ndarray:
    """`feed_bps` for an array of SNRs."""
    rates_bps = np.empty(snrs_db.shape)
    _rate_feeds(constants, snrs_db.astype(float32).ravel(), rates_bps.ravel())
    return rates_bps


@kernel
def _rate_feeds(constants: Constants, snrs_db: np.ndarray, rates_bps: np.ndarray) -> None:
    for feed in range(len(snrs_db)):
        rates_bps[feed] = feed_bps(constants, snrs_db[feed])


@kernel
def update_air_links(
    air: AirLinks, sbs_positions: np.ndarray, state: State, rows: np.ndarray
) -> None:
    for env in rows:
        for sbs in range(state.feed_snrs_db.shape[1]):
            for uav in range(state.feed_snrs_db.shape[2]):
                ends = sbs_positions[env, sbs], state.uav_positions[env, uav]
                sight, distance_db = sight_and_distance(air, *ends)
                state.feed_snrs_db[env, sbs, uav] = mean_feed_snr_db(air, sight, distance_db)
                # (5) averages two independent normal terms, which makes one normal term.
                state.feed_shadowing_db[env, sbs, uav] = math.sqrt(
                    (sight * air.los_shadowing_db) ** 2 + ((1 - sight) * air.nlos_shadowing_db) ** 2
                )
                relay_loss_db = (
                    air.relay_exponent * distance_db + (1 - sight) * air.relay_nlos_loss_db
                )
                relay_snr = exp2(
                    float32((air.relay_budget_db - relay_loss_db) * math.log2(10) / 10)
                )
                state.relay_delays_s[env, sbs, uav] = air.relay_s / bits_per_hertz(relay_snr)


@stage
def draw_feeds(
    state: State, constants: Constants, env: int, episode_key: uint64, slot: int, out: np.ndarray
) -> None:
    """Every feed's rate in this slot, under fresh shadowing."""
    means_db, deviations_db = flat(state.feed_snrs_db[env]), flat(state.feed_shadowing_db[env])
    count, values = len(means_db), flat(out)  # normal draws, and then rates
    draw_normals(stream_key(episode_key, SHADOWING, slot), values)
    for start in range(0, count, WIDE):
        shadowing_db = load_wide(deviations_db, start, count) * load_wide(values, start, count)
        store(
            values,
            start,
            count,
            feed_bps(constants, load_wide(means_db, start, count) - shadowing_db),
        )
