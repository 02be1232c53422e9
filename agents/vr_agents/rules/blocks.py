"""How a rule serves its users in VRCorrelation."""

from typing import Any

import numpy as np

from vr_agents.loops.observing import reported_fading, user_numbers
from vr_agents.rules.serving import Serving


class BlockServing(Serving):
    """Equal shares of the blocks in both directions, at full power."""

    @staticmethod
    def most_users(config: Any) -> int:
        return min(config.num_downlink_blocks, config.num_uplink_blocks, config.max_candidates)

    @property
    def bandwidth_hz(self) -> float:
        return self._task.config.num_downlink_blocks * self._task.config.block_bandwidth_hz

    def actions(self, chosen: np.ndarray, observations: np.ndarray) -> np.ndarray:
        places = chosen.shape[1]
        self._scores[:, :places] = np.where(chosen, self._shares, -1)
        self._scores[:, places : 2 * places] = self._scores[:, :places]
        return self._scored.native_actions(self._scores, observations)

    def identities(self, observations: np.ndarray) -> np.ndarray:
        if "user" not in self._task.features:  # nobody changes place
            return super().identities(observations)
        return user_numbers(self._task, observations)

    def bits_per_hz(self, sinrs: np.ndarray, observations: np.ndarray) -> np.ndarray:
        if "reports" not in self._task.features:
            return super().bits_per_hz(sinrs, observations)
        fading = reported_fading(self._task, observations)
        return np.log2(1 + sinrs[..., None] * fading).mean(axis=2)
