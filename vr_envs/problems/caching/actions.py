"""UAVCaching's other action forms: the catalogue, and scores."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.network.observation_layout import DB_PER_UNIT
from vr_envs.network.stages import fill
from vr_envs.problems.caching.arrays import NOT_CACHED, PANORAMA, VISIBLE, Constants
from vr_envs.problems.caching.cache import admit, item_bits
from vr_envs.problems.caching.delays import sooner_in_360
from vr_envs.problems.caching.feed import feed_bps
from vr_envs.problems.caching.observation import Offsets


class Rule(NamedTuple):
    members: np.ndarray  # the catalogue's (entries, places)
    num_places: int
    constants: Constants
    offsets: Offsets
    priorities: np.ndarray  # scratch, by content
    entries: np.ndarray  # scratch, by content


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
    constants, free_bits = rule.constants, rule.constants.cache_bits
    smallest_bits = min(item_bits(constants, VISIBLE, num_users), constants.panorama_item_bits)
    fill(choices, NOT_CACHED)
    while free_bits >= smallest_bits:
        best, highest = 0, float32(0)
        for content in range(len(choices)):
            if rule.priorities[content] > highest:
                best, highest = content, rule.priorities[content]
        if highest == 0:
            return
        rule.priorities[best] = 0
        choices[best], free_bits = admit(constants, rule.entries[best], num_users, free_bits)
