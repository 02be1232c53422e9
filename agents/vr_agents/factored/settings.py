"""The factored agent's hyperparameters."""

from collections.abc import Iterator
from typing import Any

from vr_agents.planning.settings import ChangeSettings
from vr_envs.settings import Unused, setting


class FactoredSettings(ChangeSettings):
    """How the estimates are learned, and how the SBSs use them."""

    learning: bool = setting(True, "False leaves the estimates at their priors, as a control")
    prior_slots: float = setting(
        100.0, "Experience that an observed mean SINR is worth", "slots", ge=1
    )
    memory_slots: float = setting(2000.0, "How long experience lasts", "slots", ge=1)
    prices: bool = setting(True, "False ignores the other SBSs' broadcasts, as a control")
    longest_wait_slots: int = setting(200, "Most time between two rounds of turns", "slots", ge=1)

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from super().unused(config)
        yield not self.learning, "without learning", "prior_slots memory_slots"
