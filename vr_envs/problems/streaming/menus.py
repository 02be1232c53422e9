"""Checks of the settings that list an action's choices: the levels and the patches' widths."""

from typing import Any

import numpy as np

from vr_envs.errors import InputError
from vr_envs.physics.viewports import TILE_DEG

MAX_CHOICES = 32


def _numbers(value: Any) -> tuple[float, ...]:
    try:
        numbers = np.array(value, float, ndmin=1)
    except (TypeError, ValueError):
        raise InputError("it should be a list of numbers") from None
    if numbers.ndim > 1 or len(numbers) > MAX_CHOICES or not np.isfinite(numbers).all():
        raise InputError(f"it should be a list of at most {MAX_CHOICES} finite numbers")
    return tuple(numbers.tolist())


def ladder(value: Any) -> tuple[float, ...]:
    rates = _numbers(value)
    if not rates or not 1e3 <= min(rates) <= max(rates) <= 1e11:
        raise InputError("the ladder should have one or more rates in bit/s, from 1e3 to 1e11")
    if (np.diff(rates) <= 0).any():
        raise InputError("the ladder should rise from each level to the next")
    return rates


def utilities(value: Any) -> tuple[float, ...] | None:
    values = None if value is None else _numbers(value)
    if values and ((np.diff(values) < 0).any() or np.abs(values).max() > 1e6):
        raise InputError("they should lie within ±1e6, and not fall from one level to the next")
    return values


def patch_widths(value: Any) -> tuple[int, ...]:
    widths = _numbers(value)
    if (
        any(width % TILE_DEG or width > 360 for width in widths)
        or (np.diff([0, *widths]) <= 0).any()
    ):
        raise InputError(f"they should be rising multiples of {TILE_DEG}, up to 360")
    return tuple(map(int, widths))
