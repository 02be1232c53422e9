"""A short list of sensible actions, for agents that keep a value for each."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from vr_envs.errors import InputError
from vr_envs.jit.decorators import BoundKernel, kernel


def subsets_of_strongest(num_places: int, largest: int) -> np.ndarray:
    """(entries, places): which places each entry serves, smaller subsets first."""
    places = range(num_places)
    subsets = (each for size in range(1, largest + 1) for each in combinations(places, size))
    return np.array([[place in subset for place in places] for subset in subsets])


class Catalogue:
    """A fixed number of entries, which the problem's `rule` turns into actions.

    The rule is a kernel of (its tables, entries, observations, actions out), which returns whether
    every entry was in range. `members[entry, place]` marks the places that an entry needs
    occupied, and has no columns where none does.
    """

    def __init__(
        self,
        members: np.ndarray,
        observation_size: int,
        action_size: int,
        rule: Callable[..., bool],
        rule_tables: Any,
    ) -> None:
        self.members = members
        self._observation_size = observation_size
        self._action_size = action_size
        self._rule = BoundKernel(rule, rule_tables)

    @classmethod
    def of_actions(cls, actions: Any, observation_size: int) -> "Catalogue":
        """Entries that are fixed native actions, whatever is observed."""
        table = np.array(actions, np.int64, order="C")
        members = np.zeros((len(table), 0), bool)
        return cls(members, observation_size, table.shape[1], _look_up, table)

    def __len__(self) -> int:
        return len(self.members)

    def actions(self, indices: Any, observations: Any) -> np.ndarray:
        """Entries (...) and observations (..., size) -> native actions (..., action size)."""
        indices = np.asarray(indices, np.int64, order="C")
        observations = np.asarray(observations, np.float32, order="C")
        if observations.shape != (*indices.shape, self._observation_size):
            return self.actions(*self._broadcast(indices, observations))
        actions = np.empty((indices.size, self._action_size), np.int64)
        if not self._rule.call(
            indices.ravel(), observations.reshape(-1, self._observation_size), actions
        ):
            raise InputError(f"catalogue entries run from 0 to {len(self) - 1}")
        return actions if indices.ndim == 1 else actions.reshape(*indices.shape, -1)

    def _broadcast(self, indices: np.ndarray, observations: np.ndarray) -> tuple[Any, Any]:
        if observations.shape[-1:] != (self._observation_size,):
            raise InputError(f"an SBS's observation has {self._observation_size} values")
        shape = np.broadcast_shapes(indices.shape, observations.shape[:-1])
        size = self._observation_size
        return np.broadcast_to(indices, shape), np.broadcast_to(observations, (*shape, size))


@kernel
def _look_up(
    table: np.ndarray, entries: np.ndarray, observations: np.ndarray, actions: np.ndarray
) -> bool:
    for row in range(len(entries)):
        if not 0 <= entries[row] < len(table):
            return False
        for part in range(table.shape[1]):
            actions[row, part] = table[entries[row], part]
    return True
