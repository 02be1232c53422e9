"""Theorem 2: the cache that brings most users on time, given the formats that will be sent."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import signed
from vr_envs.network.stages import fill
from vr_envs.physics.requests import add_requester
from vr_envs.problems.caching.arrays import (
    NOT_CACHED,
    PANORAMA,
    VISIBLE,
    Constants,
    Knapsack,
    Scratch,
    State,
)
from vr_envs.problems.caching.cache import item_bits

_LEAD = 0  # the row of Knapsack.values and .orders beside VISIBLE and PANORAMA
_WORTHLESS = 1e-9


@stage
def value_items(state: State, env: int, sbs: int, requests: np.ndarray, scratch: Scratch) -> None:
    """The users that each item is expected to bring on time. `requests` is by place, flat."""
    served, values = scratch.served, scratch.knapsack.values
    first, stop = signed(served.first[sbs]), signed(served.first[sbs + 1])
    num_contents, load_at = values.shape[1], stop - first - 1
    fill(values, 0)
    for content in range(num_contents):
        for index in range(first, stop):
            place = served.place[index]
            fed = state.fed_success[env, sbs, place, load_at, scratch.uavs[content]]
            uncached = float(fed[0])
            if scratch.sends_360[sbs, content]:
                uncached = _shared_success(fed, requests, content, index, first, stop, scratch)
            for entry in (VISIBLE, PANORAMA):
                gained = state.cached_success[env, sbs, place, load_at, entry - 1] - uncached
                values[entry, content] += requests[place * num_contents + content] * gained


@stage
def _shared_success(
    fed: np.ndarray,
    requests: np.ndarray,
    content: int,
    index: int,
    first: int,
    stop: int,
    scratch: Scratch,
) -> float:
    """A user's chance on a 360° feed, over how many of the others ask for the content too."""
    others, num_contents = scratch.knapsack.others, len(scratch.wanted)
    others[0], counted = 1.0, 0
    for other in range(first, stop):
        if other != index:
            chance = requests[scratch.served.place[other] * num_contents + content]
            add_requester(others, counted, chance)
            counted += 1
    success = 0.0
    for count in range(counted + 1):
        success += others[count] * fed[count + 1]
    return success


@stage
def solve_knapsack(
    constants: Constants, num_users: int, sack: Knapsack, wanted: np.ndarray
) -> None:
    """The exact multiple-choice knapsack, in time quadratic in the contents.

    Items have two sizes only. Order the contents by visible's lead over 360°: swapping two formats
    keeps the size, so some optimum has all its visible items before all its 360° ones. For each
    split of that order, the best items on either side are simply the most valuable.
    """
    fill(wanted, NOT_CACHED)
    if num_users == 0:
        return
    for content in range(len(wanted)):
        sack.values[_LEAD, content] = sack.values[VISIBLE, content] - sack.values[PANORAMA, content]
    for row in range(3):
        sort_descending(sack.values[row], sack.orders[row])
    for rank in range(len(wanted)):
        sack.ranks[sack.orders[_LEAD, rank]] = rank
    visible_bits = item_bits(constants, VISIBLE, num_users)
    best_value, best_split, best_visible, best_360 = 0.0, 0, 0, 0
    for split in range(len(wanted) + 1):
        visible_items = _sum_best(sack, VISIBLE, split)
        panorama_items = _sum_best(sack, PANORAMA, split)
        for num_visible in range(min(visible_items, constants.cache_bits // visible_bits) + 1):
            free_bits = constants.cache_bits - num_visible * visible_bits
            num_360 = min(panorama_items, free_bits // constants.panorama_item_bits)
            value = sack.best_sums[VISIBLE, num_visible] + sack.best_sums[PANORAMA, num_360]
            if value > best_value:
                best_value, best_split, best_visible, best_360 = value, split, num_visible, num_360
    for entry, count in ((VISIBLE, best_visible), (PANORAMA, best_360)):
        for content in sack.orders[entry]:
            if count > 0 and _eligible(sack, entry, best_split, content):
                wanted[content] = entry
                count -= 1


@stage
def _eligible(sack: Knapsack, entry: int, split: int, content: int) -> bool:
    on_its_side = (sack.ranks[content] < split) == (entry == VISIBLE)
    return on_its_side & (sack.values[entry, content] > _WORTHLESS)


@stage
def _sum_best(sack: Knapsack, entry: int, split: int) -> int:
    count = 0
    for content in sack.orders[entry]:
        sack.best_sums[entry, count + 1] = (
            sack.best_sums[entry, count] + sack.values[entry, content]
        )
        count += _eligible(sack, entry, split, content)
    return count


@stage
def sort_descending(values: np.ndarray, order: np.ndarray) -> None:
    """A stable argsort that needs no memory of its own."""
    for item in range(len(order)):
        position = item
        while position > 0 and values[order[position - 1]] < values[item]:
            order[position] = order[position - 1]
            position -= 1
        order[position] = item
