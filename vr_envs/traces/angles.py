"""From a trace file's rows to a track: which rows count, and where each looks."""

import numpy as np

from vr_envs.inputs.delimited import DelimitedText
from vr_envs.traces.tracks import Track

MAX_VIDEO_S = 4 * 3600
MAX_STEPS_BACK = 1000
STALE_PASS_S = 1.0


def unit_rows(text: DelimitedText, rows: np.ndarray, name: str) -> np.ndarray:
    """Quaternions or vectors scaled to length 1, a component a row."""
    text.require(np.abs(rows) < 10, f"the {name} is far from unit length")
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    text.require(lengths > 0.1, f"the {name} is zero, or nearly, so it gives no direction")
    return rows.T / lengths


def gaze_angles(right: np.ndarray, up: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """Yaw and pitch in degrees, as (2, rows), of gaze vectors."""
    return np.degrees([np.arctan2(right, ahead), np.arctan2(up, np.sqrt(right**2 + ahead**2))])


def unity_angles(text: DelimitedText, quaternions: np.ndarray) -> np.ndarray:
    """Yaw and pitch of (x, y, z, w) quaternions in Unity's axes: x right, y up, z ahead."""
    x, y, z, w = unit_rows(text, quaternions, "quaternion")
    return gaze_angles(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x**2 + y**2))


def check_times(text: DelimitedText, times_s: np.ndarray) -> None:
    """Refuse times that cannot be positions in a video."""
    cause = f"time should be seconds into the video, at most {MAX_VIDEO_S}, not a clock time"
    text.require(np.abs(times_s) <= MAX_VIDEO_S, cause)


def played_track(text: DelimitedText, times_s: np.ndarray, angles_deg: np.ndarray) -> Track:
    """The track of a player's log, in which the last pass over a time is the one that counts."""
    check_times(text, times_s)
    starts = np.flatnonzero(np.diff(times_s) < 0) + 1
    if len(starts) > min(MAX_STEPS_BACK, 10 + len(times_s) // 10):
        raise text.error(starts[0], f"time steps back here and {len(starts) - 1} more times")
    kept = np.append(np.diff(times_s) != 0, True)
    for start, end in zip(starts, np.append(starts[1:], len(times_s)), strict=False):
        earlier_s = times_s[:start]
        # A player starts by logging a moment of wherever it last stopped.
        is_stale = not kept[:start].any() or np.ptp(earlier_s[kept[:start]]) < STALE_PASS_S
        replayed_to_s = np.inf if is_stale else times_s[end - 1]
        kept[:start] &= (earlier_s < times_s[start]) | (earlier_s > replayed_to_s)
    rows = np.flatnonzero(kept)
    rows = rows[np.argsort(times_s[rows], kind="stable")]
    return Track.of(times_s[rows], *angles_deg[:, rows])
