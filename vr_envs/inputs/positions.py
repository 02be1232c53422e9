"""Positions in metres, from a file's columns or from an array."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.inputs.headers import (
    METRES,
    SECONDS,
    TIME_NAMES,
    USER_NAMES,
    find_columns,
    names_in,
    under_header,
)

MAX_POSITIONS_BYTES = 5_000_000
MAX_COORDINATE_M = 1e6

_AXES = {"x": ["x"], "y": ["y"], "height": ["height", "z", "altitude"]}
_GEOGRAPHIC = {"latitude": ["lat", "latitude"], "longitude": ["lon", "lng", "long", "longitude"]}


def read_positions(path: str | Path, axes: Sequence[str] = ("x", "y")) -> np.ndarray:
    """The named columns of a CSV file in metres, as (rows, axes): x, y and maybe height."""
    text = under_axes(DelimitedText.read(path, MAX_POSITIONS_BYTES), axes, ", ".join(axes))
    positions_m = coordinates_m(text, axes)
    taken = {column.position for column in find_columns(text, _AXES, METRES).values()}
    others = [column for column in range(text.width) if column not in taken]
    if others:
        _refuse_movement(text, others)
    else:
        text.refuse_gaps()
    return positions_m


def under_axes(whole: DelimitedText, axes: Sequence[str], needed: str) -> DelimitedText:
    """The rows below a header that has `axes`. `needed` names the columns, for the error."""
    text = under_header(whole, lambda header: names_in(header, _AXES, METRES) >= set(axes))
    if text is not None:
        return text
    degrees = ["deg", "degrees"]
    if under_header(whole, lambda header: len(names_in(header, _GEOGRAPHIC, degrees)) == 2):
        cause = f"has latitude and longitude; project them to columns {', '.join(axes)} in metres"
        raise InputError(f"{whole.path}: {cause}")
    raise whole.error(0, f"expected a header with the columns {needed}: {whole.lines[0][:60]!r}")


def coordinates_m(text: DelimitedText, axes: Sequence[str]) -> np.ndarray:
    """The columns of `axes` in metres, as (rows, axes)."""
    columns = list(find_columns(text, {axis: _AXES[axis] for axis in axes}, METRES).values())
    values = text.numbers([column.position for column in columns])
    text.require(np.abs(values) < 1e9, "too far from the origin to be a position in metres")
    positions_m = values * [METRES[column.unit] for column in columns]
    if _look_like_degrees(positions_m[:, :2]):
        doubt = f"{text.path}: x and y look like latitude and longitude, not metres"
        if not all(column.unit for column in columns[:2]):
            raise InputError(f"{doubt}; project them, or name the columns x_m and y_m if metres")
        warnings.warn(doubt, stacklevel=2)
    return positions_m


def check_not_degrees(points_m: np.ndarray) -> None:
    """Refuse, or warn of, (x, y) rows that came with no unit and may be places on a globe."""
    if _look_like_degrees(points_m):
        doubt = "these positions look like latitude and longitude, not metres"
        if 0 < np.ptp(points_m, axis=0).max() < 0.1:
            raise InputError(f"{doubt}: all lie within 10 cm")
        warnings.warn(doubt, stacklevel=2)


def check_reach(positions_m: np.ndarray, name: str) -> np.ndarray:
    if np.abs(positions_m).max() > MAX_COORDINATE_M:
        raise InputError(f"{name} should be within {MAX_COORDINATE_M:g} m of the origin")
    return positions_m


def _look_like_degrees(points: np.ndarray) -> bool:
    """Whether the points are finely given, all but coincide, and could lie on a globe."""
    reach = np.sort(np.abs(points).max(axis=0))
    span = np.ptp(points, axis=0).max()
    is_fine = np.abs(points - points.round(1 if span > 0 else 2)).max() > 1e-9
    return bool(reach[0] <= 90 and reach[1] <= 180 and span < 2 and is_fine)


def _refuse_movement(text: DelimitedText, others: list[int]) -> None:
    """Refuse a file in which a user has several rows: a few walkers would pass for a crowd."""
    clocks = [*TIME_NAMES, "step", "timestep", "slot", "frame"]
    found = find_columns(text, {"time": clocks, "user": USER_NAMES}, SECONDS)
    rows = [text.cells(row) for row in range(len(text))] if found else []
    distinct = {column: len({cells[column] for cells in rows}) for column in others}
    if "user" in found:
        moves = distinct[found["user"].position] < len(rows)
    elif "time" in found:
        instants = distinct.pop(found["time"].position)
        # Sites may each have a name and the time of their survey.
        moves = instants > 1 and len(rows) not in list(distinct.values())[:1]
    else:
        moves = False
    if moves:
        cause = "holds movement over time, not one fixed position each"
        raise InputError(f"{text.path}: {cause}; to replay users' movement, set user_tracks")
