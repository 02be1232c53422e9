"""Where heads point in each slot of each video, and where a patch would be aimed, on the tiles.

All of it is worked out once, so a user's `viewport_predictor` costs a step nothing.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import float32

from vr_envs.errors import InputError
from vr_envs.inputs.validators import checked_result
from vr_envs.jit.decorators import stage
from vr_envs.network.arrays import record
from vr_envs.physics.viewports import COLUMNS, ROWS, TILE_DEG
from vr_envs.problems.streaming.config import VIEWPORT_DEG
from vr_envs.traces import HeadTraces
from vr_envs.traces.tracks import wrapped

VIEWPORT_TILES = VIEWPORT_DEG // TILE_DEG  # across, and also upwards
SPEED_WINDOW_S, HISTORY_S = 0.5, 5.0
MAX_POSES = 50_000_000

POSE = record(
    left=np.int8,  # the viewport's first column
    bottom=np.int8,  # and its first row
    aim=np.int8,  # the yaw on which a patch is centred, in half columns
    aim_bottom=np.int8,
    speed_dps=np.uint8,  # degrees a second, over SPEED_WINDOW_S
    motion_dps=np.uint8,  # that speed's mean over HISTORY_S
)


class Heads(NamedTuple):
    """A viewing is a loop of poses, a slot each: whole segments forwards, then backwards."""

    poses: np.ndarray  # video by video, then viewer by viewer
    videos: np.ndarray  # (videos, 3): where its poses start, its viewers, the length of a loop


@lru_cache(maxsize=8)
def head_poses(
    traces: HeadTraces, slot_s: float, segment_slots: int, predictor: Callable | None
) -> Heads:
    viewers = np.array([len(traces.viewers(video)) for video in traces.videos])
    samples = np.array([len(traces.sample_times(video, 1 / slot_s)) for video in traces.videos])
    lengths = 2 * segment_slots * np.maximum(samples // segment_slots, 1)
    ends = np.cumsum(viewers * lengths)
    if ends[-1] > MAX_POSES:
        raise InputError(
            f"head_traces have {ends[-1] // 2:,} slots of viewing at slot_s={slot_s:g}; "
            f"the limit is {MAX_POSES // 2:,}"
        )
    loops = [
        _loop(*traces.sampled(video, 1 / slot_s), length // 2)
        for video, length in zip(traces.videos, lengths, strict=True)
    ]
    angles_deg = np.concatenate([loop.reshape(2, -1) for loop in loops], axis=1)
    aims_deg = angles_deg
    if predictor is not None:
        aims_deg = _predict(predictor, angles_deg, lengths.repeat(viewers), slot_s, segment_slots)
    poses = np.empty(ends[-1], POSE)
    poses["left"] = first_column(_half_columns(angles_deg[0]), VIEWPORT_TILES)
    poses["bottom"] = _first_row(angles_deg[1])
    poses["aim"], poses["aim_bottom"] = _half_columns(aims_deg[0]), _first_row(aims_deg[1])
    speeds_dps = np.concatenate([_speeds_dps(loop, slot_s) for loop in loops], axis=1)
    poses["speed_dps"], poses["motion_dps"] = speeds_dps
    return Heads(poses, np.column_stack((ends - viewers * lengths, viewers, lengths)))


def pick_viewings(heads: Heads, video_draws: np.ndarray, viewer_draws: np.ndarray) -> np.ndarray:
    """Uniform draws -> where the loop of a random viewer of a random video starts and stops."""
    video = heads.videos[(video_draws * len(heads.videos)).astype(int)]
    first, viewers, length = np.moveaxis(video, -1, 0)
    start = first + (viewer_draws * viewers).astype(int) * length
    return np.array([start, start + length])


@stage
def first_column(half_columns: Any, width: int) -> Any:
    """Where a box of `width` columns starts if it is centred on this yaw, to the nearest tile."""
    return ((half_columns - width + 1) >> 1) % COLUMNS


@stage
def coverage(pose: np.record, patch: np.record) -> float32:
    """The share of the viewport's tiles that lie in a patch. Both wrap round in yaw."""
    start = pose.left - patch.left + (COLUMNS if pose.left < patch.left else 0)
    stop = start + VIEWPORT_TILES
    before_wrap = max(min(stop, patch.width) - start, 0)
    after_wrap = max(min(stop - COLUMNS, patch.width), 0)
    rows = max(VIEWPORT_TILES - abs(pose.bottom - patch.bottom), 0)
    return float32((before_wrap + after_wrap) * rows) * float32(1 / VIEWPORT_TILES**2)


def _half_columns(yaw_deg: np.ndarray) -> np.ndarray:
    return (np.floor(yaw_deg / (TILE_DEG / 2)) % (2 * COLUMNS)).astype(np.int8)


def _first_row(pitch_deg: np.ndarray) -> np.ndarray:
    nearest = np.round((pitch_deg + 90 - VIEWPORT_DEG / 2) / TILE_DEG)
    return nearest.clip(0, ROWS - VIEWPORT_TILES)


def _loop(yaw_deg: np.ndarray, pitch_deg: np.ndarray, forward_slots: int) -> np.ndarray:
    """(2, viewers, slots): unwrapped yaw and pitch. A video under a segment holds its last pose."""
    forwards = np.minimum(np.arange(forward_slots), yaw_deg.shape[1] - 1)
    angles_deg = np.array([np.unwrap(yaw_deg, period=360), pitch_deg], float32)
    return angles_deg[..., np.concatenate((forwards, forwards[::-1]))]


def _speeds_dps(loop_deg: np.ndarray, slot_s: float) -> np.ndarray:
    """(2, poses). Before a loop starts, the head counts as still: its end would tell the future."""

    def change(values: np.ndarray, window_s: float) -> tuple[np.ndarray, int]:
        slots = max(round(window_s / slot_s), 1)
        return values - values[..., np.maximum(np.arange(values.shape[-1]) - slots, 0)], slots

    turned_deg, slots = change(loop_deg, SPEED_WINDOW_S)
    speed_dps = np.hypot(*turned_deg) / (slots * slot_s)
    summed_dps, slots = change(speed_dps.cumsum(axis=1, dtype=float), HISTORY_S)
    return np.round([speed_dps, summed_dps / slots]).clip(0, 255).astype(np.uint8).reshape(2, -1)


def _predict(
    predictor: Callable,
    angles_deg: np.ndarray,
    lengths: np.ndarray,
    slot_s: float,
    segment_slots: int,
) -> np.ndarray:
    """One call for each slot, in order, with a row for each viewing: none holds a later pose."""
    aims_deg = np.empty_like(angles_deg)
    starts, past = np.cumsum(lengths) - lengths, np.arange(-round(HISTORY_S / slot_s), 1)
    for slot in range(lengths.max()):
        playing = starts[lengths > slot]
        yaw_deg, pitch_deg = angles_deg[:, playing[:, None] + np.maximum(slot + past, 0)].astype(
            float
        )
        yaw_deg += (wrapped(yaw_deg[:, -1]) - yaw_deg[:, -1])[:, None]
        ahead_s = (1.5 * segment_slots - slot % segment_slots) * slot_s
        aims_deg[:, playing + slot] = checked_result(
            "viewport_predictor", predictor(yaw_deg, pitch_deg, ahead_s), (2, len(playing))
        )
    return aims_deg
