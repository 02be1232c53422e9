"""How a rule serves its users in UAVCaching."""

from typing import Any

import numpy as np

from vr_agents.rules.serving import Serving
from vr_envs.problems.caching.observation import REQUESTS_PER_UNIT


class CacheServing(Serving):
    """A cache of the users' favourite contents, in the format that takes less room."""

    @staticmethod
    def most_users(config: Any) -> int:
        return config.max_candidates

    @property
    def bandwidth_hz(self) -> float:
        return self._task.config.downlink_bandwidth_hz

    def actions(self, chosen: np.ndarray, observations: np.ndarray) -> np.ndarray:
        places = chosen.shape[1]
        if self._task.config.action_mode == "format":
            actions = self._task.catalogue.actions(np.zeros(len(chosen), int), observations)
            actions[:, :places] = chosen
            return actions
        demand = (chosen[:, None] @ self._task.feature(observations, "requests"))[:, 0]
        return self.caching(chosen, observations, demand / (places + 1))

    def caching(
        self, chosen: np.ndarray, observations: np.ndarray, priorities: np.ndarray
    ) -> np.ndarray:
        """Serve the `chosen` places, and cache by `priorities`, from 0 to 1 for each content."""
        config, places = self._task.config, chosen.shape[1]
        smaller_in_360 = chosen.sum(axis=1) * config.visible_bps > config.panorama_bps
        self._scores[:, :places] = np.where(chosen, self._shares, -1)
        self._scores[:, places : -config.num_contents] = smaller_in_360[:, None]
        self._scores[:, -config.num_contents :] = priorities
        return self._scored.native_actions(self._scores, observations)

    def last_requests(self, observations: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """(SBSs, contents): how many served users asked for each in the last slot."""
        task = self._task
        if "requested" in task.features:
            return task.feature(observations, "requested") * REQUESTS_PER_UNIT
        # Slots are independent here, so a draw from the observed chances is as good as the last.
        cumulative = task.feature(observations, "requests").cumsum(axis=2)
        passed = cumulative > random.random((*cumulative.shape[:2], 1))
        served = task.feature(observations, "served")
        return (served[:, None] @ np.diff(passed, prepend=False))[:, 0]
