"""Two tiers: panoramas well ahead, against stalls, and a patch of the viewport shortly before."""

from typing import Any

import numpy as np

from vr_agents.builtin.base import AgentSettings
from vr_agents.rules.streaming.panoramas import Estimating
from vr_agents.rules.streaming.throughput import (
    History,
    estimate_bps,
    highest_within,
    window_setting,
)
from vr_agents.rules.streaming.viewers import LOW, Audience, Ladder
from vr_envs.errors import InputError
from vr_envs.jit.decorators import kernel, stage
from vr_envs.problems.streaming.player import PANORAMA
from vr_envs.settings import setting
from vr_envs.task import Task


@kernel
def by_tiers(
    knobs: np.record, ladder: Ladder, audience: Audience, history: History, patch_levels: np.ndarray
) -> None:
    for user, viewer in enumerate(audience.viewers):
        # Throughput lags behind the channel, which says nothing of the cell's load: take both.
        rate_bps = np.sqrt(estimate_bps(history, user, viewer) * viewer.full_bps)
        budget_bps = knobs.panorama_budget * rate_bps * viewer.buffer_s / ladder.buffer_s
        viewer.priority, viewer.form = LOW, PANORAMA
        viewer.level = steady_level(ladder, budget_bps, viewer.last_level, knobs.hysteresis)
        if viewer.can_panorama and viewer.buffer_s < knobs.reserve_s:
            continue
        if viewer.patch_left_bits:
            viewer.form = 1
        elif viewer.can_patch and viewer.next_level >= 0:
            patch_bps = rate_bps * viewer.slots_left * ladder.slot_s / ladder.segment_s
            budget_bps = knobs.patch_budget * patch_bps / ladder.patch_shares[0]
            level = steady_level(ladder, budget_bps, patch_levels[user], knobs.hysteresis)
            if level > viewer.next_level:
                share = (
                    knobs.width_budget
                    * patch_bps
                    * ladder.segment_s
                    / audience.patch_bits[user, level]
                )
                viewer.form = 1 + highest_within(ladder.patch_shares, share)
                viewer.level = patch_levels[user] = level


@stage
def steady_level(ladder: Ladder, budget_bps: float, last_level: int, hysteresis: float) -> int:
    """The last level while the budget holds it; a higher one only with some to spare."""
    stay = min(highest_within(ladder.level_bps, budget_bps), last_level)
    return max(highest_within(ladder.level_bps, budget_bps / (1 + hysteresis)), stay)


class TwoTier(Estimating):
    """Keeps a reserve of panoramas, then patches the viewport, after Sun et al. (2019)."""

    name = "two-tier"
    decide = by_tiers

    class Hyperparameters(AgentSettings):
        reserve_s: float = setting(0.5, "Below this buffer, panoramas come first", "s", ge=0)
        panorama_budget: float = setting(0.9, "Share of its rate, at a full buffer", gt=0)
        patch_budget: float = setting(0.25, "Share of what can arrive before a patch is due", gt=0)
        width_budget: float = setting(0.15, "Share up to which it is then widened", gt=0)
        window: int = window_setting(12)
        hysteresis: float = setting(0.7, "Further share to spare before a rise", ge=0, le=10)

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        if not task.config.patch_widths_deg:
            raise InputError("two-tier needs patches, and patch_widths_deg is empty")

    def _new_memory(self) -> tuple[Any, ...]:
        return (*super()._new_memory(), np.zeros(self.task.config.num_users, np.int64))
