"""The plain CSV format: video, viewer, time, and yaw and pitch or a quaternion."""

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.inputs.headers import (
    SECONDS,
    TIME_NAMES,
    Column,
    find_columns,
    names_in,
    scale_of,
    under_header,
)
from vr_envs.traces.angles import check_times, unity_angles
from vr_envs.traces.datasets import Viewing
from vr_envs.traces.rows import refuse_milliseconds, refuse_steps_back, rows_by_name
from vr_envs.traces.tracks import Track, wrapped

COLUMNS_HELP = "video, viewer, time, and yaw, pitch or qx, qy, qz, qw"
MAX_UNMARKED_STEP_S = 2.0

_DEGREES = dict.fromkeys(("", "deg", "degrees"), 1.0)
_DEGREES |= dict.fromkeys(("rad", "radians"), 180 / np.pi)
_UNITS = [*SECONDS, *_DEGREES]
_ANGLES, _QUATERNION = ("yaw", "pitch"), ("qx", "qy", "qz", "qw")
_SPELLINGS = {
    "video": ("video", "videoid", "clip", "content"),
    "viewer": ("viewer", "viewerid", "user", "userid", "participant", "subject"),
    "time": TIME_NAMES,
    "yaw": ("yaw",),
    "pitch": ("pitch",),
} | {f"q{axis}": (f"q{axis}", f"quat{axis}") for axis in "xyzw"}


def read_plain(whole: DelimitedText) -> list[Viewing] | None:
    """Every viewing in a plain CSV file, or None if its header is not of that kind."""
    text = under_header(whole, _is_plain_header)
    if text is None:
        return None
    found = find_columns(text, _SPELLINGS, _UNITS)
    has_angles = all(name in found for name in _ANGLES) or not any(q in found for q in _QUATERNION)
    pose = _ANGLES if has_angles else _QUATERNION
    for name in ("video", "viewer", "time", *pose):
        if name not in found:
            raise InputError(f"{text.path}: no column {name!r}; a trace has {COLUMNS_HELP}")
    values = text.numbers([found[name].position for name in ("time", *pose)])
    if has_angles:
        angles_deg, doubt = _in_degrees(text, values[:, 1:], [found[name] for name in _ANGLES])
    else:
        angles_deg, doubt = unity_angles(text, values[:, 1:]), ""
    times_s = values[:, 0] * scale_of(text, found["time"], SECONDS)

    rows_of = rows_by_name(text, {name: found[name] for name in ("video", "viewer")})
    for (video, viewer), rows in rows_of.items():
        refuse_steps_back(text, times_s, rows, f"the viewing of {video!r} by {viewer!r}")
        rows_of[video, viewer] = rows[np.append(np.diff(times_s[rows]) > 0, True)]
    if not found["time"].unit:
        refuse_milliseconds(text, times_s, rows_of.values(), MAX_UNMARKED_STEP_S, min_steps=0)
    check_times(text, times_s)
    return [
        Viewing(video, viewer, Track.of(times_s[rows], *angles_deg[:, rows]), doubt)
        for (video, viewer), rows in rows_of.items()
    ]


def _is_plain_header(header: list[str]) -> bool:
    """Whether it names a direction, and whose: a questionnaire too may have a video and a user."""
    names = names_in(header, _SPELLINGS, _UNITS)
    has_pose, has_owner = names & {*_ANGLES, *_QUATERNION}, names & {"video", "viewer"}
    return len(names) >= 3 and bool(has_pose and has_owner)


def _in_degrees(
    text: DelimitedText, angles: np.ndarray, columns: list[Column]
) -> tuple[np.ndarray, str]:
    """Yaw and pitch as (2, rows), and any doubt about their unit."""
    text.require(np.abs(angles) < 1e6, "an angle is out of range")
    yaw_deg, pitch_deg = (angles * [scale_of(text, column, _DEGREES) for column in columns]).T
    is_small = np.abs(yaw_deg).max() < 6.3 and np.abs(pitch_deg).max() < 1.6
    doubt = ""
    if is_small and angles.any():
        doubt = f"{text.path}: yaw and pitch are so small that they look like radians"
        if not all(column.unit for column in columns):
            raise InputError(f"{doubt}; name them yaw_rad and pitch_rad, or yaw_deg and pitch_deg")
    elif bool(columns[0].unit.startswith("rad")) != columns[1].unit.startswith("rad"):
        raise InputError(f"{text.path}: give yaw and pitch one unit, both degrees or both radians")
    hint = "are they degrees?" if columns[1].unit.startswith("rad") else "0 is the horizon"
    text.require(np.abs(pitch_deg) <= 90.1, f"pitch is beyond ±90°; {hint}")
    return np.array([wrapped(yaw_deg), pitch_deg.clip(-90, 90)]), doubt
