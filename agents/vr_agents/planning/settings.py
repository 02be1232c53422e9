"""The hyperparameters of the searches."""

import math
from collections.abc import Iterator
from typing import Any, Literal

from vr_agents.builtin.base import AgentSettings
from vr_agents.builtin.parts import find_part
from vr_envs.settings import Unused, setting


class ChangeSettings(AgentSettings):
    """How a handover or a new cache entry is weighed against staying as things are."""

    horizon_s: float = setting(
        10.0, "Gains that must wait this long count 1/e; 0 ignores the wait", "s", ge=0
    )
    hysteresis: float = setting(
        0.0, "Share taken off the gain of a handover or a new cache entry", ge=0, le=1
    )

    @property
    def discount_per_s(self) -> float:
        return 1 / self.horizon_s if self.horizon_s else 0.0

    def handover_weight(self, handover_s: float) -> float:
        return (1 - self.hysteresis) * math.exp(-handover_s * self.discount_per_s)

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from find_part(config, "traits").unused(config)


class PlannerSettings(ChangeSettings):
    """How hard the planner searches, and over what."""

    lookahead_s: float = setting(
        0.0, "Plan for the network expected this far ahead", "s", ge=0, le=1e4
    )
    effort: float = setting(1.0, "Scales the search, and about so its time", gt=0, le=1000)
    actions: Literal["all", "catalogue"] = setting("all", "The actions that it searches")
    power_control: bool = setting(True, "False keeps every block at full power")

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from super().unused(config)
        yield not config.moving, "where nothing moves", "lookahead_s"
        yield self.actions == "catalogue", "on the catalogue", "power_control horizon_s hysteresis"
