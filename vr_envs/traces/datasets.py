"""The files of four public data sets. Each reader returns None for a file that is not its own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText, filled_width, is_number
from vr_envs.inputs.headers import find_columns, from_first_numbers, names_in, under_header
from vr_envs.traces.angles import check_times, gaze_angles, played_track, unit_rows, unity_angles
from vr_envs.traces.tracks import Track

CORBILLON_FRAME_RATES_HZ = (25, 30, 60)

_WU_COLUMNS = {
    name: [name] for name in ("playbacktime", *(f"unitquaternion{axis}" for axis in "xyzw"))
}


class Viewing(NamedTuple):
    """One viewer's track of one video, and any doubt about it that the user should hear."""

    video: str
    viewer: str
    track: Track
    doubt: str = ""


def read_nasrabadi(whole: DelimitedText) -> list[Viewing] | None:
    """`<viewer>/<viewer>_<video>.csv`: t, qx, qy, qz, qw, vx, vy, vz."""
    text = _without_header(whole)
    if not text or text.width != 8:
        return None
    _, x, y, z, w, right, up, ahead = _first_rows(text).T
    # The vector is the quaternion's own gaze, which tells it from a position in someone's log.
    misses = [right - 2 * (x * z + y * w), abs(up) - abs(2 * (y * z - x * w))]
    if not _mostly_zero(np.linalg.norm([*misses, ahead - 1 + 2 * (x**2 + y**2)], axis=0)):
        return None
    text, rows = _whole_rows(text, (0, 5, 6, 7))
    track = played_track(text, rows[:, 0], gaze_angles(*unit_rows(text, rows[:, 1:], "vector")))
    name, folder = text.path.stem.strip(), text.path.parent.name
    if "_" in name and not name.startswith(f"{folder}_"):
        folder = name.partition("_")[0]
    return [Viewing(name.removeprefix(f"{folder}_"), folder, track)]


def read_wu(whole: DelimitedText) -> list[Viewing] | None:
    """`Experiment_<n>/<viewer>/video_<n>.csv`: PlaybackTime and UnitQuaternion.x to .w."""
    text = under_header(whole, lambda header: len(names_in(header, _WU_COLUMNS)) == 5)
    if text is None:
        return None
    text, rows = _whole_rows(text, [c.position for c in find_columns(text, _WU_COLUMNS).values()])
    track = played_track(text, rows[:, 0], unity_angles(text, rows[:, 1:]))
    video, experiment = text.path.stem.strip(), text.path.parent.parent.name
    if experiment.lower().startswith("experiment"):
        video = f"{experiment}/{video}"
    return [Viewing(video, text.path.parent.name, track)]


def read_corbillon(whole: DelimitedText) -> list[Viewing] | None:
    """`uid-<viewer>/test<n>/<video>/<video>_0.txt`: the wall clock, frame, w, x, y, z."""
    text = _without_header(whole)
    if not text or text.width != 6:
        return None
    first = _first_rows(text)
    if not _mostly_zero(np.linalg.norm(first[:, 2:], axis=1) - 1) or (first[:, 1] % 1).any():
        return None
    path = text.path
    folders = [folder.name for folder in path.parents if folder.name.lower().startswith("uid-")]
    # The numbers alone do not show a quaternion's order or axes.
    if not (folders or text.delimiter == " " or path.name.lower().endswith("_0.txt")):
        return None
    text, rows = _whole_rows(text, range(6))
    if len(rows) > 1 and np.allclose(rows[0, 2:], np.array([1, 0, 0, -1]) / np.sqrt(2), atol=1e-6):
        text, rows = text[1:], rows[1:]  # logged before the headset's first report
    w, x, y, z = unit_rows(text, rows[:, 2:], "quaternion")
    # The gaze is the rotated (-1, 0, 0), with z up and y to the left.
    angles_deg = gaze_angles(2 * (x * y + w * z), 2 * (w * y - x * z), 2 * (y**2 + z**2) - 1)
    times_s = rows[:, 1] / _frame_rate_hz(text, rows[:, 0], rows[:, 1])
    # A frame has the direction in which it first appeared, however long it stayed.
    is_new = np.append(True, np.diff(times_s) != 0)
    angles_deg = angles_deg[:, is_new][:, np.cumsum(is_new) - 1]
    viewer = folders[0][len("uid-") :] if folders else path.parent.name
    video = re.sub(r"_0$", "", path.stem.strip())
    return [Viewing(video, viewer, played_track(text, times_s, angles_deg))]


