"""An SBS's cache: what fits, (1), and how a lasting cache is filled."""

from typing import Any

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.network.stages import fill
from vr_envs.physics.randomness import below
from vr_envs.problems.caching.arrays import NOT_CACHED, PANORAMA, VISIBLE, Constants, Scratch


@stage
def item_bits(constants: Constants, entry: Any, num_users: Any) -> Any:
    """χ of (1): a visible item is stored once for each user. Takes arrays too."""
    visible_bits = num_users * constants.visible_item_bits
    return visible_bits * (entry == VISIBLE) + constants.panorama_item_bits * (entry == PANORAMA)


@stage
def admit(constants: Constants, entry: int, num_users: int, free_bits: int) -> tuple[int, int]:
    """The entry if it fits, or else NOT_CACHED; and the space that is left."""
    size_bits = item_bits(constants, entry, num_users)
    fits = (size_bits > 0) & (size_bits <= free_bits)
    return (entry if fits else NOT_CACHED), (free_bits - size_bits if fits else free_bits)


@stage
def admit_in_order(
    constants: Constants, choices: np.ndarray, num_users: int, wanted: np.ndarray
) -> None:
    free_bits = constants.cache_bits
    smallest_bits = min(item_bits(constants, VISIBLE, num_users), constants.panorama_item_bits)
    fill(wanted, NOT_CACHED)
    for content in range(len(wanted)):
        if free_bits < smallest_bits:
            break
        wanted[content], free_bits = admit(constants, choices[content], num_users, free_bits)


@stage
def admit_at_random(
    constants: Constants, key: uint64, sbs: int, num_users: int, scratch: Scratch
) -> None:
    """Contents in a random order, each in a random format."""
    order, first_draw = scratch.shuffled, 2 * sbs * len(scratch.shuffled)
    for content in range(len(order)):
        swap = below(content + 1, key, first_draw + 2 * content)
        order[content] = order[swap]
        order[swap] = content
    free_bits = constants.cache_bits
    for content in order:
        entry = VISIBLE + below(2, key, first_draw + 2 * content + 1)
        scratch.wanted[content], free_bits = admit(constants, entry, num_users, free_bits)


@stage
def drop_unwanted(
    constants: Constants,
    wanted: np.ndarray,
    num_users: int,
    cache: np.ndarray,
    loaded_bits: np.ndarray,
) -> None:
    """An entry that changes starts from nothing, and one that shrinks loses its surplus."""
    for content in range(len(loaded_bits)):
        size_bits = item_bits(constants, wanted[content], num_users)
        kept_bits = min(loaded_bits[content], size_bits)
        loaded_bits[content] = kept_bits if wanted[content] == cache[content] else 0


@stage
def has_arrived(constants: Constants, entry: int, loaded_bits: int, rank: int) -> bool:
    """Whether the SBS's `rank`-th user can use an entry: visible copies arrive strongest first."""
    return loaded_bits >= item_bits(constants, entry, rank + 1)


@stage
def plan_filling(
    constants: Constants,
    cache: np.ndarray,
    loaded_bits: np.ndarray,
    scratch: Scratch,
    sbs: int,
    num_users: int,
) -> float32:
    """Each feed spends up to `cache_fill_s` on what is missing, in the contents' order.

    Sets how long live traffic waits and the bits that arrive at the slot's end, and returns those.
    """
    total_bits = 0
    for uav in range(scratch.feed_bps.shape[1]):
        scratch.fill_waits_s[sbs, uav] = 0
    for content in range(len(cache)):
        missing_bits = item_bits(constants, cache[content], num_users) - loaded_bits[content]
        sent_bits = 0
        if missing_bits > 0:
            uav = scratch.uavs[content]
            rate_bps, left_s = (
                scratch.feed_bps[sbs, uav],
                constants.cache_fill_s - scratch.fill_waits_s[sbs, uav],
            )
            sent_bits = min(missing_bits, int(max(left_s, float32(0)) * rate_bps))
            scratch.fill_waits_s[sbs, uav] += (
                float32(sent_bits) / rate_bps if sent_bits else float32(0)
            )
        scratch.arriving_bits[sbs, content] = sent_bits
        total_bits += sent_bits
    return float32(total_bits)
