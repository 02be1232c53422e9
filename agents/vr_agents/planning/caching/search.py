"""The planner's search in UAVCaching: Theorem 2's tables propose, and the simulator decides."""

from collections.abc import Iterator

import numpy as np

from vr_agents.planning.caching.model import CacheModel
from vr_agents.planning.climbing import SWEEPS, climb, contest_slots
from vr_agents.planning.settings import PlannerSettings
from vr_agents.planning.subsets import Places, Subsets, neighbours
from vr_agents.planning.trials import Trials
from vr_envs.problems.caching.arrays import Constants, State
from vr_envs.problems.caching.success_tables import Quadrature, tabulate_success
from vr_envs.simulator import Simulator
from vr_envs.task import Task

_MOST_OPTIONS = 16
_TABLE_ERROR = 0.25  # users: the tables leave out uplink interference, which can be worth this
_LEAST_GAIN, _LEAST_GAIN_ON_TRIAL = 1e-3, 0.02


class CacheSearch:
    """Chooses each SBS's users. The best cache for them follows from a knapsack."""

    def __init__(self, task: Task, settings: PlannerSettings, random: np.random.Generator) -> None:
        self._task, self._settings = task, settings
        self._trials = Trials(task.config, random)
        self._model = CacheModel(task.config)
        self._subsets: Subsets = (0,) * task.num_sbs
        with_tables = State.allocate(task.config.model_copy(update={"action_mode": "format"}), 1)
        self._success = with_tables.cached_success, with_tables.fed_success
        self._quadrature = Quadrature.of(task.config)

    def plan(self, network: Simulator, thorough: bool) -> None:
        self._places = Places(network.candidates[0])
        self._observations = network.observe()[0]
        self._tabulate(network)
        everyone, effort = [*range(self._task.num_sbs)], self._settings.effort
        if thorough:
            self._climb_tables()
        count = max(2, round(_MOST_OPTIONS * min(effort, 1) ** 0.5)) if thorough else 1
        least_gain = -_TABLE_ERROR if thorough else _LEAST_GAIN_ON_TRIAL
        self._trials.begin(network, contest_slots(effort, thorough))
        self._subsets = climb(
            self._subsets,
            everyone * (SWEEPS if thorough else 1),
            lambda subsets, sbs: self._promising(subsets, sbs, least_gain)[:count],
            self._complete,
            self._trials,
        )
        self._actions = self._complete(self._subsets)

    def act(self, observations: np.ndarray) -> np.ndarray:
        return self._actions

    def _tabulate(self, network: Simulator) -> None:
        config, tables, (cached, fed) = self._task.config, self._model.tables, self._success
        state = network.problem.state._replace(cached_success=cached, fed_success=fed)
        constants = Constants.of(config)
        tabulate_success(network.problem.network, state, constants, self._quadrature, np.arange(1))
        tables.cached[:], tables.missed[:] = cached[0], fed[0, ..., :2].max(axis=-1)
        tables.requests[:] = network.problem.requests.probabilities[0, network.candidates[0]]
        if config.cache_fill_s:
            tables.entries[:], tables.loaded_bits[:] = state.cache[0], state.loaded_bits[0]
            self._model.weigh_changes(self._settings, state.feed_snrs_db[0])
        for sbs in range(config.num_sbs):
            self._model.forget(sbs)

    def _climb_tables(self) -> None:
        improved = True
        while improved:
            improved = False
            for sbs in range(self._task.num_sbs):
                if better := self._promising(self._subsets, sbs, _LEAST_GAIN):
                    self._subsets, improved = better[0], True

    def _promising(self, subsets: Subsets, sbs: int, least_gain: float) -> list[Subsets]:
        """The changes that gain at least this by the tables, best first."""
        value = self._model.value
        gains = {
            option: sum(
                value(cell, new) - value(cell, old)
                for cell, (old, new) in enumerate(zip(subsets, option, strict=True))
                if new != old
            )
            for option in self._changes(subsets, sbs)
        }
        promising = (each for each in gains if gains[each] >= least_gain)
        return sorted(promising, key=gains.__getitem__, reverse=True)

    def _changes(self, subsets: Subsets, sbs: int) -> Iterator[Subsets]:
        for subset in neighbours(subsets[sbs], self._places.occupied(sbs)):
            yield self._places.changed(subsets, sbs, subset)
        yield from self._places.handed_on(subsets, sbs)

    def _complete(self, subsets: Subsets) -> np.ndarray:
        return self._model.actions(self._task, subsets, self._observations)
