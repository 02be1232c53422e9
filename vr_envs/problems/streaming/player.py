"""One user's downloads and playback. `segments` is that user's ring of SEGMENT records."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ZERO, exp2, normal_quantile
from vr_envs.jit.intrinsics import unsigned
from vr_envs.physics.randomness import stream_key, uniform
from vr_envs.physics.viewports import COLUMNS, ROWS
from vr_envs.problems.streaming.arrays import NO_LEVEL, SEGMENT_SIZES, SIZES_AHEAD, Video
from vr_envs.problems.streaming.heads import VIEWPORT_TILES, coverage, first_column

PANORAMA = 0  # of the formats; 1 and above are patches
_SHARE_PER_COLUMN = float32(VIEWPORT_TILES / (COLUMNS * ROWS))
_LOG2_E = float32(1 / np.log(2))


class Played(NamedTuple):
    """What a user saw in one slot."""

    stalled: bool
    quality: float32
    ends_segment: bool
    quality_change: float32  # |Q - Q'| at the end of a segment, and otherwise 0


@stage
def segment_at(segments: np.ndarray, number: int) -> np.record:
    return segments[unsigned(number & (len(segments) - 1))]


@stage
def size_bits(video: Video, segment: np.record, level: int) -> float32:
    return video.sizes_bits[segment.row, unsigned(level)] * segment.factor


@stage
def buffered_slots(video: Video, player: np.record) -> int:
    return (player.arrived - player.segment) * video.segment_slots - player.slot


@stage
def has_room(video: Video, player: np.record) -> bool:
    """Whether the buffer could take one more segment."""
    return buffered_slots(video, player) + video.segment_slots <= video.buffer_slots


@stage
def download_of(player: np.record, form: int) -> np.record:
    return player.panorama if form == PANORAMA else player.patch


@stage
def can_begin(video: Video, player: np.record, form: int) -> bool:
    panorama_due = (player.panorama.left_bits == 0) & has_room(video, player)
    return ((form == PANORAMA) & panorama_due) | ((form != PANORAMA) & (player.patch.width == 0))


@stage
def begin(video: Video, player: np.record, segments: np.ndarray, form: int, level: int) -> None:
    """A panorama of the first segment that has not arrived, or a patch of the next to be played."""
    if form == PANORAMA:
        _set(player.panorama, size_bits(video, segment_at(segments, player.arrived), level), level)
        return
    patch, pose = player.patch, video.poses[player.pose]
    patch.width = video.patch_columns[unsigned(form - 1)]
    patch.left, patch.bottom = first_column(pose.aim, patch.width), pose.aim_bottom
    bits = size_bits(video, segment_at(segments, player.segment + 1), level)
    _set(patch, bits * (float32(patch.width) * _SHARE_PER_COLUMN), level)


@stage
def _set(download: np.record, bits: float32, level: int) -> None:
    download.size_bits, download.left_bits, download.level, download.slots = bits, bits, level, 0


@stage
def play(video: Video, player: np.record) -> Played:
    """Play a slot if the panorama at the play position has arrived."""
    plays = player.level != NO_LEVEL
    player.quality_sum += player.quality
    player.played_slots += plays
    player.slot += plays
    player.level_sum -= player.level * plays
    player.pose += plays
    if player.pose == player.loop_stop:
        player.pose = player.loop_start
    if player.slot < video.segment_slots:
        return Played(not plays, player.quality, False, ZERO)
    mean_quality = player.quality_sum / float32(player.played_slots)
    change = abs(mean_quality - player.last_quality) if player.segment else ZERO
    player.last_quality, player.quality_sum, player.played_slots = mean_quality, ZERO, 0
    return Played(False, player.quality, True, change)


@stage
def store_panorama(video: Video, player: np.record, segments: np.ndarray, level: int) -> None:
    segment_at(segments, player.arrived).level = level
    player.arrived += 1
    player.last_level = level
    player.level_sum += int(level) * video.segment_slots
    _read_levels(player, segments)


@stage
def enter_next_segment(player: np.record, segments: np.ndarray) -> float32:
    """Use the segment's patch if it is finished. Returns the bits dropped if it is not."""
    patch = player.patch
    finished = patch.left_bits == 0
    dropped_bits = ZERO if finished else patch.size_bits - patch.left_bits
    patch.width *= finished
    player.shown_patch = patch
    _set(patch, ZERO, 0)
    patch.width = 0
    player.segment += 1
    player.slot = 0
    _read_levels(player, segments)
    return dropped_bits


@stage
def _read_levels(player: np.record, segments: np.ndarray) -> None:
    """Copy two levels out of the ring, which the slots until the next change then need not read."""
    player.level = segment_at(segments, player.segment).level
    player.next_level = segment_at(segments, player.segment + 1).level


@stage
def look(video: Video, player: np.record) -> None:
    """Work out the quality q of the slot at the play position, with the head as it is then."""
    plays, patch = float32(player.level != NO_LEVEL), player.shown_patch
    base = video.utilities[unsigned(max(player.level, 0))]
    added = max(video.utilities[unsigned(patch.level)] - base, ZERO)
    player.coverage = coverage(video.poses[player.pose], patch) * plays
    player.quality = base * plays + player.coverage * added


@stage
def draw_sizes(video: Video, key: uint64, user: int, player: np.record, ring: np.ndarray) -> None:
    """Draw segments' sizes as far as they are observed and no further, so a fork can tell none."""
    while player.sized < player.arrived + SIZES_AHEAD:
        segment, spread = segment_at(ring, player.sized), video.size_spread
        normal = normal_quantile(uniform(stream_key(key, SEGMENT_SIZES, player.sized), user))
        log_factor = spread * (normal - spread * float32(0.5))
        segment.factor = exp2(log_factor * _LOG2_E) if spread else float32(1)
        segment.row, segment.level = player.size_row, NO_LEVEL
        player.size_row = player.size_row + 1 if player.size_row + 1 < len(video.sizes_bits) else 0
        player.sized += 1
