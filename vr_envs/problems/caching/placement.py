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
from vr_envs.problems.caching.sorting import sort_descending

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
    others, num_contents = scratch.knapsack.others, len(scratch.uavs)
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
    """The exact multiple-choice knapsack.

    Items have two sizes only. Order the contents by visible's lead over 360°: swapping two formats
    keeps the size, so some optimum has all its visible items before all its 360° ones. For each
    split of that order, the best items on either side are simply the most valuable.
    """
    fill(wanted, NOT_CACHED)
    if num_users == 0:
        return
    _order_contents(sack)
    split, num_visible, num_360 = _best_split(constants, num_users, sack)
    count = 0
    for content in sack.orders[_LEAD, :split]:
        if _rank_visible(sack, content, count, num_visible) < num_visible:
            count = min(count + 1, num_visible)
    for content in sack.orders[VISIBLE, :count]:
        wanted[content] = VISIBLE
    for content in sack.orders[PANORAMA]:
        if num_360 > 0 and _may_be_360(sack, split, content):
            wanted[content] = PANORAMA
            num_360 -= 1


@stage
def _order_contents(sack: Knapsack) -> None:
    values, orders = sack.values, sack.orders
    for content in range(len(sack.ranks)):
        values[_LEAD, content] = values[VISIBLE, content] - values[PANORAMA, content]
        orders[_LEAD, content] = orders[PANORAMA, content] = content
    for row in (_LEAD, PANORAMA):
        sort_descending(values[row], orders[row], sack.ranks)
    for rank in range(len(sack.ranks)):
        sack.ranks[orders[_LEAD, rank]] = rank


@stage
def _best_split(constants: Constants, num_users: int, sack: Knapsack) -> tuple[int, int, int]:
    """The first of the best splits, and its numbers of visible and 360° items.

    A later split has fewer 360° items on offer. So it can win only with the visible item that it
    adds, and only the caches which hold that item are tried.
    """
    visible_bits, sums = item_bits(constants, VISIBLE, num_users), sack.best_sums
    most_visible = constants.cache_bits // visible_bits
    most_360 = constants.cache_bits // constants.panorama_item_bits
    best, count = (0, 0, _sum_best_360(sack, 0, most_360)), 0
    best_value = sums[PANORAMA, best[2]]
    for split in range(1, len(sack.ranks) + 1):
        position = _rank_visible(sack, sack.orders[_LEAD, split - 1], count, most_visible)
        if position == most_visible:
            continue
        count = min(count + 1, most_visible)
        on_offer = _sum_best_360(sack, split, most_360)
        for num_visible in range(position + 1, count + 1):
            added = sack.values[VISIBLE, sack.orders[VISIBLE, num_visible - 1]]
            sums[VISIBLE, num_visible] = sums[VISIBLE, num_visible - 1] + added
            free_bits = constants.cache_bits - num_visible * visible_bits
            num_360 = min(on_offer, free_bits // constants.panorama_item_bits)
            value = sums[VISIBLE, num_visible] + sums[PANORAMA, num_360]
            if value > best_value:
                best_value, best = value, (split, num_visible, num_360)
    return best


@stage
def _rank_visible(sack: Knapsack, content: int, count: int, most: int) -> int:
    """Insert a content among the `count` best visible items, of which at most `most` are kept.

    Returns its position, or `most` if it is not kept. Of equals, the lower number comes first.
    """
    values, best, position = sack.values[VISIBLE], sack.orders[VISIBLE], count
    if not values[content] > _WORTHLESS:
        return most
    while position > 0:
        other = best[position - 1]
        if (values[other], content) > (values[content], other):
            break
        if position < most:
            best[position] = other
        position -= 1
    if position < most:
        best[position] = content
    return position


@stage
def _may_be_360(sack: Knapsack, split: int, content: int) -> bool:
    return (sack.ranks[content] >= split) & (sack.values[PANORAMA, content] > _WORTHLESS)


@stage
def _sum_best_360(sack: Knapsack, split: int, most: int) -> int:
    sums, count = sack.best_sums[PANORAMA], 0
    for content in sack.orders[PANORAMA]:
        if count == most or not sack.values[PANORAMA, content] > _WORTHLESS:
            break
        sums[count + 1] = sums[count] + sack.values[PANORAMA, content]
        count += _may_be_360(sack, split, content)
    return count
