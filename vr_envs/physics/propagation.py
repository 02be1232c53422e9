"""Distances, decibels and the standard path losses."""

from typing import Any

import numpy as np

from vr_envs.physics.tr38901 import indoor_loss_db, urban_micro_loss_db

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
