"""An SBS's cache: what fits, (1), and how a lasting cache is filled."""

from typing import Any

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import rolled, signed, unsigned
from vr_envs.jit.simd import where
from vr_envs.network.stages import fill
from vr_envs.physics.randomness import below
from vr_envs.problems.caching.arrays import NOT_CACHED, PANORAMA, VISIBLE, Constants, Scratch

_NO_RATE_BPS = float32(1e-30)


@stage
def item_bits(constants: Constants, entry: Any, num_users: Any) -> Any:
    """χ of (1): a visible item is stored once for each user. Takes arrays too."""
    visible_bits = num_users * constants.visible_item_bits
    return visible_bits * (entry == VISIBLE) + constants.panorama_item_bits * (entry == PANORAMA)


@stage
def size_items(constants: Constants, num_users: int, sizes_bits: np.ndarray) -> None:
    """Tabulate `item_bits` by entry, which is quicker to look up than to choose."""
    for entry in (NOT_CACHED, VISIBLE, PANORAMA):
        sizes_bits[entry] = item_bits(constants, entry, num_users)


@stage
def admit(sizes_bits: np.ndarray, entry: int, free_bits: int) -> tuple[int, int]:
    """The entry if it fits, or else NOT_CACHED; and the space that is left."""
    size_bits = sizes_bits[unsigned(entry)]
    left_bits = where(size_bits <= free_bits, free_bits - size_bits, free_bits)
    return where(left_bits < free_bits, entry, NOT_CACHED), left_bits


@stage
def admit_in_order(
    constants: Constants, sizes_bits: np.ndarray, choices: np.ndarray, cache: np.ndarray
) -> None:
    free_bits = constants.cache_bits
    for content in rolled(len(cache)):
        cache[content], free_bits = admit(sizes_bits, choices[content], free_bits)


@stage
def admit_at_random(
    constants: Constants, key: uint64, sbs: int, scratch: Scratch, cache: np.ndarray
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
        cache[content], free_bits = admit(scratch.sizes_bits[sbs], entry, free_bits)


@stage
def list_missing(cache: np.ndarray, loaded_bits: np.ndarray, scratch: Scratch) -> int:
    """List a network's entries that are not whole, and return how many they are.

    An entry that has changed starts from nothing, and one that has shrunk loses its surplus.
    """
    count = unsigned(0)
    for sbs in range(len(cache)):
        for content in rolled(cache.shape[1]):
            entry, missing = cache[sbs, content], scratch.fills[count]
            size_bits = scratch.sizes_bits[sbs, unsigned(entry)]
            same = entry == scratch.last_cache[sbs, content]
            kept_bits = where(same, min(loaded_bits[sbs, content], size_bits), 0)
            loaded_bits[sbs, content] = kept_bits
            missing.sbs, missing.content, missing.bits = sbs, content, size_bits - kept_bits
            count += unsigned(kept_bits < size_bits)
    return signed(count)


@stage
def has_arrived(constants: Constants, entry: int, loaded_bits: int, rank: int) -> bool:
    """Whether the SBS's `rank`-th user can use an entry: visible copies arrive strongest first."""
    copies_bits = item_bits(constants, VISIBLE, rank + 1)
    return loaded_bits >= where(entry == VISIBLE, copies_bits, constants.panorama_item_bits)


@stage
def plan_filling(constants: Constants, scratch: Scratch, num_fills: int) -> None:
    """Each feed spends up to `cache_fill_s` on what is missing, in the contents' order.

    Sets how long live traffic waits, and the bits that arrive at the slot's end.
    """
    fill(scratch.fill_waits_s, 0)
    fill(scratch.filled_bits, 0)
    for index in rolled(num_fills):
        missing = scratch.fills[index]
        feed = missing.sbs, scratch.uavs[missing.content]
        rate_bps, left_s = (
            scratch.feed_bps[feed],
            constants.cache_fill_s - scratch.fill_waits_s[feed],
        )
        sent_bits = min(missing.bits, int(max(left_s, ZERO) * rate_bps))
        scratch.fill_waits_s[feed] += float32(sent_bits) / max(rate_bps, _NO_RATE_BPS)
        scratch.filled_bits[missing.sbs] += sent_bits
        missing.bits = sent_bits
