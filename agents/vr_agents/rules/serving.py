"""From a choice of users to a whole action, on either problem."""

import numpy as np

from vr_envs.problems.caching.config import CachingConfig
from vr_envs.simulator import Simulator
from vr_envs.task import Task


def highest(metric: np.ndarray, eligible: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark each SBS's `counts` eligible places with the highest metric. Ties go to the stronger."""
    order = np.where(eligible, -metric, np.inf).argsort(kind="stable")
    return eligible & (order.argsort() < counts[:, None])


class Serving:
    """Equal shares of the blocks at full power, or a cache of the users' favourite contents."""

    def __init__(self, task: Task) -> None:
        config = task.config
        self._task = task
        self._scored = Simulator(config.model_copy(update={"action_form": "scores"})).task
        self._scores = np.ones((task.num_sbs, *self._scored.action_space.shape), np.float32)
        self._caching = isinstance(config, CachingConfig)
        self._shares = np.linspace(0.9, 1, config.max_candidates)  # spare blocks go to the weakest
        if self._caching:
            self.most_users, self.bandwidth_hz = config.max_candidates, config.downlink_bandwidth_hz
        else:
            self.most_users = min(config.num_downlink_blocks, config.num_uplink_blocks)
            self.bandwidth_hz = config.num_downlink_blocks * config.block_bandwidth_hz

    def actions(
        self, chosen: np.ndarray, observations: np.ndarray, priorities: np.ndarray | None = None
    ) -> np.ndarray:
        """Serve the `chosen` places. `priorities`, from 0 to 1 by content, replace popularity."""
        config, places = self._task.config, chosen.shape[1]
        self._scores[:, :places] = np.where(chosen, self._shares, -1)
        if not self._caching:
            self._scores[:, places : 2 * places] = self._scores[:, :places]
        elif config.action_mode == "format":
            actions = self._task.catalogue.actions(np.zeros(len(chosen), int), observations)
            actions[:, :places] = chosen
            return actions
        else:
            if priorities is None:
                priorities = self.demand(chosen, observations) / (places + 1)
            smaller_in_360 = chosen.sum(axis=1) * config.visible_bps > config.panorama_bps
            self._scores[:, places : -config.num_contents] = smaller_in_360[:, None]
            self._scores[:, -config.num_contents :] = priorities
        return self._scored.native_actions(self._scores, observations)

    def demand(self, chosen: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """How many of each SBS's chosen users are expected to ask for each content."""
        return (chosen[:, None] @ self._task.feature(observations, "requests"))[:, 0]
