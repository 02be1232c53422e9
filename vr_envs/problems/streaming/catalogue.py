"""The catalogue: one short streaming rule for a cell, and the settings of it to choose among."""

from itertools import product
from typing import NamedTuple, Self

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import unsigned
from vr_envs.problems.streaming.arrays import record
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.features import Offsets, from_rate_units
from vr_envs.problems.streaming.player import PANORAMA

PANORAMA_BUDGETS, PATCH_BUDGETS = (0.5, 0.8, 1.3), (0.0, 0.6, 1.0)
RESERVE_SEGMENTS = 3

SETTING = record(
    panorama_budget=float,  # the share of its rate that a user's panoramas may take
    patch_budget=float,  # and that a patch may, until it is due; 0 is no patches
    by_urgency=bool,  # whether priorities follow the buffer and the deadline, or are equal
    power=np.int64,
)


class Rule(NamedTuple):
    """The catalogue's entries, and what its rule knows of the video."""

    settings: np.ndarray  # (entries,) of SETTING
    offsets: Offsets
    level_bps: np.ndarray
    buffer_segments: float
    narrowest: int  # the format of the narrowest patch
    patch_share: float  # of the sphere

    @classmethod
    def of(cls, config: StreamingConfig, offsets: Offsets) -> Self:
        widths = config.patch_widths_deg
        patch_budgets = PATCH_BUDGETS if widths else PATCH_BUDGETS[:1]
        powers = range(2 if config.has_radio else 1)
        entries = product(PANORAMA_BUDGETS, patch_budgets, (False, True), powers)
        return cls(
            settings=np.array(list(entries), SETTING),
            offsets=offsets,
            level_bps=np.array(config.level_bps),
            buffer_segments=config.buffer_s / config.segment_s,
            narrowest=1 if widths else PANORAMA,
            patch_share=config.patch_shares[0] if widths else 1.0,
        )


@kernel
def catalogue_actions(
    rule: Rule, entries: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> bool:
    size = actions.shape[1] // 3
    for row in range(len(entries)):
        if not 0 <= entries[row] < len(rule.settings):
            return False
        setting, seen, action = rule.settings[entries[row]], observations[row], actions[row]
        num_users = seen[:size].sum()  # `present` opens every observation
        for place in range(size):
            choice = (
                _stream(rule, setting, seen, unsigned(place), num_users)
                if seen[place]
                else (0, 0, 0)
            )
            action[place], action[size + place], action[2 * size + place] = choice
        action[3 * size] = setting.power
    return True


@stage
def _stream(
    rule: Rule, setting: np.record, seen: np.ndarray, place: int, num_users: float
) -> tuple[int, int, int]:
    """Keep a reserve of panoramas, then patch the next segment, then fill the buffer."""
    at = rule.offsets
    share_bps = from_rate_units(seen[at.rate + place], rule.level_bps[0]) / num_users
    segments = seen[at.buffer + place] * rule.buffer_segments
    reserve = min(RESERVE_SEGMENTS, rule.buffer_segments - 1)
    patch_bps = setting.patch_budget * share_bps * seen[at.until_next + place] / rule.patch_share
    patch_level = _highest_within(rule.level_bps, patch_bps)
    next_level = round(seen[at.next_level + place] * (len(rule.level_bps) - 1))
    worth_beginning = seen[at.can_patch + place] > 0 and patch_level > max(next_level, 0)
    if segments >= reserve and (worth_beginning or seen[at.patch_left + place] > 0):
        return 2 if setting.by_urgency else 1, rule.narrowest, patch_level
    budget = setting.panorama_budget * min(segments / max(reserve, 1), 1)
    priority = 3 if setting.by_urgency and segments < 1 else 1
    return priority, PANORAMA, _highest_within(rule.level_bps, budget * share_bps)


@stage
def _highest_within(level_bps: np.ndarray, budget_bps: float) -> int:
    level = 0
    while level + 1 < len(level_bps) and level_bps[level + 1] <= budget_bps:
        level += 1
    return level
