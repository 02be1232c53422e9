"""The planner: what can be reached by an agent that knows the deployment."""

from typing import Any

import numpy as np

from vr_agents.planning.caching.search import CacheSearch
from vr_agents.planning.catalogue_search import CatalogueSearch
from vr_agents.planning.correlation.search import BlockSearch
from vr_agents.planning.forecast import look_ahead
from vr_agents.planning.settings import PlannerSettings
from vr_agents.protocol import Step
from vr_envs.errors import InputError
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.simulator import Simulator
from vr_envs.task import Task

MAX_SBS = 64


class Planner:
    """Sees the deployment, never the coming draws, and searches for the best joint action."""

    privileged = True
    learns = False
    action_forms = ("native",)
    Hyperparameters = PlannerSettings

    def __init__(self, task: Task, seed: int, **hyperparameters: Any) -> None:
        self.check(task, **hyperparameters)
        self.task = task
        self.settings = PlannerSettings.checked(hyperparameters, "hyperparameter")
        self.random = np.random.default_rng(seed)
        self.reset()

    @classmethod
    def check(cls, task: Task, **hyperparameters: Any) -> None:
        if task.num_sbs > MAX_SBS:
            raise InputError(f"the planner takes up to {MAX_SBS} SBSs, not {task.num_sbs}")
        PlannerSettings.checked(hyperparameters, "hyperparameter").check_used(task.config)

    def reset(self) -> None:
        self._search: Any = None

    def inspect(self, network: Simulator) -> None:
        """Search in full at a new period. Within one, improve the last plan a little."""
        config = self.task.config
        thorough = self._search is None or network.slots[0] % config.slots_per_period == 0
        if self._search is None:
            search: Any = CacheSearch if isinstance(config, CachingConfig) else BlockSearch
            if self.settings.actions == "catalogue":
                search = CatalogueSearch
            self._search = search(self.task, self.settings, self.random)
        if self.settings.lookahead_s:
            look_ahead(network, self.settings.lookahead_s)
        self._search.plan(network, thorough)

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        if self._search is None:
            raise InputError("call the planner's inspect(simulator.fork(1, seed)) before act")
        return self._search.act(observations).copy()

    def learn(self, step: Step) -> None:
        """All that it needs comes through `inspect`."""
