"""UAVCaching's other action forms: the catalogue, and scores."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import rolled, signed, unsigned
from vr_envs.jit.simd import reinterpret
from vr_envs.network.observation_layout import DB_PER_UNIT
from vr_envs.network.stages import fill
from vr_envs.problems.caching.arrays import NOT_CACHED, PANORAMA, VISIBLE, Constants
from vr_envs.problems.caching.cache import admit, item_bits, size_items
from vr_envs.problems.caching.delays import sooner_in_360
from vr_envs.problems.caching.feed import feed_bps
from vr_envs.problems.caching.observation import Offsets
from vr_envs.problems.caching.sorting import make_heap, pop_largest

_LAST = 2**32 - 1  # of equal priorities, the lower number comes first


class Rule(NamedTuple):
    members: np.ndarray  # the catalogue's (entries, places)
    num_places: int
    constants: Constants
    offsets: Offsets
    priorities: np.ndarray  # scratch, by content
    entries: np.ndarray  # scratch, by content
    queue: np.ndarray  # scratch: a heap of contents
    sizes_bits: np.ndarray  # scratch, by entry


@kernel
def catalogue_actions(
    rule: Rule, entries: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> bool:
    """Claim the subset. Cache what it asks for most, or send what Theorem 1 picks for one user."""
    constants, num_contents = rule.constants, len(rule.priorities)
    for row in range(len(entries)):
        if not 0 <= entries[row] < len(rule.members):
            return False
        seen, choices = observations[row], actions[row, rule.num_places :]
        fill(actions[row], 0)
        fill(rule.priorities, 0)
        num_users = 0
        for place in range(rule.members.shape[1]):
            if rule.members[entries[row], place] and seen[place] > 0:  # `present` comes first
                actions[row, place] = 1
                num_users += 1
                requests = seen[rule.offsets.requests + place * num_contents :]
                for content in range(num_contents):
                    rule.priorities[content] += requests[content]
        if constants.format_mode:
            for content in range(num_contents):
                snr_db = seen[rule.offsets.feed_snr + content] * float32(DB_PER_UNIT)
                choices[content] = sooner_in_360(constants, 1, feed_bps(constants, snr_db))
        else:
            smaller = item_bits(constants, VISIBLE, num_users) <= constants.panorama_item_bits
            fill(rule.entries, VISIBLE if smaller else PANORAMA)
            _cache_by_priority(rule, num_users, choices)
    return True


@kernel
def decode_scores(
    rule: Rule, scores: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> None:
    """A positive score claims a candidate, picks 360° for a content, or asks to cache it."""
    num_contents = len(rule.priorities)
    for row in range(len(scores)):
        choices, num_users = actions[row, rule.num_places :], 0
        for place in range(rule.num_places):
            actions[row, place] = scores[row, place] > 0 and observations[row, place] > 0
            num_users += actions[row, place]
        for content in range(num_contents):
            choices[content] = scores[row, rule.num_places + content] > 0
        if not rule.constants.format_mode:
            for content in range(num_contents):
                rule.entries[content] = PANORAMA if choices[content] else VISIBLE
                rule.priorities[content] = scores[row, rule.num_places + num_contents + content]
            _cache_by_priority(rule, num_users, choices)


@stage
def _cache_by_priority(rule: Rule, num_users: int, choices: np.ndarray) -> None:
    """Admit `rule.entries` from the highest positive priority down, while there is room."""
    size_items(rule.constants, num_users, rule.sizes_bits)
    fill(choices, NOT_CACHED)
    free_bits = rule.constants.cache_bits
    count = _queue_what_fits(rule, choices, free_bits)
    while count:
        content = _LAST - (pop_largest(rule.queue[:count]) & _LAST)
        choices[content], free_bits = admit(rule.sizes_bits, rule.entries[content], free_bits)
        refused = choices[content] == NOT_CACHED  # once at most for each of the two sizes
        count = _queue_what_fits(rule, choices, free_bits) if refused else count - 1


@stage
def _queue_what_fits(rule: Rule, choices: np.ndarray, free_bits: int) -> int:
    """A content's key is its priority's bits, which order as it does, and then its number."""
    count = 0
    for content in rolled(len(choices)):
        priority, size_bits = (
            rule.priorities[content],
            rule.sizes_bits[unsigned(rule.entries[content])],
        )
        rule.queue[unsigned(count)] = (
            signed(reinterpret(priority, np.int32)) << 32 | _LAST - content
        )
        fits = (size_bits > 0) & (size_bits <= free_bits)
        count += int((priority > 0) & fits & (choices[content] == NOT_CACHED))
    make_heap(rule.queue[:count])
    return count
