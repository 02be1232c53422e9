"""Where users walked: rows of time, user, x and y."""

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText, is_number
from vr_envs.inputs.headers import SECONDS, TIME_NAMES, USER_NAMES, find_columns
from vr_envs.inputs.positions import check_not_degrees, check_reach, coordinates_m, under_axes
from vr_envs.inputs.validators import as_table
from vr_envs.traces.folders import MAX_FILE_BYTES, File, data_files
from vr_envs.traces.recording import Recording
from vr_envs.traces.rows import in_order, refuse_milliseconds, refuse_steps_back, rows_by_name

_COLUMNS = "time, user, x, y"
_SPELLINGS = {"time": TIME_NAMES, "user": (*USER_NAMES, "id", "name")}


class UserTracks(Recording):
    """The movement of some users, with time counted from the earliest row of any.

    User `u` has the rows `starts[u]:starts[u + 1]` of `times_s` and `points_m`.
    """

    def __init__(self, tracks: Mapping[str, np.ndarray]) -> None:
        """From each user's rows of time in seconds, x and y in metres."""
        self.users = list(tracks)
        kept = [_without_repeats(user, rows) for user, rows in tracks.items()]
        rows = np.concatenate(kept, dtype=float)
        self.starts = np.cumsum([0, *map(len, kept)], dtype=np.int64)
        self.times_s = rows[:, 0] - rows[:, 0].min()
        self.points_m = check_reach(np.ascontiguousarray(rows[:, 1:]), "x and y")

    def __repr__(self) -> str:
        return f"UserTracks({self.num_users} users, {self.duration_s:g} s)"

    @property
    def num_users(self) -> int:
        return len(self.users)

    @property
    def duration_s(self) -> float:
        """The time from the earliest row to the latest."""
        return float(self.times_s[self.starts[1:] - 1].max())

    def positions_m(self, times_s: ArrayLike) -> np.ndarray:
        """Every user's (x, y) at a time or an array of times, as (..., users, 2).

        A user moves straight from row to row, and stands still before its first and after its last.
        """
        times_s = np.asarray(times_s, float)
        positions_m = np.empty((*times_s.shape, self.num_users, 2))
        for user in range(self.num_users):
            rows = slice(self.starts[user], self.starts[user + 1])
            for axis in range(2):
                known_m = self.points_m[rows, axis]
                positions_m[..., user, axis] = np.interp(times_s, self.times_s[rows], known_m)
        return positions_m

    def _content(self) -> Iterator[np.ndarray]:
        yield from (self.starts, self.times_s, self.points_m)


def load_user_tracks(source: str | os.PathLike[str] | ArrayLike) -> UserTracks:
    """The movement in a CSV file of time, user, x and y, or in an array of such rows."""
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(os.path.expanduser(source)):
            raise InputError(f"{source}: a folder, where one CSV file of {_COLUMNS} is expected")
        return _read(*data_files(source)[1])
    if hasattr(source, "columns"):  # a DataFrame's columns may be in any order
        names = {str(name).lower(): name for name in source.columns}
        if not names.keys() >= set(_COLUMNS.split(", ")):
            raise InputError(f"the table should have the columns {_COLUMNS}")
        source = source[[names[name] for name in _COLUMNS.split(", ")]]  # type: ignore[index]
    rows = as_table(source)
    if rows.shape[1] != 4 or (rows[:, 1] % 1).any():
        raise InputError(f"each row should be ({_COLUMNS}), with a whole number for the user")
    check_not_degrees(rows[:, 2:])
    rows = rows[np.argsort(rows[:, 1], kind="stable")]
    tracks = np.split(rows, np.flatnonzero(np.diff(rows[:, 1])) + 1)
    return UserTracks({f"{track[0, 1]:.0f}": track[:, [0, 2, 3]] for track in tracks})


@lru_cache(maxsize=4)
def _read(file: File) -> UserTracks:
    text = under_axes(DelimitedText.read(file.path, MAX_FILE_BYTES), ("x", "y"), _COLUMNS)
    found = find_columns(text, _SPELLINGS, SECONDS)
    for name in sorted(_SPELLINGS.keys() - found.keys()):
        raise InputError(f"{text.path}: no column {name!r}; tracks have the columns {_COLUMNS}")
    times_s = text.numbers([found["time"].position])[:, 0] * SECONDS[found["time"].unit]
    values = np.column_stack([times_s, coordinates_m(text, ("x", "y"))])
    by_name = rows_by_name(text, {"user": found["user"]})
    rows_of = _in_user_order({name: rows for (name,), rows in by_name.items()})
    for user, rows in rows_of.items():
        refuse_steps_back(text, times_s, rows, f"the track of user {user!r}")
    if not found["time"].unit:
        refuse_milliseconds(text, times_s, rows_of.values())
    try:
        return UserTracks({user: values[rows] for user, rows in rows_of.items()})
    except InputError as error:
        raise InputError(f"{text.path}: {error}") from None


def _in_user_order(rows_of: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Users sorted by name, or by number if all are whole numbers: then 1 and 1.0 are one."""
    numbers = {name: float(name.replace(",", ".")) for name in rows_of if is_number(name)}
    if sum(abs(number) < 1e15 and number % 1 == 0 for number in numbers.values()) < len(rows_of):
        return {name: rows_of[name] for name in in_order(rows_of)}
    by_number: dict[str, np.ndarray] = {}
    for name in sorted(numbers, key=numbers.__getitem__):
        user = f"{numbers[name]:.0f}"
        by_number[user] = np.union1d(by_number.get(user, rows_of[name]), rows_of[name])
    return by_number


def _without_repeats(user: str, rows: np.ndarray) -> np.ndarray:
    steps = np.diff(rows, axis=0)
    for at in np.flatnonzero(steps[:, 0] < 0)[:1]:
        raise InputError(f"time runs backwards in the track of user {user!r} at {rows[at, 0]:g} s")
    for at in np.flatnonzero((steps[:, 0] == 0) & steps.any(axis=1))[:1]:
        raise InputError(f"user {user!r} is in two places at {rows[at, 0]:g} s")
    return rows[np.append(True, steps[:, 0] > 0)]
