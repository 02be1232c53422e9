"""The files of four public data sets. Each reader returns None for a file that is not its own."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vr_envs.inputs.delimited import Table
from vr_envs.inputs.headers import find_columns
from vr_envs.traces.angles import check_times, gaze_angles, played_track, unit_rows, unity_angles
from vr_envs.traces.tracks import Track

_WU_COLUMNS = {
    name: [name] for name in ("playbacktime", *(f"unitquaternion{axis}" for axis in "xyzw"))
}


class Viewing(NamedTuple):
    """One viewer's track of one video."""

    video: str
    viewer: str
    track: Track


def read_nasrabadi(lines: Table) -> list[Viewing] | None:
    """`<viewer>/<viewer>_<video>.csv`: t, qx, qy, qz, qw, vx, vy, vz."""
    table = lines.from_first_numbers()
    if not table or table.width != 8:
        return None
    if not all(_starts_with_unit_rows(table, part) for part in (range(1, 5), range(5, 8))):
        return None
    table, rows = _whole_rows(table, (0, 5, 6, 7))
    track = played_track(table, rows[:, 0], gaze_angles(*unit_rows(table, rows[:, 1:], "vector")))
    name, folder = table.path.stem.strip(), table.path.parent.name
    if "_" in name and not name.startswith(f"{folder}_"):
        folder = name.partition("_")[0]
    return [Viewing(name.removeprefix(f"{folder}_"), folder, track)]


def read_wu(lines: Table) -> list[Viewing] | None:
    """`Experiment_<n>/<viewer>/video_<n>.csv`: PlaybackTime and UnitQuaternion.x to .w."""
    table = lines.under_header(lambda header: len(find_columns(header, _WU_COLUMNS)) == 5)
    if table is None:
        return None
    if not table:
        return []
    found = find_columns(table.header, _WU_COLUMNS).values()
    table, rows = _whole_rows(table, [table.only(columns).position for columns in found])
    track = played_track(table, rows[:, 0], unity_angles(table, rows[:, 1:]))
    video, experiment = table.path.stem.strip(), table.path.parent.parent.name
    if experiment.lower().startswith("experiment"):
        video = f"{experiment}/{video}"
    return [Viewing(video, table.path.parent.name, track)]


def read_corbillon(lines: Table) -> list[Viewing] | None:
    """`uid-<viewer>/test<n>/<video>/<video>_0.txt`: t, frame, w, x, y, z."""
    table = lines.from_first_numbers()
    if not table or table.width != 6 or not _starts_with_unit_rows(table, range(2, 6)):
        return None
    if table.header and table.header[-1].lower() in ("w", "qw"):
        return None  # somebody else's quaternion, in another order
    table, rows = _whole_rows(table, (0, 2, 3, 4, 5))
    if len(rows) > 1 and np.allclose(rows[0, 1:], np.array([1, 0, 0, -1]) / np.sqrt(2), atol=1e-6):
        table, rows = table[1:], rows[1:]  # logged before the headset's first report
    w, x, y, z = unit_rows(table, rows[:, 1:], "quaternion")
    # The gaze is the rotated (-1, 0, 0), with z up and y to the left.
    angles_deg = gaze_angles(2 * (x * y + w * z), 2 * (w * y - x * z), 2 * (y**2 + z**2) - 1)
    path = table.path
    folders = [folder.name for folder in path.parents if folder.name.lower().startswith("uid-")]
    viewer = folders[0][len("uid-") :] if folders else path.parent.name
    video = re.sub(r"_0$", "", path.stem.strip())
    return [Viewing(video, viewer, played_track(table, rows[:, 0], angles_deg))]


def read_aggregated(lines: Table) -> list[Viewing] | None:
    """`<video>.txt`: a line of times at 10 Hz, then a pitch and a yaw line a viewer, in radians."""
    table = lines.from_first_numbers()
    if table is None:
        return None
    times_s = table.row_numbers(0)
    if len(times_s) < 2 or not np.allclose(times_s[1:10], times_s[:-1][:9] + 0.1, 0, atol=1e-3):
        return None
    check_times(table, times_s[np.newaxis])
    table.require(np.diff(times_s)[np.newaxis] > 0, "the times should rise")
    if len(table) % 2 == 0:
        raise table.error(-1, "a line is missing: each viewer has a pitch line and a yaw line")
    video = table.path.stem.strip()
    return [
        Viewing(video, str(row // 2 + 1), _aggregated_track(table, row, times_s))
        for row in range(1, len(table), 2)
    ]


def _aggregated_track(table: Table, row: int, times_s: np.ndarray) -> Track:
    pitch, yaw = table.row_numbers(row), table.row_numbers(row + 1)
    length = min(len(times_s), len(pitch), len(yaw))
    pitch, yaw = pitch[:length], yaw[:length]
    if np.mean((np.abs(pitch) > 2 * np.pi) | (np.abs(yaw) > 4 * np.pi)) > 0.1:
        raise table.error(row, "this viewer's angles look like degrees; the format has radians")
    # By way of a vector, so that a pitch past a pole comes down on the other side.
    level = np.cos(pitch)
    angles_deg = gaze_angles(level * np.sin(yaw), np.sin(pitch), level * np.cos(yaw))
    return Track.of(times_s[:length], *angles_deg)


def _starts_with_unit_rows(table: Table, columns: Sequence[int]) -> bool:
    rows = _whole_rows(table[:9], columns)[1].clip(-10, 10)
    return bool(abs(np.median(np.linalg.norm(rows, axis=1)) - 1) < 0.1)


def _whole_rows(table: Table, columns: Sequence[int]) -> tuple[Table, np.ndarray]:
    """The table and its numbers, less a last line that was cut off as it was written."""
    if len(table) > 2 and _ends_in_half_a_line(table):
        table = table[:-1]
    return table, table.numbers(columns)


def _ends_in_half_a_line(table: Table) -> bool:
    before, last = table.cells(-2), table.cells(-1)
    if len(last) < table.width:
        return True
    decimals_before, decimals = (len(re.sub(r"^[^.,]*.?", "", row[-1])) for row in (before, last))
    return not table.ends_in_newline and decimals < min(decimals_before, 4)
