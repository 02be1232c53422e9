"""The planner's slot: what each user would fetch, what its bits are worth, who is served."""

from typing import NamedTuple

import numpy as np

from vr_agents.planning.streaming.coverage import Coverages, situation
from vr_agents.planning.streaming.powers import SILENT, Air, choose_powers, fill_slot
from vr_agents.rules.streaming.pricing import (
    Patches,
    buffer_lack,
    cell_price,
    choose_patch,
    is_short,
    panorama_level,
)
from vr_agents.rules.streaming.viewers import HIGH, LOW, PAUSED, Audience, Ladder
from vr_envs.jit.decorators import kernel, stage
from vr_envs.network.stages import fill
from vr_envs.problems.streaming.player import PANORAMA
from vr_envs.problems.streaming.sharing import PRIORITY_WEIGHTS

_HIGH_OVER_LOW = PRIORITY_WEIGHTS[HIGH] / PRIORITY_WEIGHTS[LOW]
_LEAST_FAIR_SHARE = 0.1  # of the lowest level's rate, so that every price is finite


class Outlook(NamedTuple):
    """What the planner expects for each user."""

    throughputs_bps: np.ndarray  # under a fair sharing of the whole network
    rates_bps: np.ndarray  # while it is served there
    prices: np.ndarray  # of a bit, in this slot
    patches: Patches
    coverages: Coverages
    trusted_coverages: np.ndarray  # scratch, by width


@kernel
def coordinate(
    knobs: np.record, ladder: Ladder, audience: Audience, air: Air, outlook: Outlook
) -> None:
    fill(air.worths, 0)
    for sbs, users in enumerate(audience.users):
        if not air.link_snrs.size:
            _share_equally(audience, outlook, sbs)
        price = cell_price(knobs, ladder, audience, sbs)
        for user in users:
            if user >= 0:
                _plan_patch(knobs, ladder, audience, outlook, user, price)
        for place, user in enumerate(users):
            if user >= 0:
                worth, bits = _pick_download(knobs, ladder, audience, outlook, sbs, user)
                air.worths[sbs, place], air.bits[sbs, place] = worth if bits else 0, bits
                air.rates_bps[sbs, place] = audience.viewers[user].full_bps
    if air.link_snrs.size:
        choose_powers(air, int(knobs.sweeps))
    for sbs in range(len(audience.users)):
        fill_slot(air, sbs)
        _set_priorities(audience, air, sbs)
        audience.powers[sbs] = air.levels[sbs] if air.levels[sbs] != SILENT else 0


@stage
def _share_equally(audience: Audience, outlook: Outlook, sbs: int) -> None:
    """With recorded throughput, cells do not affect each other."""
    count = 0
    for user in audience.users[sbs]:
        count += user >= 0
    for user in audience.users[sbs]:
        if user >= 0:
            outlook.rates_bps[user] = audience.viewers[user].full_bps
            outlook.throughputs_bps[user] = outlook.rates_bps[user] / count


@stage
def _plan_patch(
    knobs: np.record, ladder: Ladder, audience: Audience, outlook: Outlook, user: int, price: float
) -> None:
    viewer, coverages = audience.viewers[user], outlook.coverages
    fair_bps = max(outlook.throughputs_bps[user], _LEAST_FAIR_SHARE * ladder.level_bps[0])
    price *= np.exp(knobs.own_slope * buffer_lack(ladder, viewer)) / (fair_bps * ladder.segment_s)
    usual_lead = coverages.segment_slots // 3 + 1  # a patch seldom begins earlier
    speed, lead = situation(coverages, viewer.head_dps, min(viewer.slots_left, usual_lead))
    for width, mean in enumerate(coverages.means[speed, lead]):
        outlook.trusted_coverages[width] = 1 - knobs.miss_weight * (1 - mean)
    rate_bps = viewer.full_bps + knobs.optimism * (outlook.rates_bps[user] - viewer.full_bps)
    choose_patch(
        knobs, ladder, audience, outlook.patches, user, outlook.trusted_coverages, price, rate_bps
    )
    outlook.prices[user] = price


@stage
def _pick_download(
    knobs: np.record, ladder: Ladder, audience: Audience, outlook: Outlook, sbs: int, user: int
) -> tuple[float, float]:
    """Of a user's panorama and patch, the one whose bits are worth more: their worth and number."""
    viewer, price, patches = audience.viewers[user], outlook.prices[user], outlook.patches
    worth = (
        price * np.exp(knobs.panorama_urgency * buffer_lack(ladder, viewer)) * viewer.can_panorama
    )
    if is_short(knobs, ladder, viewer):
        stall_worth = ladder.stall_penalty / (viewer.buffer_s + ladder.segment_s)
        worth = max(worth, stall_worth / ladder.level_bps[0])
    if patches.bits[user]:
        waiting = max(_spare_slots(knobs, audience, patches, sbs, user) - 1, 0.0)
        slack = knobs.patience * waiting + knobs.deadline_order * viewer.slots_left
        urgency = knobs.begun_urgency if viewer.patch_left_bits else knobs.patch_urgency
        patch_worth = price * urgency * np.exp(-slack * ladder.slot_s / ladder.segment_s)
        if patch_worth > worth:
            viewer.form, viewer.level = patches.forms[user], patches.levels[user]
            return patch_worth, patches.bits[user]
    viewer.form, viewer.level = PANORAMA, panorama_level(knobs, ladder, audience, user, price)
    return worth, viewer.panorama_left_bits or audience.panorama_bits[user, 0, viewer.level]


@stage
def _spare_slots(
    knobs: np.record, audience: Audience, patches: Patches, sbs: int, user: int
) -> float:
    """How long a patch can wait, if the cell sends those with the earliest deadline first."""
    viewers, spare = audience.viewers, np.inf
    for later in audience.users[sbs]:
        if (
            later >= 0
            and patches.bits[later]
            and viewers[later].slots_left >= viewers[user].slots_left
        ):
            needed = 0.0
            for other in audience.users[sbs]:
                if other >= 0 and viewers[other].slots_left <= viewers[later].slots_left:
                    needed += patches.needs_slots[other]
            spare = min(spare, viewers[later].slots_left - knobs.patch_margin * needed)
    return spare


@stage
def _set_priorities(audience: Audience, air: Air, sbs: int) -> None:
    """High for those that are to finish. The one that takes the rest must not keep them from it."""
    airtimes, longest = air.airtimes[sbs], 0.0
    for place, user in enumerate(audience.users[sbs]):
        if user >= 0:
            sent_bits = airtimes[place] * air.rates_bps[sbs, place] * air.slot_s
            finishes = sent_bits > air.bits[sbs, place] * (1 - 1e-6)
            audience.viewers[user].priority = HIGH if finishes else LOW
            longest = max(longest, airtimes[place] * finishes)
    for place, user in enumerate(audience.users[sbs]):
        viewer = audience.viewers[user]
        if user >= 0 and viewer.priority == LOW and _HIGH_OVER_LOW * airtimes[place] <= longest:
            viewer.priority = PAUSED
