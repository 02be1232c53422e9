"""Readers of users' position, gain and TOML files."""

import tomllib
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import Table, is_number
from vr_envs.inputs.files import checked_file, read_text
from vr_envs.inputs.headers import find_columns

MAX_TOML_BYTES = 2_000_000
MAX_POSITIONS_BYTES = 5_000_000
MAX_GAINS_BYTES = 100_000_000

_METRES = dict.fromkeys(("", "m", "metres", "meters", "metre", "meter"), 1.0)
_METRES |= {"km": 1e3, "cm": 1e-2, "mm": 1e-3, "ft": 0.3048, "feet": 0.3048}
_AXIS_FORMS = ("{}", "pos{}", "{}pos", "position{}", "{}position", "{}coord", "{}coordinate")
_SPELLINGS = {
    "x": [*(form.format("x") for form in _AXIS_FORMS), "east", "easting"],
    "y": [*(form.format("y") for form in _AXIS_FORMS), "north", "northing"],
    "height": ["height", *(form.format("z") for form in _AXIS_FORMS), "altitude", "alt", "h"],
}
_GEOGRAPHIC = {"latitude": ["lat", "latitude"], "longitude": ["lon", "lng", "long", "longitude"]}
_LABELS = {"label": ["", "user", "users", "userid", "ue", "id", "name", "index"]}
_SUMMARIES = ("total", "totals", "sum", "mean", "average")


def read_toml(path: str | Path) -> dict[str, Any]:
    """The contents of a TOML file."""
    path = checked_file(path, MAX_TOML_BYTES)
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def read_positions(path: str | Path, columns: Sequence[str] = ("x", "y")) -> np.ndarray:
    """The named columns of a CSV file in metres, as (rows, columns): x, y and maybe height."""
    lines = Table.read(path, MAX_POSITIONS_BYTES)
    spellings = {name: _SPELLINGS[name] for name in columns}
    table = lines.under_header(
        lambda header: len(find_columns(header, spellings, list(_METRES))) == len(columns)
    )
    if table is None:
        raise _no_header(lines, columns)
    found = find_columns(table.header, spellings, list(_METRES))
    chosen = [table.only(found[name]) for name in columns]
    values = table.numbers([column.position for column in chosen])
    if table.cells(-1)[0].lower().rstrip(":") in _SUMMARIES:
        raise table.error(-1, f"{table.cells(-1)[0]!r} is not a position; remove the row")
    table.require(np.abs(values) < 1e9, "too far from the origin to be a position in metres")
    positions_m = values * [_METRES[column.unit] for column in chosen]
    if look_like_degrees(positions_m[:, :2]):
        doubt = f"{table.path}: x and y look like latitude and longitude, not metres"
        if not all(column.unit for column in chosen[:2]):
            raise InputError(f"{doubt}; project them, or name the columns x_m and y_m if metres")
        warnings.warn(doubt, stacklevel=2)
    return positions_m


def read_gains(path: str | Path) -> np.ndarray:
    """Linear power gains from a .npy or CSV file, with a row a user and a column an SBS."""
    path = checked_file(path, MAX_GAINS_BYTES)
    rule = "a gain is a linear power ratio from 0 to 1; convert decibels with 10 ** (dB / 10)"
    if path.suffix.lower() == ".npy":
        gains = _read_matrix(path)
        for user, sbs in np.argwhere(~((gains >= 0) & (gains <= 1)))[:1]:
            raise InputError(f"{path}: entry [{user}, {sbs}] is {gains[user, sbs]:g}, but {rule}")
        return gains
    table = Table.read(path, MAX_GAINS_BYTES).from_first_numbers()
    if not table:
        raise InputError(f"{path}: no rows of numbers; expected a row a user, a column an SBS")
    has_labels = _has_row_labels(table)
    if table.cells(0)[:3] == ["", "0", "1"]:
        table = table[1:]  # the header that pandas gives unnamed columns
    columns = range(int(has_labels), table.width if table else 0)
    if not columns:
        raise InputError(f"{path}: no columns of gains")
    gains = table.numbers(columns)
    table.require((gains >= 0) & (gains <= 1), rule)
    return gains


def _read_matrix(path: Path) -> np.ndarray:
    try:
        # Mapped, so that a header that claims a vast shape allocates nothing.
        matrix = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # NumPy's header parser raises many kinds
        raise InputError(f"{path}: not a NumPy array of numbers ({type(error).__name__})") from None
    if matrix.ndim != 2 or matrix.size == 0 or matrix.dtype.kind not in "fiu":
        found = f"{matrix.dtype} of shape {matrix.shape}"
        raise InputError(f"{path}: expected real numbers of shape (users, SBSs), found {found}")
    return np.array(matrix, dtype=float)


def _has_row_labels(table: Table) -> bool:
    if table.cells(0)[:3] == ["", "0", "1"] or find_columns(table.header[:1], _LABELS):
        return True
    return not any(is_number(table.cells(row)[0]) for row in range(len(table)))


def _no_header(lines: Table, columns: Sequence[str]) -> InputError:
    needed = ", ".join(columns)
    if not lines:
        return InputError(f"{lines.path}: the file is empty; expected the columns {needed}")
    degrees = ["deg", "degrees"]
    if lines.under_header(lambda header: len(find_columns(header, _GEOGRAPHIC, degrees)) == 2):
        return InputError(
            f"{lines.path}: has latitude and longitude; project them to columns {needed} in metres"
        )
    return lines.error(0, f"expected a header with the columns {needed}: {lines.lines[0][:60]!r}")


def look_like_degrees(points: np.ndarray) -> bool:
    """Whether the points are finely given, all but coincide, and could lie on a globe."""
    reach = np.sort(np.abs(points).max(axis=0))
    span = np.ptp(points, axis=0).max()
    is_fine = np.abs(points - points.round(1 if span > 0 else 2)).max() > 1e-9
    return bool(reach[0] <= 90 and reach[1] <= 180 and span < 2 and is_fine)
