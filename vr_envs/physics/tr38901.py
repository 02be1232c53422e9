"""Path loss with shadowing from 3GPP TR 38.901, Tables 7.4.1-1 and 7.4.2-1.

Both models are elementwise, in single precision. `distance_m` is along the ground. A link has line
of sight where its uniform `sight_draws` is below the standard's probability; `shadow_draws` are
standard normals.
"""

import math
from typing import Any

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO, exp2, log
from vr_envs.jit.simd import WIDE, Lanes, load_wide, store, where

SPEED_OF_LIGHT_M_S = 3e8  # as the standard rounds it
DISTANCE, SIGHT, SHADOW = range(3)  # the rows of a table of links


def urban_micro_loss_db(
    distance_m: Any, carrier_hz: float, sight_draws: Any, shadow_draws: Any
) -> np.ndarray:
    """UMi street canyon: SBSs 10 m high, users 1.5 m. Links under 10 m count as 10 m."""
    return _losses_db(False, carrier_hz, distance_m, sight_draws, shadow_draws)


def indoor_loss_db(
    distance_m: Any, carrier_hz: float, sight_draws: Any, shadow_draws: Any
) -> np.ndarray:
    """InH open office: SBSs on a 3 m ceiling, users at 1 m. The standard covers up to 150 m."""
    return _losses_db(True, carrier_hz, distance_m, sight_draws, shadow_draws)


def _losses_db(indoor: bool, carrier_hz: float, *rows: Any) -> np.ndarray:
    links = np.array(np.broadcast_arrays(*rows), float32, order="C")
    losses_db = np.empty(links.shape[1:], float32)
    tabulate_losses(indoor, float(carrier_hz), links.reshape(3, -1), losses_db.reshape(-1))
    return losses_db.astype(float)


@kernel
def tabulate_losses(
    indoor: bool, carrier_hz: float, links: np.ndarray, losses_db: np.ndarray
) -> None:
    """Either model's losses, for a float32 table of links."""
    count, carrier_ghz = len(losses_db), carrier_hz / 1e9
    for start in range(0, count, WIDE):
        distance_m = load_wide(links[DISTANCE], start, count)
        sight, shadow = (
            load_wide(links[SIGHT], start, count),
            load_wide(links[SHADOW], start, count),
        )
        if indoor:
            store(losses_db, start, count, _indoor(distance_m, carrier_ghz, sight, shadow))
        else:
            store(losses_db, start, count, _urban_micro(distance_m, carrier_ghz, sight, shadow))


@stage
def _urban_micro(distance_m: Lanes, carrier_ghz: float, sight: Lanes, shadow: Lanes) -> Lanes:
    sbs_height_m, user_height_m, clutter_height_m = 10.0, 1.5, 1.0
    ground_m, drop_m = max(distance_m, float32(10)), sbs_height_m - user_height_m
    log_distance, log_carrier = _log10_of_direct(ground_m, drop_m), math.log10(carrier_ghz)
    clearances_m2 = (sbs_height_m - clutter_height_m) * (user_height_m - clutter_height_m)
    breakpoint_m = 4 * clearances_m2 * carrier_ghz * 1e9 / SPEED_OF_LIGHT_M_S
    beyond_db = 40 * log_distance - 9.5 * math.log10(breakpoint_m**2 + drop_m**2)
    spreading_db = where(ground_m > breakpoint_m, beyond_db, 21 * log_distance)
    in_sight_db = 32.4 + 20 * log_carrier + spreading_db
    hidden_db = max(in_sight_db, 22.4 + 21.3 * log_carrier + 35.3 * log_distance)
    near = 18 / max(distance_m, float32(18))
    in_sight = sight < near + _decay(distance_m, 36) * (ONE - near)
    return where(in_sight, in_sight_db + 4 * shadow, hidden_db + 7.82 * shadow)


@stage
def _indoor(distance_m: Lanes, carrier_ghz: float, sight: Lanes, shadow: Lanes) -> Lanes:
    log_distance, log_carrier = _log10_of_direct(distance_m, 3.0 - 1.0), math.log10(carrier_ghz)
    in_sight_db = 32.4 + 20 * log_carrier + 17.3 * log_distance
    hidden_db = max(in_sight_db, 17.3 + 24.9 * log_carrier + 38.3 * log_distance)
    near = min(_decay(max(distance_m - 5, ZERO), 70.8), ONE)
    in_sight = sight < where(distance_m > 49, 0.54 * _decay(distance_m - 49, 211.7), near)
    return where(in_sight, in_sight_db + 3 * shadow, hidden_db + 8.03 * shadow)


@stage
def _log10_of_direct(ground_m: Lanes, drop_m: float) -> Lanes:
    return log(ground_m * ground_m + drop_m**2) * (0.5 / math.log(10))


@stage
def _decay(distance_m: Lanes, scale_m: float) -> Lanes:
    """exp(-distance / scale)."""
    return exp2(distance_m * (-1 / math.log(2) / scale_m))
