"""The simple rule that a learner has to beat."""

from typing import Any, ClassVar

import numpy as np

from vr_agents.builtin.base import AgentSettings
from vr_agents.loops.observing import own_users, power_ratio
from vr_agents.rules.base import Rule
from vr_agents.rules.serving import Serving, highest
from vr_envs.settings import setting

_UNREACHABLE_BITS_PER_HZ = 100.0


class GreedySettings(AgentSettings):
    """How many users an SBS takes on."""

    headroom: float = setting(1.5, "Downlink rate aimed at, over the least that is on time", gt=0)


class Greedy(Rule):
    """Share equally among the best users, as many as are expected to bring most frames on time.

    With n users, each needs an SINR of x = 2^(n × headroom × frame / (bandwidth × deadline)) - 1,
    and one whose mean SINR is s has it with a chance of about s / (s + x).
    """

    name = "greedy"
    part = "serving"
    Hyperparameters: ClassVar[Any] = GreedySettings

    def _build(self) -> None:
        super()._build()
        config = self.task.config
        self.serving: Serving = self._own_part()(self.task)
        frame_bits = self.settings.headroom * config.visible_bps / config.frame_rate_hz
        loads = np.arange(1, self.serving.most_users(config) + 1)
        bits_per_hz = loads * frame_bits / (self.serving.bandwidth_hz * config.link_limit_s)
        self._needed_sinrs = 2 ** np.minimum(bits_per_hz, _UNREACHABLE_BITS_PER_HZ)[:, None] - 1
        self._last_sinrs = b""

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._survey(observations)
        return self.serving.actions(self.best, observations)

    def _survey(self, observations: np.ndarray) -> None:
        """Find each SBS's own users and its best ones, unless no mean SINR has changed."""
        seen = self.task.feature(observations, "sinr").tobytes()
        if seen == self._last_sinrs:
            return
        self._last_sinrs = seen
        self.own = own_users(self.task, observations)
        self.sinrs = power_ratio(self.task, observations, "sinr") * self.own
        ranked = -np.sort(-self.sinrs)[:, None]
        on_time = np.tril(ranked / (ranked + self._needed_sinrs)).sum(axis=2)  # (SBSs, loads)
        self.loads = on_time.argmax(axis=1) + 1
        self.best = highest(self.sinrs, self.own, self.loads)
