"""What to download when bits have a price, in quality a bit, and how late a patch may begin."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from vr_agents.builtin.base import AgentSettings
from vr_agents.rules.streaming.viewers import Audience, Ladder
from vr_envs.jit.decorators import stage
from vr_envs.problems.streaming.player import PANORAMA
from vr_envs.settings import Unused, setting


class PricingSettings(AgentSettings):
    """The weights of the choices by price."""

    price: float = setting(1.3, "Quality that a user's fair share of bits costs", gt=0, le=100)
    price_slope: float = setting(0.6, "Log of its rise as a cell's buffers drain", ge=0, le=50)
    steadiness: float = setting(0.65, "Weight of the switching penalty on a patch", ge=0, le=10)
    panorama_worth: float = setting(0.8, "Weight of a panorama's utility", ge=0, le=10)
    panorama_steadiness: float = setting(0.15, "Cost of a change in that utility", ge=0, le=10)
    panorama_slope: float = setting(1.0, "Log of its price's rise as a buffer drains", ge=0, le=50)
    reserve_s: float = setting(0.7, "Below this buffer, panoramas come first", "s", ge=0)

    def unused(self, config: Any) -> Iterator[Unused]:
        yield not config.patch_widths_deg, "without patches", "steadiness panorama_worth"


class Patches(NamedTuple):
    """For each user, the patch that it is downloading or would begin."""

    forms: np.ndarray  # PANORAMA if there is none
    levels: np.ndarray
    bits: np.ndarray
    needs_slots: np.ndarray  # of all the airtime

    @classmethod
    def allocate(cls, num_users: int) -> Self:
        return cls._make(np.zeros(num_users, kind) for kind in (np.int64, np.int64, float, float))


@stage
def cell_price(knobs: np.record, ladder: Ladder, audience: Audience, sbs: int) -> float:
    """Panoramas get the airtime that patches leave, so their buffers tell the cell's load."""
    lack, count = 0.0, 0
    for user in audience.users[sbs]:
        if user >= 0:
            lack, count = lack + buffer_lack(ladder, audience.viewers[user]), count + 1
    return knobs.price * np.exp(knobs.price_slope * lack / max(count, 1))


@stage
def buffer_lack(ladder: Ladder, viewer: np.record) -> float:
    return 1 - viewer.buffer_s / ladder.buffer_s


@stage
def is_short(knobs: np.record, ladder: Ladder, viewer: np.record) -> bool:
    """Whether a panorama is wanted before all else."""
    return viewer.can_panorama and (viewer.buffer_s < knobs.reserve_s or viewer.next_level < 0)


@stage
def panorama_level(
    knobs: np.record, ladder: Ladder, audience: Audience, user: int, price: float
) -> int:
    """A patch hides most of a panorama, so only a part of its utility counts."""
    viewer, best, best_value = audience.viewers[user], 0, -np.inf
    worth = knobs.panorama_worth if len(ladder.patch_shares) else 1.0
    price *= np.exp(knobs.panorama_slope * buffer_lack(ladder, viewer))
    for level, utility in enumerate(ladder.utilities):
        change = abs(utility - ladder.utilities[viewer.last_level])
        cost = price * audience.panorama_bits[user, 0, level]
        value = worth * utility - knobs.panorama_steadiness * ladder.switch_penalty * change - cost
        if value > best_value:
            best, best_value = level, value
    return best


@stage
def choose_patch(
    knobs: np.record,
    ladder: Ladder,
    audience: Audience,
    patches: Patches,
    user: int,
    coverages: np.ndarray,
    price: float,
    rate_bps: float,
) -> None:
    """The patch whose quality, less switching and its bits' price, is highest and comes in time."""
    viewer, slot_bits = audience.viewers[user], max(rate_bps * ladder.slot_s, 1.0)
    form, level, bits = 1 if viewer.patch_left_bits else PANORAMA, 0, viewer.patch_left_bits
    if viewer.can_patch and not bits and viewer.next_level >= 0:
        base, switching = (
            ladder.utilities[viewer.next_level],
            knobs.steadiness * ladder.switch_penalty,
        )
        best_value = base - switching * abs(base - viewer.quality)
        for width, share in enumerate(ladder.patch_shares):
            for option in range(viewer.next_level + 1, len(ladder.utilities)):
                size_bits = share * audience.patch_bits[user, option]
                quality = base + coverages[width] * (ladder.utilities[option] - base)
                value = quality - switching * abs(quality - viewer.quality) - price * size_bits
                if value > best_value and size_bits <= slot_bits * viewer.slots_left:
                    form, level, bits, best_value = width + 1, option, size_bits, value
    patches.forms[user], patches.levels[user], patches.bits[user] = form, level, bits
    patches.needs_slots[user] = bits / slot_bits
