"""Observations as a record for each user, in plain units, and those records as actions."""

from typing import NamedTuple, Self

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.network.arrays import record
from vr_envs.network.stages import fill
from vr_envs.problems.streaming.arrays import SIZES_AHEAD
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.features import (
    DPS_PER_UNIT,
    USERS_PER_UNIT,
    Offsets,
    Units,
    from_rate_units,
)

PAUSED, LOW, MIDDLE, HIGH = range(4)  # priorities

_WHOLE = "slots_left next_level last_level finished can_panorama can_patch priority form level"
_REAL = "buffer_s full_bps throughput_bps panorama_left_bits patch_left_bits quality head_dps"
VIEWER = record(**dict.fromkeys(_WHOLE.split(), np.int64), **dict.fromkeys(_REAL.split(), float))


class Ladder(NamedTuple):
    """What a rule knows of the video and of the score."""

    level_bps: np.ndarray
    utilities: np.ndarray
    patch_shares: np.ndarray  # of the sphere, by width
    slot_s: float
    segment_s: float
    buffer_s: float
    stall_penalty: float
    switch_penalty: float

    @classmethod
    def of(cls, config: StreamingConfig) -> Self:
        tables = (config.level_bps, config.utilities, config.patch_shares)
        return cls._make(
            [
                *(np.array(table, float) for table in tables),
                *(float(getattr(config, name)) for name in cls._fields[len(tables) :]),
            ]
        )


class Audience(NamedTuple):
    """A rule reads a viewer's features, and sets its `priority`, `form` and `level`."""

    viewers: np.ndarray  # (users,) of VIEWER
    patch_bits: np.ndarray  # (users, levels): the whole of the segment that a patch would be of
    panorama_bits: np.ndarray  # (users, segments to come, levels)
    users: np.ndarray  # (SBSs, places); -1 is nobody
    powers: np.ndarray  # (SBSs,): the level of each, which a rule may set

    @classmethod
    def allocate(cls, config: StreamingConfig) -> Self:
        users, levels = config.num_users, len(config.level_bps)
        return cls(
            np.zeros(users, VIEWER),
            np.zeros((users, levels)),
            np.zeros((users, SIZES_AHEAD, levels)),
            np.zeros((config.num_sbs, config.max_candidates), np.int64),
            np.zeros(config.num_sbs, np.int64),
        )


@kernel
def read_audience(
    audience: Audience, ladder: Ladder, units: Units, offsets: Offsets, observations: np.ndarray
) -> None:
    for sbs in range(len(observations)):
        for index in range(audience.users.shape[1]):
            seen, place = observations[sbs], np.uintp(index)
            user = round(seen[offsets.user + place] * USERS_PER_UNIT)
            is_present = seen[place] > 0 and 0 <= user < len(audience.viewers)
            audience.users[sbs, place] = user if is_present else -1
            if is_present:
                _read_viewer(audience.viewers[user], ladder, units, offsets, seen[place:])
                _read_sizes(audience, ladder, units, offsets, seen, index, user)


@kernel
def write_actions(audience: Audience, actions: np.ndarray) -> None:
    size = audience.users.shape[1]
    fill(actions, 0)
    for sbs in range(len(actions)):
        actions[sbs, 3 * size] = audience.powers[sbs]
        for place, user in enumerate(audience.users[sbs]):
            if user >= 0:
                viewer = audience.viewers[user]
                actions[sbs, place], actions[sbs, size + place] = viewer.priority, viewer.form
                actions[sbs, 2 * size + place] = viewer.level


@stage
def _read_viewer(
    viewer: np.record, ladder: Ladder, units: Units, offsets: Offsets, seen: np.ndarray
) -> None:
    """`seen` starts at the viewer's place, so that each feature's offset finds its value."""
    top_level, lowest_bps = len(ladder.level_bps) - 1, ladder.level_bps[0]
    viewer.slots_left = round(seen[offsets.until_next] / units.per_segment_slots)
    next_level = seen[offsets.next_level]
    viewer.next_level = -1 if next_level < 0 else min(round(next_level * top_level), top_level)
    viewer.last_level = min(max(round(seen[offsets.last_level] * top_level), 0), top_level)
    viewer.finished = round(seen[offsets.finished])
    viewer.can_panorama = seen[offsets.can_panorama] > 0
    viewer.can_patch = seen[offsets.can_patch] > 0
    viewer.buffer_s = round(seen[offsets.buffer] / units.per_buffer_slots) * ladder.slot_s
    viewer.full_bps = from_rate_units(seen[offsets.full_rate], lowest_bps)
    viewer.throughput_bps = from_rate_units(seen[offsets.throughput], lowest_bps)
    viewer.panorama_left_bits = seen[offsets.panorama_left] / units.per_top_segment_bits
    viewer.patch_left_bits = seen[offsets.patch_left] / units.per_top_segment_bits
    viewer.quality = seen[offsets.quality] / units.per_utility
    viewer.head_dps = seen[offsets.head_speed] * DPS_PER_UNIT


@stage
def _read_sizes(
    audience: Audience,
    ladder: Ladder,
    units: Units,
    offsets: Offsets,
    seen: np.ndarray,
    place: int,
    user: int,
) -> None:
    """Sizes are observed for every level, or for one that stands for them all."""
    observed = len(units.per_nominal_bits)
    patch_ratios, ratios = seen[offsets.patch_sizes :], seen[offsets.sizes :]
    for level, level_bps in enumerate(ladder.level_bps):
        nominal_bits, column = level_bps * ladder.segment_s, min(level, observed - 1)
        audience.patch_bits[user, level] = patch_ratios[place * observed + column] * nominal_bits
        for ahead in range(SIZES_AHEAD):
            ratio = ratios[(place * SIZES_AHEAD + ahead) * observed + column]
            audience.panorama_bits[user, ahead, level] = ratio * nominal_bits
