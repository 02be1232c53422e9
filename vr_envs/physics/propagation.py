"""Mean gains between SBSs and users, and decibel conversions."""

from typing import TYPE_CHECKING, Any

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.user_code import as_function
from vr_envs.inputs.validators import checked_result
from vr_envs.physics.tr38901 import indoor_loss_db, urban_micro_loss_db

if TYPE_CHECKING:
    from vr_envs.config import NetworkConfig

STANDARD_LOSSES = {"urban-micro": urban_micro_loss_db, "indoor": indoor_loss_db}


def from_db(decibels: Any) -> Any:
    return 10.0 ** (decibels / 10.0)


def distances_m(from_positions: np.ndarray, to_positions: np.ndarray) -> np.ndarray:
    """(..., m, dimensions) and (..., n, dimensions) -> (..., m, n)."""
    squares = 0.0
    for axis in range(from_positions.shape[-1]):
        offsets = from_positions[..., :, None, axis] - to_positions[..., None, :, axis]
        squares = squares + offsets * offsets
    return np.sqrt(squares)


def mean_gains(
    config: "NetworkConfig", distance_m: np.ndarray, link_draws: np.ndarray
) -> np.ndarray:
    """Linear power gains. `link_draws[..., 0]` is uniform (sight), `[..., 1]` normal (shadow)."""
    if config.path_loss == "power-law":
        nearest_m = np.maximum(distance_m, config.min_distance_m)
        gains = np.exp(np.log(nearest_m) * -config.path_loss_exponent)
    elif config.path_loss in STANDARD_LOSSES:
        loss_db = STANDARD_LOSSES[config.path_loss]
        sight, shadow = link_draws[..., 0], link_draws[..., 1]
        gains = from_db(-loss_db(distance_m, config.carrier_hz, sight, shadow))
    else:
        returned = as_function(config.path_loss)(distance_m)
        own_loss_db = checked_result("path_loss", returned, distance_m.shape)
        if own_loss_db.min() < 0 or own_loss_db.max() <= 1:
            raise InputError("path_loss should return losses in dB, such as 80, and not gains")
        gains = from_db(-own_loss_db)
    if config.shadowing_db:
        gains = gains * from_db(config.shadowing_db * link_draws[..., 1])
    return gains
