"""Gymnasium's `np_random` and `np_random_seed`, tied to the episodes that a view plays."""

from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from vr_envs.errors import InputError
from vr_envs.simulator import Simulator

_UNKNOWN = -1  # as in Gymnasium


class Seeded:
    """Episodes follow from seeds alone, so wrappers may draw from `np_random` and change none.

    But once a generator is assigned to it, each `reset` without a seed draws its seeds from that.
    """

    simulator: Simulator
    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    _is_assigned = False

    @property
    def np_random(self) -> Any:
        self._start_generator()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed, self._is_assigned = generator, _UNKNOWN, True

    @property
    def np_random_seed(self) -> Any:
        """The seed that replays the episodes since the last seeding, or -1 if no one seed does."""
        self._start_generator()
        return self._np_random_seed

    def _start_generator(self) -> None:
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()

    def _seeds_for(self, seed: Any) -> Any:
        """`reset`'s seed as one for each network, or None to go on to their next episodes."""
        num_envs = self.simulator.num_envs
        if seed is None:
            if self._is_assigned:
                return self.np_random.integers(2**63, size=num_envs).tolist()
            if self.simulator.problem.network.keys.item(0):  # it has played an episode
                return None
            seed = self.np_random_seed
        elif np.ndim(seed) == 1:
            return self._from_list(list(seed), num_envs)
        else:
            self._np_random, self._np_random_seed = seeding.np_random(_checked(seed))
        self._is_assigned = False
        return [int(seed) + env for env in range(num_envs)]  # as in Gymnasium and SB3

    def _from_list(self, seeds: list[Any], num_envs: int) -> Any:
        if len(seeds) != num_envs:
            raise InputError(f"{num_envs} seeds are needed, one a network, not {len(seeds)}")
        if not (given := [_checked(each) for each in seeds if each is not None]):
            return self._seeds_for(None)
        self._np_random, self._np_random_seed = np.random.default_rng(given[0]), _UNKNOWN
        self._is_assigned = False
        return seeds


def _checked(seed: Any) -> int:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError("a seed should be a whole number, 0 or more")
    return int(seed)
