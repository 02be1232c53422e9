"""The planner: what can be reached by an agent that knows the deployment."""

from typing import Any

import numpy as np

from vr_agents.builtin.base import BuiltinAgent
from vr_agents.builtin.parts import find_part
from vr_agents.planning.catalogue_search import CatalogueSearch
from vr_agents.planning.settings import PlannerSettings
from vr_envs.errors import InputError
from vr_envs.simulator import Simulator
from vr_envs.task import Task

MAX_SBS = 64


class Planner(BuiltinAgent):
    """Sees the deployment, never the coming draws, and searches for the best joint action."""

    name = "planner"
    part = "search"
    privileged = True
    learns = False
    Hyperparameters = PlannerSettings

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        if task.num_sbs > MAX_SBS:
            raise InputError(f"the planner takes up to {MAX_SBS} SBSs, not {task.num_sbs}")

    def _build(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._search: Any = None

    def inspect(self, network: Simulator) -> None:
        """Search in full at a new period. Within one, improve the last plan a little."""
        config = self.task.config
        thorough = self._search is None or network.slots[0] % config.slots_per_period == 0
        if self._search is None:
            search = CatalogueSearch if self.settings.actions == "catalogue" else self._own_part()
            self._search = search(self.task, self.settings, self.random)
        if self.settings.lookahead_s:
            find_part(config, "traits").look_ahead(network, self.settings.lookahead_s)
        self._search.plan(network, thorough)

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        if self._search is None:
            raise InputError("call the planner's inspect(simulator.fork(1, seed)) before act")
        return self._search.act(observations).copy()
