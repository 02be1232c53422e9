"""The best joint choice from the catalogue: the ceiling of the learners that use it."""

import numpy as np

from vr_agents.planning.climbing import SWEEPS, climb, contest_slots
from vr_agents.planning.settings import PlannerSettings
from vr_agents.planning.subsets import Places, Subsets, subset_of
from vr_agents.planning.trials import Trials
from vr_envs.simulator import Simulator
from vr_envs.task import Task


class CatalogueSearch:
    """Each SBS in turn tries all its entries, with the others giving way where they can."""

    def __init__(self, task: Task, settings: PlannerSettings, random: np.random.Generator) -> None:
        self._catalogue, self._effort = task.catalogue, settings.effort
        self._trials = Trials(task.config, random)
        self._entries = {subset_of(row): entry for entry, row in enumerate(task.catalogue.members)}
        self._subsets: Subsets = (1,) * task.num_sbs
        self._replans = 0

    def plan(self, network: Simulator, thorough: bool) -> None:
        self._places, observations = Places(network.candidates[0]), network.observe()[0]
        num_sbs = len(self._subsets)
        self._replans += 1
        self._trials.begin(network, contest_slots(self._effort, thorough))
        self._subsets = climb(
            self._subsets,
            [*range(num_sbs)] * SWEEPS if thorough else [self._replans % num_sbs],
            self._options,
            lambda subsets: self._complete(subsets, observations),
            self._trials,
        )

    def act(self, observations: np.ndarray) -> np.ndarray:
        return self._complete(self._subsets, observations)

    def _options(self, subsets: Subsets, sbs: int) -> list[Subsets]:
        # An empty place is a way of serving nobody, so the first of them stays on offer.
        occupied = self._places.occupied(sbs)
        useful = [each for each in self._entries if each <= occupied + 1 and each != subsets[sbs]]
        return [
            tuple(new or old for new, old in zip(changed, subsets, strict=True))
            for changed in (self._places.changed(subsets, sbs, each) for each in useful)
        ]

    def _complete(self, subsets: Subsets, observations: np.ndarray) -> np.ndarray:
        return self._catalogue.actions([self._entries[each] for each in subsets], observations)
