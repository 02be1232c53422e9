"""VRCorrelation's other action forms: the catalogue, and scores."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.network.catalogue import subsets_of_strongest


def deal(places: np.ndarray, num_blocks: int) -> np.ndarray:
    """A block for each of `places`, then the spare ones in turn from the weakest up."""
    return np.sort(np.resize(places[::-1], num_blocks))


@lru_cache(maxsize=16)
def catalogue_table(
    num_places: int, down: int, up: int, action_size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The members, and actions by (entry, occupied places). Power levels stay at 0: full."""
    members = subsets_of_strongest(num_places, min(num_places, down, up))
    table = np.zeros((len(members), num_places + 1, action_size), np.int16)
    for entry, subset in enumerate(members):
        places = np.flatnonzero(subset)
        for occupied in range(num_places + 1):
            there = places[places < occupied] if places[0] < occupied else places
            table[entry, occupied, : down + up] = [*deal(there, down), *deal(there, up)]
    return members, table


@kernel
def catalogue_actions(
    table: np.ndarray, entries: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> bool:
    for row in range(len(entries)):
        if not 0 <= entries[row] < len(table):
            return False
        occupied = 0
        for place in range(table.shape[1] - 1):  # `present` opens every observation
            occupied += observations[row, place] > 0
        for part in range(table.shape[2]):
            actions[row, part] = table[entries[row], occupied, part]
    return True


class ScoreRule(NamedTuple):
    num_downlink_blocks: int
    num_uplink_blocks: int
    num_power_levels: int
    held: np.ndarray  # scratch, by candidate: blocks so far


@kernel
def decode_scores(
    rule: ScoreRule, scores: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> None:
    """Scores are a downlink and an uplink one for each candidate, then one for each block's power.

    The best candidate is served, and those with positive downlink scores while blocks last.
    """
    size, down, up = len(rule.held), rule.num_downlink_blocks, rule.num_uplink_blocks
    for row in range(len(scores)):
        _choose(scores[row], observations[row], min(down, up), rule.held)
        _share(scores[row, :size], rule.held, actions[row, :down])
        _share(scores[row, size : 2 * size], rule.held, actions[row, down : down + up])
        for block in range(actions.shape[1] - down - up):
            level = int((1 - scores[row, 2 * size + block]) / 2 * rule.num_power_levels)
            actions[row, down + up + block] = min(level, rule.num_power_levels - 1)


@stage
def _choose(scores: np.ndarray, present: np.ndarray, most: int, held: np.ndarray) -> None:
    for place in range(len(held)):
        better = 0
        for other in range(len(held)):
            ahead = scores[other] > scores[place] or (
                scores[other] == scores[place] and other < place
            )
            better += ahead and present[other] > 0
        wanted = better == 0 or (scores[place] > 0 and better < most)
        held[place] = wanted and present[place] > 0


@stage
def _share(scores: np.ndarray, held: np.ndarray, blocks: np.ndarray) -> None:
    """A block for each chosen candidate, and the rest in proportion to 1 + score (D'Hondt)."""
    dealt = 0
    for place in range(len(held)):
        if held[place]:
            held[place], blocks[dealt] = 1, place
            dealt += 1
    for block in range(dealt, len(blocks)):
        best, best_quotient = 0, -1.0
        for place in range(len(held)):
            quotient = (1 + scores[place]) / (held[place] + 1)
            if held[place] and quotient > best_quotient:
                best, best_quotient = place, quotient
        blocks[block] = best
        held[best] += held[best] > 0
