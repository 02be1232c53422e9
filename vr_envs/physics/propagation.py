"""Distances, decibels and the ranges of the standard path losses."""

import math
from typing import Any

import numpy as np

from vr_envs.errors import InputError

OCTAVES_PER_DB = math.log2(10) / 10
# The path losses of TR 38.901, with the shortest and longest ground distance that each covers.
STANDARD_RANGES_M = {"urban-micro": (10.0, 5000.0), "indoor": (0.0, 150.0)}
_LEEWAY = 1.5  # a disc this many times too wide or too narrow has a fifth of its links out of range


def from_db(decibels: Any) -> Any:
    return 10.0 ** (decibels / 10.0)


def distances_m(from_positions: np.ndarray, to_positions: np.ndarray) -> np.ndarray:
    """(..., m, dimensions) and (..., n, dimensions) -> (..., m, n)."""
    squares = 0.0
    for axis in range(from_positions.shape[-1]):
        offsets = from_positions[..., :, None, axis] - to_positions[..., None, :, axis]
        squares = squares + offsets * offsets
    return np.sqrt(squares)


def check_area(path_loss: str, radius_m: float) -> None:
    """Refuse a disc in which many links are outside the range of a standard path loss."""
    shortest_m, longest_m = STANDARD_RANGES_M[path_loss]
    least_m, most_m = 3 * shortest_m, longest_m / 2
    if radius_m > most_m * _LEEWAY:
        raise InputError(
            f"path_loss={path_loss} covers links of up to {longest_m:g} m, and many are longer "
            f"at area_radius_m={radius_m:g}: a radius of up to {most_m:g} fits"
        )
    if radius_m < least_m / _LEEWAY:
        raise InputError(
            f"path_loss={path_loss} covers links from {shortest_m:g} m, and many are shorter "
            f"at area_radius_m={radius_m:g}: a radius of {least_m:g} or more fits"
        )


def check_places(path_loss: str, user_positions: Any, sbs_positions: Any) -> None:
    """Refuse fixed places at which most users have no SBS in a standard path loss's range."""
    longest_m = STANDARD_RANGES_M[path_loss][1]
    nearest_m = distances_m(np.array(user_positions), np.array(sbs_positions)).min(axis=1)
    if (median_m := np.median(nearest_m)) > longest_m:
        raise InputError(
            f"path_loss={path_loss} covers links of up to {longest_m:g} m, but half of these "
            f"users are {median_m:.0f} m or more from every SBS"
        )
