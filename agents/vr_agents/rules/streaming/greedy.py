"""The best short rule that we know for one cell: put a price on its airtime."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_agents.rules.streaming.base import StreamingRule
from vr_agents.rules.streaming.pricing import (
    Patches,
    PricingSettings,
    cell_price,
    choose_patch,
    is_short,
    panorama_level,
)
from vr_agents.rules.streaming.viewers import HIGH, LOW, MIDDLE, Audience, Ladder
from vr_envs.jit.decorators import kernel, stage
from vr_envs.problems.streaming.config import VIEWPORT_DEG
from vr_envs.problems.streaming.player import PANORAMA
from vr_envs.settings import Unused, setting

_NEXT_IN_LINE_S = 0.25


@kernel
def by_price(
    knobs: np.record,
    ladder: Ladder,
    audience: Audience,
    patches: Patches,
    coverages: np.ndarray,
    prices: np.ndarray,
) -> None:
    for sbs, users in enumerate(audience.users):
        airtime_price, count = cell_price(knobs, ladder, audience, sbs), 0
        for user in users:
            count += user >= 0
        for user in users:
            if user >= 0:
                rate_bps = max(audience.viewers[user].full_bps, 1.0)
                price = prices[user] = airtime_price * count / (rate_bps * ladder.segment_s)
                choose_patch(knobs, ladder, audience, patches, user, coverages, price, rate_bps)
        first_deadline = np.inf
        for user in users:
            if user >= 0 and patches.bits[user]:
                first_deadline = min(first_deadline, audience.viewers[user].slots_left)
        for user in users:
            if user >= 0:
                _schedule(knobs, ladder, audience, patches, user, prices[user], first_deadline)


@stage
def _schedule(
    knobs: np.record,
    ladder: Ladder,
    audience: Audience,
    patches: Patches,
    user: int,
    price: float,
    first_deadline: float,
) -> None:
    """A short buffer comes first, then the patches in order of their deadlines, then panoramas."""
    viewer = audience.viewers[user]
    lead_slots = knobs.lead_s / ladder.slot_s + knobs.patch_margin * patches.needs_slots[user]
    is_due = patches.bits[user] and (viewer.patch_left_bits or viewer.slots_left <= lead_slots)
    if is_due and not is_short(knobs, ladder, viewer):
        behind_s = (viewer.slots_left - first_deadline) * ladder.slot_s
        viewer.priority = HIGH if not behind_s else MIDDLE if behind_s < _NEXT_IN_LINE_S else LOW
        viewer.form, viewer.level = patches.forms[user], patches.levels[user]
    else:
        viewer.priority = HIGH if is_short(knobs, ladder, viewer) else LOW
        viewer.form, viewer.level = PANORAMA, panorama_level(knobs, ladder, audience, user, price)


class StreamingGreedy(StreamingRule):
    """Prices each cell's airtime, sends patches just in time, and panoramas in between."""

    name = "greedy"
    decide = by_price

    class Hyperparameters(PricingSettings):
        lead_s: float = setting(
            0.25, "How long before it is due a patch begins, at least", "s", ge=0
        )
        patch_margin: float = setting(2.5, "And how many times its own airtime earlier", ge=0)
        miss_share: float = setting(0.13, "Of a viewport, outside a patch as wide", ge=0, le=1)
        margin_deg: float = setting(25.0, "Extra width at which that falls to 1/e", "°", gt=0)

        def unused(self, config: Any) -> Iterator[Unused]:
            yield from super().unused(config)
            patches = "lead_s patch_margin miss_share margin_deg"
            yield not config.patch_widths_deg, "without patches", patches

    def _new_memory(self) -> tuple[Any, ...]:
        config, settings = self.task.config, self.settings
        widths_deg = np.array(config.patch_widths_deg, float)
        missed = settings.miss_share * np.exp(
            -np.maximum(widths_deg - VIEWPORT_DEG, 0) / settings.margin_deg
        )
        coverages = (1 - missed) * np.minimum(widths_deg / VIEWPORT_DEG, 1)
        return Patches.allocate(config.num_users), coverages, np.zeros(config.num_users)
