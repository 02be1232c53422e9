"""VRStreaming's planner: prices from a fair sharing of the network, and powers set jointly."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_agents.planning.planner import Planner
from vr_agents.planning.streaming.coverage import Coverages
from vr_agents.planning.streaming.powers import FLOOR_BPS, Air, share_fairly
from vr_agents.planning.streaming.scheduling import Outlook, coordinate
from vr_agents.rules.streaming.base import StreamingRule
from vr_agents.rules.streaming.pricing import Patches, PricingSettings
from vr_envs.errors import InputError
from vr_envs.settings import Unused, setting, with_defaults
from vr_envs.simulator import Simulator
from vr_envs.task import Task


@with_defaults(
    price=0.98,
    price_slope=0.74,
    steadiness=0.46,
    panorama_worth=0.6,
    panorama_steadiness=0.056,
    panorama_slope=0.41,
    reserve_s=1.1,
)
class StreamingPlannerSettings(PricingSettings):
    """The prices' weights, and how much more than its price an urgent bit is worth."""

    sweeps: int = setting(3, "Passes over the SBSs' powers; 0 keeps them all full", ge=0, le=10)
    smoothing: float = setting(0.31, "Weight of the past in a user's fair share", ge=0, lt=1)
    own_slope: float = setting(
        0.51, "Log of the price's rise as a user's buffer drains", ge=0, le=50
    )
    miss_weight: float = setting(1.16, "Weight of the viewport that a patch may miss", ge=0, le=100)
    optimism: float = setting(
        0.69, "Share of coordination's gain that a patch counts on", ge=0, le=1
    )
    patch_margin: float = setting(0.62, "Airtime kept for a patch, over its need", ge=0, le=100)
    patch_urgency: float = setting(9.2, "A due patch's worth, over its price", gt=0, le=1e3)
    begun_urgency: float = setting(12.0, "The same once it has begun", gt=0, le=1e3)
    patience: float = setting(4.4, "Log of its fall with a segment's time to spare", ge=0, le=100)
    deadline_order: float = setting(1.25, "The same with that time to its deadline", ge=0, le=100)
    panorama_urgency: float = setting(
        0.26, "Log of a panorama's worth at an empty buffer", ge=0, le=50
    )

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from super().unused(config)
        yield not config.has_radio, "with throughput_traces", "sweeps smoothing optimism"
        yield not config.moving, "where nobody moves", "smoothing"
        patches = (
            "miss_weight optimism patch_margin patch_urgency begun_urgency patience deadline_order"
        )
        yield not config.patch_widths_deg, "without patches", patches


class StreamingPlanner(StreamingRule):
    """Sees every link's gain, never a coming draw or head motion, and coordinates the cells."""

    name = "planner"
    privileged = True
    decide = coordinate
    Hyperparameters = StreamingPlannerSettings

    _air: Air
    _outlook: Outlook
    _has_inspected: bool

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        Planner._check(task, settings)

    def inspect(self, network: Simulator) -> None:
        air, outlook, smoothing = self._air, self._outlook, self.settings.smoothing
        if not self._has_inspected:
            outlook.coverages.measure(network.problem.video)
        if air.link_snrs.size:
            air.link_snrs[:] = network.problem.state.link_snrs[0]
            shares_bps, sweeps = outlook.throughputs_bps, min(self.settings.sweeps, 1)
            before_bps = shares_bps + FLOOR_BPS
            share_fairly(air, network.candidates[0], sweeps, shares_bps, outlook.rates_bps)
            if self._has_inspected:
                shares_bps *= (before_bps / (shares_bps + FLOOR_BPS)) ** smoothing
        self._has_inspected = True

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        if not self._has_inspected:
            raise InputError("call the planner's inspect(simulator.fork(1, seed)) before act")
        return super()._act(observations, explore)

    def _new_memory(self) -> tuple[Any, ...]:
        config, widths = self.task.config, len(self.task.config.patch_widths_deg)
        self._has_inspected, self._air = False, Air.allocate(config)
        self._outlook = Outlook(
            throughputs_bps=np.zeros(config.num_users),
            rates_bps=np.zeros(config.num_users),
            prices=np.zeros(config.num_users),
            patches=Patches.allocate(config.num_users),
            coverages=Coverages.allocate(config.segment_slots, widths),
            trusted_coverages=np.zeros(widths),
        )
        return self._air, self._outlook
