"""Composing an action in UAVCaching: a subset of users, and the best cache for them."""

import numpy as np

from vr_agents.factored.cache_estimates import CacheEstimates
from vr_agents.factored.settings import FactoredSettings
from vr_agents.factored.team import FORBIDDEN, Team
from vr_agents.planning.caching.model import CacheModel
from vr_agents.planning.subsets import neighbours, places_of, subset_of
from vr_agents.protocol import Step
from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Constants
from vr_envs.task import Task


class CacheTeam(Team):
    watched = ("snr", "requests", "feed_snr")

    def __init__(self, task: Task, settings: FactoredSettings) -> None:
        super().__init__(task, settings)
        self.estimates = CacheEstimates(task, settings)
        self._model = CacheModel(task.config)

    def take_turns(self, observations: np.ndarray, users: np.ndarray, seed: int) -> None:
        super().take_turns(observations, users, seed)
        subsets = [subset_of(row) for row in self._claims]
        self.plan[:] = self._model.actions(self.task, subsets, observations)

    def record(self, step: Step) -> None:
        self.estimates.record(step)

    def settle(self) -> None:
        self.estimates.learn()

    @property
    def _claims(self) -> np.ndarray:
        return self.plan[:, : self.task.config.max_candidates]

    def _update(self, observations: np.ndarray, users: np.ndarray) -> None:
        task, tables = self.task, self._model.tables
        self.estimates.tabulate(observations, tables)
        tables.requests[:] = task.feature(observations, "requests")
        if task.config.cache_fill_s:
            constants, loads = Constants.of(task.config), self._claims.sum(axis=1, keepdims=True)
            visible = task.feature(observations, "cached_visible")
            panorama = task.feature(observations, "cached_360")
            tables.entries[:] = VISIBLE * (visible > 0) + PANORAMA * (panorama > 0)
            visible_bits = visible * loads * constants.visible_item_bits
            tables.loaded_bits[:] = visible_bits + panorama * constants.panorama_item_bits
            self._model.weigh_changes(self.settings, self.estimates.feed_snrs_db(observations))

    def _compose(self, sbs: int, prices: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        allowed, costs = subset_of(prices < FORBIDDEN), prices.tolist()

        def profit(subset: int) -> float:
            return self._model.value(sbs, subset) - sum(costs[each] for each in places_of(subset))

        self._model.forget(sbs)
        subset = subset_of(self._claims[sbs]) & allowed
        while (better := max([subset, *neighbours(subset, allowed)], key=profit)) != subset:
            subset = better
        self._claims[sbs], worths = 0, np.zeros(len(costs))
        for place in places_of(subset):
            without = [each for each in neighbours(subset, allowed) if not each >> place & 1]
            self._claims[sbs, place] = 1
            worths[place] = profit(subset) + costs[place] - max(map(profit, without))
        return self._claims[sbs] > 0, worths
