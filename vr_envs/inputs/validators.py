"""Setting types that take users' own data: arrays, files and functions."""

import inspect
import os
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BeforeValidator

from vr_envs.errors import InputError, unknown_name
from vr_envs.inputs.gains import read_gains
from vr_envs.inputs.positions import check_not_degrees, check_reach, read_positions
from vr_envs.inputs.user_code import as_function, is_reference

Rows = tuple[tuple[float, ...], ...]


def positions(*columns: str) -> BeforeValidator:
    """Rows of coordinates in metres, or a CSV file with these columns."""

    def check(value: Any) -> Rows | None:
        if value is None:
            return None
        table = as_table(read_positions(value, columns) if is_path(value) else value)
        if table.shape[1] != len(columns):
            raise InputError(f"each row should be ({', '.join(columns)}), in metres")
        check_reach(table, "coordinates")
        if not is_path(value):
            check_not_degrees(table[:, :2])
        if "height" in columns and table[:, -1].min() < 1:
            raise InputError("heights should be at least 1 m")
        return _rows(table)

    return BeforeValidator(check)


def gains(value: Any) -> Rows | None:
    """A (users, SBSs) matrix of linear power gains, or a file that holds one."""
    if value is None:
        return None
    table = as_table(read_gains(value) if is_path(value) else value)
    if table.min() < 0 or table.max() > 1:
        raise InputError("gains should be linear power ratios from 0 to 1, not decibels")
    return _rows(table)


def requests(value: Any) -> Any:
    """The built-in model, a function, or a (users, contents) matrix of probabilities."""
    if isinstance(value, str) or callable(value):
        return _name_or_function(["zipf"], value)
    return _rows(probabilities(as_table(value)))


def probabilities(table: np.ndarray) -> np.ndarray:
    totals = table.sum(axis=1, keepdims=True)
    if not ((table >= 0).all() and (np.abs(totals - 1) < 1e-3).all()):
        raise InputError("request_model: each user's probabilities should be ≥ 0 and sum to 1")
    return table / totals


def recordings(kind: type, loader: str) -> BeforeValidator:
    """The path of recorded data, or the `kind` of object that the function `loader` makes of it."""

    def check(value: Any) -> Any:
        if value is None or isinstance(value, kind):
            return value
        if not is_path(value):
            raise InputError(f"it should be a path, or what {loader} returns")
        if not str(value) or not Path(value).expanduser().exists():
            raise InputError("no such file or folder")
        return str(Path(value).expanduser().resolve())

    return BeforeValidator(check)


def name_or_function(names: Iterable[str] = ()) -> BeforeValidator:
    """One of `names` (or None, if there are none), a function, or a reference to a function."""
    return BeforeValidator(partial(_name_or_function, list(names)))


def is_function(value: Any) -> bool:
    """Whether a value is a function or names one. A path may hold a colon too."""
    return callable(value) or is_reference(value)


def checked_function(value: Any) -> Any:
    """A function, or a reference that is known to name one."""
    if not callable(as_function(value)):
        raise InputError("that is not a function")
    # Settings are looked up and compared by hash.
    return value if isinstance(value, Hashable) else partial(value)


def checked_result(name: str, returned: Any, shape: tuple[int, ...]) -> np.ndarray:
    """What a user's function returned, as an array."""
    try:
        values = np.asarray(returned, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} should return an array of numbers") from None
    if values.shape != shape:
        raise InputError(f"{name} should return the shape {shape}, not {values.shape}")
    if not np.isfinite(values).all():
        raise InputError(f"{name} returned NaN or infinity")
    return values


def source_file(value: Any) -> Path | None:
    """The file that defines a function, where it has one."""
    function = as_function(value)
    while isinstance(function, partial):
        function = function.func
    module_file = getattr(inspect.getmodule(function), "__file__", "")
    file = function.__code__.co_filename if inspect.isfunction(function) else module_file
    return Path(file) if file and os.path.isfile(file) else None


def _name_or_function(names: list[str], value: Any) -> str | Callable | None:
    if is_function(value):
        return checked_function(value)
    if isinstance(value, str) and names and ":" not in value:
        if value not in names:
            raise unknown_name("choice", value, names)
    elif names or value is not None:
        raise InputError("it should be a function, module:name or path/to/file.py:name")
    return value


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def as_table(value: Any) -> np.ndarray:
    """Rows of finite numbers, as an array."""
    try:
        table = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise InputError("it should be rows of numbers, all of one length") from None
    if table.ndim != 2 or not table.size or not np.isfinite(table).all():
        raise InputError("it should be one or more rows of finite numbers")
    return table


def _rows(table: np.ndarray) -> Rows:
    return tuple(map(tuple, table.tolist()))
