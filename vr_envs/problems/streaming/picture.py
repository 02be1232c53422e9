"""Users marked by what they saw, with every buffer and a few viewports beside the map."""

import numpy as np

from vr_envs.network.picture import (
    BLUE,
    GREEN,
    MAX_INSETS,
    MAX_STACKS,
    VERMILION,
    Box,
    Inset,
    Insets,
    Mark,
    Picture,
    Stacks,
    first_of,
)
from vr_envs.physics.viewports import COLUMNS, ROWS
from vr_envs.problems.streaming.arrays import Video
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.heads import VIEWPORT_TILES

MARKS = {
    "panorama alone": Mark("circle", BLUE),
    "with a patch": Mark("diamond", GREEN),
    "stalled": Mark("down", VERMILION),
}


def draw(
    config: StreamingConfig,
    video: Video,
    users: dict[str, np.ndarray],
    players: np.ndarray,
    segments: np.ndarray,
) -> Picture:
    """`users` is one network's last slot. Buffers and viewports are as that slot left them."""
    kinds, marks = np.where(users["stalled"], 2, users["coverage"] > 0), list(MARKS.values())
    counts = np.bincount(kinds, minlength=len(marks)).tolist()
    shades = np.linspace(0, 1, len(config.level_bps)).tolist()
    buffers = Stacks(
        f"Buffers of the {first_of('users', len(players), MAX_STACKS)}, by level in Mbit/s",
        {f"{rate / 1e6:.3g}": shade for rate, shade in zip(config.level_bps, shades, strict=True)},
        f"{config.buffer_s:g} s",
        [
            _buffer(video, shades, *each)
            for each in zip(players[:MAX_STACKS], segments, strict=False)
        ],
    )
    viewports = Insets(
        "Viewports (outlined) against patches",
        [_viewport(video, shades, *each) for each in enumerate(players[:MAX_INSETS])],
    )
    return Picture(
        users["sbs"],
        [marks[kind] for kind in kinds],
        "Users, by what they saw",
        dict(zip(MARKS, zip(marks, counts, strict=True), strict=True)),
        stacks=buffers,
        insets=viewports,
    )


def _buffer(
    video: Video, shades: list[float], player: np.record, segments: np.ndarray
) -> list[tuple[float, float]]:
    numbers = np.arange(player.segment, player.arrived)
    slots = video.segment_slots - player.slot * (numbers == player.segment)
    levels = segments["level"][numbers % len(segments)]
    return [(n / video.buffer_slots, shades[level]) for n, level in zip(slots, levels, strict=True)]


def _viewport(video: Video, shades: list[float], user: int, player: np.record) -> Inset:
    pose, patch = video.poses[player.pose], player.shown_patch

    def box(left: int, bottom: int, width: int, shade: float | None) -> Box:
        # Yaw 0 is column 0, and belongs in the middle of the frame.
        across = (int(left) + COLUMNS // 2) % COLUMNS / COLUMNS
        return Box(across, bottom / ROWS, width / COLUMNS, VIEWPORT_TILES / ROWS, shade)

    boxes = [box(pose.left, pose.bottom, VIEWPORT_TILES, None)]
    if player.level < 0:
        return Inset(f"user {user}: stalled", boxes)
    if patch.width:
        boxes.insert(0, box(patch.left, patch.bottom, patch.width, shades[patch.level]))
    sphere = Box(0, 0, 1, 1, shades[player.level])
    return Inset(f"user {user}: q = {player.quality:.1f}", [sphere, *boxes])
