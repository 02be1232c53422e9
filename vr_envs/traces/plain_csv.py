"""The plain CSV format: video, viewer, time, and yaw and pitch or a quaternion."""

import unicodedata
import warnings
from collections import defaultdict

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import Table
from vr_envs.inputs.headers import Column, find_columns
from vr_envs.traces.angles import check_times, unity_angles
from vr_envs.traces.datasets import Viewing
from vr_envs.traces.tracks import Track, wrapped

COLUMNS_HELP = "video, viewer, time, and yaw, pitch or qx, qy, qz, qw"
MAX_UNMARKED_STEP_S = 2.0

_SECONDS = dict.fromkeys(("", "s", "sec", "secs", "seconds"), 1.0)
_SECONDS |= dict.fromkeys(("ms", "milliseconds"), 1e-3)
_DEGREES = dict.fromkeys(("", "deg", "degree", "degrees"), 1.0)
_DEGREES |= dict.fromkeys(("rad", "radian", "radians"), 180 / np.pi)
_ANGLES, _QUATERNION = ("yaw", "pitch"), ("qx", "qy", "qz", "qw")
_SPELLINGS = {
    "video": ["video", "videoid", "videoname", "clip", "content"],
    "viewer": ["viewer", "viewerid", "user", "userid", "participant", "subject"],
    "time": ["time", "videotime", "playbacktime", "t", "timestamp"],
    "yaw": ["yaw", "headyaw"],
    "pitch": ["pitch", "headpitch"],
} | {f"q{axis}": [f"q{axis}", f"quat{axis}", f"quaternion{axis}"] for axis in "xyzw"}


def read_plain(lines: Table) -> list[Viewing] | None:
    """Every viewing in a plain CSV file, or None if its header is not of that kind."""
    table = lines.under_header(lambda header: len(_find(header)) >= 3)
    if table is None or find_columns(table.header, {"Nasrabadi's vector": ["vx"]}):
        return None
    found = {name: table.only(columns) for name, columns in _find(list(table.header)).items()}
    has_angles = all(name in found for name in _ANGLES) or not any(q in found for q in _QUATERNION)
    pose = _ANGLES if has_angles else _QUATERNION
    for name in ("video", "viewer", "time", *pose):
        if name not in found:
            raise InputError(f"{table.path}: no column {name!r}; a trace has {COLUMNS_HELP}")
    values = table.numbers([found[name].position for name in ("time", *pose)])
    if has_angles:
        angles_deg = _in_degrees(table, values[:, 1:], [found[name] for name in _ANGLES])
    else:
        angles_deg = unity_angles(table, values[:, 1:])
    times_s = values[:, 0] * _scale(table, found["time"], _SECONDS)

    rows_of = _group(table.names([found["video"].position, found["viewer"].position]))
    _refuse_near_names(table, rows_of)
    in_order = {names: _in_time_order(table, times_s, rows) for names, rows in rows_of.items()}
    steps_s = np.concatenate([np.diff(times_s[rows]) for rows in in_order.values()])
    if not found["time"].unit and len(steps_s) and np.median(steps_s) > MAX_UNMARKED_STEP_S:
        doubt = f"rows are {np.median(steps_s):g} apart in time, which looks like milliseconds"
        raise InputError(f"{table.path}: {doubt}; name the column time_ms, or time_s if seconds")
    check_times(table, times_s)
    return [
        Viewing(video, viewer, Track.of(times_s[rows], *angles_deg[:, rows]))
        for (video, viewer), rows in in_order.items()
    ]


def _find(header: list[str]) -> dict[str, list[Column]]:
    return find_columns(header, _SPELLINGS, [*_SECONDS, *_DEGREES])


def _group(names: np.ndarray) -> dict[tuple[str, str], list[int]]:
    """The rows of each video and viewer."""
    starts = np.flatnonzero(np.append(True, (names[1:] != names[:-1]).any(axis=1))).tolist()
    rows_of: dict[tuple[str, str], list[int]] = defaultdict(list)
    for start, end in zip(starts, [*starts[1:], len(names)], strict=True):
        rows_of[tuple(names[start])].extend(range(start, end))
    return rows_of


def _refuse_near_names(table: Table, rows_of: dict[tuple[str, str], list[int]]) -> None:
    """Refuse "Ann" beside "ann": one viewing would pass for two."""
    spellings: dict[tuple[str, str], str] = {}
    for names, rows in rows_of.items():
        for kind, name in zip(("video", "viewer"), names, strict=True):
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            first = spellings.setdefault((kind, key), name)
            if first != name:
                raise table.error(rows[0], f"the {kind} {name!a} is also spelt {first!a}; use one")


def _scale(table: Table, column: Column, units: dict[str, float]) -> float:
    if column.unit not in units:
        raise InputError(f"{table.path}: column {table.header[column.position]!r} has a wrong unit")
    return units[column.unit]


def _in_degrees(table: Table, angles: np.ndarray, columns: list[Column]) -> np.ndarray:
    table.require(np.abs(angles) < 1e6, "an angle is out of range")
    yaw_deg, pitch_deg = (angles * [_scale(table, column, _DEGREES) for column in columns]).T
    is_small = np.abs(yaw_deg).max() < 6.3 and np.abs(pitch_deg).max() < 1.6
    if is_small and angles.any():
        doubt = f"{table.path}: yaw and pitch are so small that they look like radians"
        if not all(column.unit for column in columns):
            raise InputError(f"{doubt}; name them yaw_rad and pitch_rad, or yaw_deg and pitch_deg")
        warnings.warn(doubt, stacklevel=2)
    elif bool(columns[0].unit.startswith("rad")) != columns[1].unit.startswith("rad"):
        raise InputError(f"{table.path}: give yaw and pitch one unit, both degrees or both radians")
    hint = "are they degrees?" if columns[1].unit.startswith("rad") else "0 is the horizon"
    table.require(np.abs(pitch_deg) <= 90.1, f"pitch is beyond ±90°; {hint}")
    return np.array([wrapped(yaw_deg), pitch_deg.clip(-90, 90)])


def _in_time_order(table: Table, times_s: np.ndarray, viewing_rows: list[int]) -> np.ndarray:
    """A viewing's rows by rising time, keeping the last of those that share a time."""
    rows = np.array(viewing_rows)
    if (times_s[rows[1:]] <= times_s[rows[:-1]]).all() and times_s[rows[0]] > times_s[rows[-1]]:
        rows = rows[::-1]
    later_s, earlier_s = times_s[rows[1:]], times_s[rows[:-1]]
    if (later_s < earlier_s).any():
        cause = "time steps back; sort the rows by time, or give a second viewing its own viewer"
        raise table.error(rows[1 + np.argmax(later_s < earlier_s)], cause)
    return rows[np.append(later_s > earlier_s, True)]