def _frame_rate_hz(text: DelimitedText, clock_s: np.ndarray, frames: np.ndarray) -> int:
    """The video's frame rate, which a player may fall short of but never outruns."""
    check_times(text, clock_s)
    text.require(np.abs(frames) < 1e7, "the frame is out of range")
    text.require(np.diff(clock_s, prepend=clock_s[0]) >= 0, "time runs backwards")
    span_s = clock_s[-1] - clock_s[0]
    if span_s == 0:
        raise InputError(f"{text.path}: too short to tell the video's frame rate")
    marks_s = np.linspace(0, span_s, max(2, int(span_s / 2) + 1))
    shown = np.interp(marks_s, clock_s - clock_s[0], frames - frames[0])
    pace_hz = max((shown[1:] / marks_s[1:]).max(), np.median(np.diff(shown) / marks_s[1]))
    for rate_hz in CORBILLON_FRAME_RATES_HZ:
        if rate_hz / 2 <= pace_hz <= rate_hz * 1.08:
            return rate_hz
    cause = "but Corbillon's videos have 25, 30 or 60; write other logs as plain CSV"
    raise InputError(f"{text.path}: column 2 counts {pace_hz:.0f} frames a second, {cause}")


def read_aggregated(whole: DelimitedText) -> list[Viewing] | None:
    """`<video>.txt`: a line of times at 10 Hz, then a pitch and a yaw line a viewer, in radians."""
    text = _without_header(whole)
    if not text or text.width < 3 or not _mostly_zero(10 * np.diff(_first_cells(text, 0)) - 1):
        return None
    times_s = _row_numbers(text, 0)
    check_times(text, times_s[np.newaxis])
    text.require(np.diff(times_s)[np.newaxis] > 0, "the times should rise")
    text.refuse_gaps()
    if len(text) % 2 == 0 or len(text) == 1:
        raise text.error(-1, "a line is missing: each viewer has a pitch line and a yaw line")
    video = text.path.stem.strip()
    return [
        Viewing(video, str(row // 2 + 1), _aggregated_track(text, row, times_s))
        for row in range(1, len(text), 2)
    ]


def _aggregated_track(text: DelimitedText, row: int, times_s: np.ndarray) -> Track:
    pitch, yaw = _row_numbers(text, row), _row_numbers(text, row + 1)
    length = min(len(times_s), len(pitch), len(yaw))
    pitch, yaw = pitch[:length], yaw[:length]
    if np.mean((np.abs(pitch) > 2 * np.pi) | (np.abs(yaw) > 4 * np.pi)) > 0.1:
        raise text.error(row, "this viewer's angles look like degrees; the format has radians")
    # By way of a vector, so that a pitch past a pole comes down on the other side.
    level = np.cos(pitch)
    angles_deg = gaze_angles(level * np.sin(yaw), np.sin(pitch), level * np.cos(yaw))
    return Track.of(times_s[:length], *angles_deg)


def _without_header(whole: DelimitedText) -> DelimitedText | None:
    """The rows of a file that has no header. One that has is somebody else's log."""
    text = from_first_numbers(whole)
    return None if text is None or text.header else text


def _first_cells(text: DelimitedText, row: int) -> list[float]:
    cells = text.cells(row)[:10]
    numbers = [float(c.replace(",", ".")) if is_number(c) else np.nan for c in cells]
    return np.clip(numbers[: filled_width(cells)], -1e9, 1e9).tolist()


def _first_rows(text: DelimitedText) -> np.ndarray:
    """The sound rows among the first few, by which a damaged file is still known."""
    width = text.width
    rows = (_first_cells(text, row) for row in range(min(len(text), 9)))
    sound = [row for row in rows if len(row) == width and np.isfinite(row).all()]
    return np.reshape(sound, (-1, width))


def _mostly_zero(misses: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.abs(misses) < 0.05) > len(misses) / 2)


def _row_numbers(text: DelimitedText, row: int) -> np.ndarray:
    """Every number of one row, in a file whose rows differ in length."""
    alone = replace(text[row : row + 1], header=())
    return alone.numbers(range(max(alone.width, 1)))[0]


def _whole_rows(text: DelimitedText, columns: Sequence[int]) -> tuple[DelimitedText, np.ndarray]:
    """The text and its numbers, less a last line that was cut off as it was written."""
    if len(text) > 2 and _ends_in_half_a_line(text):
        text = text[:-1]
    return text, text.numbers(columns)


def _ends_in_half_a_line(text: DelimitedText) -> bool:
    before, last = text.cells(-2), text.cells(-1)
    if len(last) < text.width:
        return True
    decimals_before, decimals = (len(re.sub(r"^[^.,]*.?", "", row[-1])) for row in (before, last))
    return not text.ends_in_newline and decimals < min(decimals_before, 4)
