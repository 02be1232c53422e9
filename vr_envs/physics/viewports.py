"""Viewports as sets of 15° tiles, and the read-only bank of head motion that a batch shares."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import count_bits, rolled, signed, unsigned
from vr_envs.physics.randomness import below
from vr_envs.traces import HeadTraces

TILE_DEG = 15
COLUMNS, ROWS = 360 // TILE_DEG, 180 // TILE_DEG
SAMPLE_RATE_HZ = 10.0
_WORDS = -(-COLUMNS * ROWS // 64)


class HeadBank(NamedTuple):
    """Every viewer's viewport at every sample of every video."""

    poses: np.ndarray  # row numbers of `tiles`: video by video, then by sample, then by viewer
    videos: np.ndarray  # (videos, 3): where its poses start, its samples, its viewers
    tiles: np.ndarray  # (poses, words): a bit for each tile in view
    viewports_per_tile: float32


@lru_cache(maxsize=8)
def head_bank(traces: HeadTraces, width_deg: int, height_deg: int) -> HeadBank:
    width, height = width_deg // TILE_DEG, height_deg // TILE_DEG
    poses, videos, start = [], [], 0
    for video in traces.videos:
        yaw_deg, pitch_deg = traces.sampled(video, SAMPLE_RATE_HZ)
        left = np.round(yaw_deg / TILE_DEG - width / 2) % COLUMNS
        bottom = np.clip(np.round((pitch_deg + 90) / TILE_DEG - height / 2), 0, ROWS - height)
        poses.append((bottom * COLUMNS + left).T.ravel().astype(np.uint16))
        videos.append((start, *yaw_deg.T.shape))
        start += yaw_deg.size
    tiles = _tiles_in_view(width, height)
    return HeadBank(np.concatenate(poses), np.array(videos), tiles, float32(1 / (width * height)))


def _tiles_in_view(width: int, height: int) -> np.ndarray:
    bottom, left = np.divmod(np.arange((ROWS - height + 1) * COLUMNS)[:, None], COLUMNS)
    row, column = np.divmod(np.arange(_WORDS * 64), COLUMNS)
    in_view = ((column - left) % COLUMNS < width) & (bottom <= row) & (row < bottom + height)
    return np.packbits(in_view, axis=1).view(uint64)


@stage
def union_viewports(
    bank: HeadBank, key: uint64, content: int, sample: int, sbs: int, num_viewers: int
) -> float32:
    """The area, in viewports, that this many different viewers of a content see at one instant.

    The episode's `key` picks the content's video, its starting point and each SBS's first viewer.
    """
    num_videos = len(bank.videos)
    video = np.uint32(below(num_videos, key, 0) + content) % np.uint32(num_videos)
    start, samples, viewers = bank.videos[video, 0], bank.videos[video, 1], bank.videos[video, 2]
    now = uint64(below(samples, key, 2 * content + 1) + sample) % uint64(samples)
    start += signed(now) * viewers
    viewer = below(viewers, key, 2 * sbs + 2)
    union = (uint64(0), uint64(0), uint64(0), uint64(0), uint64(0))  # 288 tiles, in registers
    for _ in rolled(num_viewers):
        tiles = bank.tiles[bank.poses[unsigned(start + viewer)]]
        union = (
            union[0] | tiles[0],
            union[1] | tiles[1],
            union[2] | tiles[2],
            union[3] | tiles[3],
            union[4] | tiles[4],
        )
        viewer = viewer + 1 if viewer + 1 < viewers else 0
    seen = 0
    for word in union:
        seen += count_bits(word)
    return float32(seen) * bank.viewports_per_tile
