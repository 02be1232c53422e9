"""What a set of users is worth to an SBS in UAVCaching, with the best cache for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_agents.planning.settings import ChangeSettings
from vr_agents.planning.subsets import places_of
from vr_envs.jit.decorators import BoundKernel, kernel
from vr_envs.jit.intrinsics import count_bits, lowest_bit
from vr_envs.network.stages import fill
from vr_envs.problems.caching.arrays import (
    NOT_CACHED,
    PANORAMA,
    VISIBLE,
    Constants,
    Knapsack,
    Scratch,
)
from vr_envs.problems.caching.cache import item_bits
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.caching.feed import feed_rates_bps
from vr_envs.problems.caching.placement import solve_knapsack
from vr_envs.task import Task


class Tables(NamedTuple):
    """A row for each SBS. The caller fills these in."""

    cached: np.ndarray  # (places, load - 1, 2): the chance of being on time, visible or in 360°
    missed: np.ndarray  # (places, load - 1, UAVs): the same for a content that is not cached
    requests: np.ndarray  # (places, contents)
    entries: np.ndarray  # (contents,): the cache as it is
    loaded_bits: np.ndarray  # (contents,)
    discounts_per_bit: np.ndarray  # (UAVs,): an item with b bits to come is worth exp(-b × this)
    newcomer_weights: np.ndarray  # (): the worth of an item that is not in the cache now


class CacheModel:
    """Values subsets of places, written as bit masks. Call `forget` when the tables change."""

    def __init__(self, config: CachingConfig) -> None:
        num_sbs, places, contents = config.num_sbs, config.max_candidates, config.num_contents
        self.tables = Tables(
            np.zeros((num_sbs, places, places, 2), float32),
            np.zeros((num_sbs, places, places, config.num_uavs), float32),
            np.zeros((num_sbs, places, contents), float32),
            np.zeros((num_sbs, contents), np.uint8),
            np.zeros((num_sbs, contents), np.int64),
            np.zeros((num_sbs, config.num_uavs)),
            np.full(num_sbs, 0.0 if config.random_cache else 1.0),
        )
        self._config = config
        self._wanted = np.zeros(contents, np.uint8)
        sack = Scratch.allocate(config).knapsack
        self._value = BoundKernel(
            value_subset, self.tables, Constants.of(config), sack, self._wanted
        )
        self._known: list[dict[int, float]] = [{} for _ in range(num_sbs)]

    def weigh_changes(self, settings: ChangeSettings, feed_snrs_db: np.ndarray) -> None:
        """Discount what has yet to reach a lasting cache, over feeds (SBSs, UAVs) like these."""
        config = self._config
        rates_bps = feed_rates_bps(Constants.of(config), feed_snrs_db)
        fill_bps = rates_bps * config.cache_fill_s * config.frame_rate_hz
        self.tables.discounts_per_bit[:] = settings.discount_per_s / np.maximum(fill_bps, 1)
        self.tables.newcomer_weights[:] = 1 - settings.hysteresis

    def forget(self, sbs: int) -> None:
        self._known[sbs].clear()

    def value(self, sbs: int, subset: int) -> float:
        known = self._known[sbs]
        if subset not in known:
            known[subset] = self._value.call(sbs, uint64(subset))
        return known[subset]

    def actions(self, task: Task, subsets: Sequence[int], observations: np.ndarray) -> np.ndarray:
        """Claim the subsets, with their best caches or else the catalogue's formats."""
        places = task.config.max_candidates
        actions = task.catalogue.actions(np.zeros(len(subsets), int), observations)
        actions[:, :places] = 0
        for sbs, subset in enumerate(subsets):
            actions[sbs, places_of(subset)] = 1
            if task.config.action_mode == "cache":
                self._value.call(sbs, uint64(subset))
                actions[sbs, places:] = self._wanted
        return actions


@kernel
def value_subset(
    tables: Tables,
    constants: Constants,
    sack: Knapsack,
    wanted: np.ndarray,
    sbs: int,
    subset: uint64,
) -> float:
    load, total = count_bits(subset), 0.0
    fill(sack.values, 0)
    while subset:
        place = lowest_bit(subset)
        subset &= subset - uint64(1)
        for content in range(len(wanted)):
            chance = tables.requests[sbs, place, content]
            missed = tables.missed[sbs, place, load - 1, content // constants.contents_per_uav]
            total += chance * missed
            for entry in (VISIBLE, PANORAMA):
                gained = tables.cached[sbs, place, load - 1, entry - 1] - missed
                sack.values[entry, content] += chance * gained
    for content in range(len(wanted)):
        discount_per_bit = tables.discounts_per_bit[sbs, content // constants.contents_per_uav]
        for entry in (VISIBLE, PANORAMA):
            missing_bits = item_bits(constants, entry, load)
            if tables.entries[sbs, content] == entry:
                missing_bits = max(missing_bits - tables.loaded_bits[sbs, content], 0)
            else:
                sack.values[entry, content] *= tables.newcomer_weights[sbs]
            if discount_per_bit > 0:
                sack.values[entry, content] *= np.exp(-missing_bits * discount_per_bit)
    solve_knapsack(constants, load, sack, wanted)
    for content in range(len(wanted)):
        if wanted[content] != NOT_CACHED:
            total += sack.values[wanted[content], content]
    return total


@kernel
def best_cache_gains(
    constants: Constants,
    sack: Knapsack,
    wanted: np.ndarray,
    load: int,
    values: np.ndarray,
    gains: np.ndarray,
) -> None:
    """For each row of `values`, (visible or 360°, contents), the best total that fits a cache."""
    for row in range(len(values)):
        for content in range(len(wanted)):
            sack.values[VISIBLE, content] = values[row, 0, content]
            sack.values[PANORAMA, content] = values[row, 1, content]
        solve_knapsack(constants, load, sack, wanted)
        gains[row] = 0
        for content in range(len(wanted)):
            if wanted[content] != NOT_CACHED:
                gains[row] += sack.values[wanted[content], content]
