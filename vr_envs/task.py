"""What an agent may know of a problem before it acts, and how its actions become native ones."""

from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from gymnasium import spaces

from vr_envs.errors import InputError, unknown_name
from vr_envs.jit.decorators import BoundKernel
from vr_envs.network.actions import READABLE_TYPES
from vr_envs.network.catalogue import Catalogue
from vr_envs.network.observation_layout import BOUND
from vr_envs.problems.base import Problem


class Task:
    """One SBS's spaces, the catalogue and the names of things. It holds no deployment."""

    def __init__(self, empty_problem: Problem) -> None:
        self._problem = empty_problem
        self.config = empty_problem.config
        self.num_sbs: int = self.config.num_sbs
        self.features = empty_problem.features
        self.info_names = empty_problem.info_names
        self.scoring = empty_problem.scoring()
        self.delay_parts = self.scoring.delays.parts if self.scoring.delays else ()
        self.observation_space = spaces.Box(-BOUND, BOUND, (empty_problem.observation_size,))
        self.native_action_space = spaces.MultiDiscrete(empty_problem.choices())
        self.action_space: Any = self.native_action_space
        if self.config.action_form == "catalogue":
            self.action_space = spaces.Discrete(len(self.catalogue))
        elif self.config.action_form == "scores":
            self.action_space = spaces.Box(-1.0, 1.0, (self._score_decoder[0],))

    @cached_property
    def catalogue(self) -> Catalogue:
        return self._problem.catalogue()

    @cached_property
    def state_space(self) -> spaces.Box:
        size = sum(prod(part.shape[1:]) for part in self._problem.critic_parts())
        return spaces.Box(-BOUND, BOUND, (size,))

    @cached_property
    def _score_decoder(self) -> tuple[int, BoundKernel]:
        return self._problem.score_decoder()

    def feature(self, observations: np.ndarray, name: str) -> np.ndarray:
        """One named feature of observations (..., size), in its own shape."""
        if name not in self.features:
            raise unknown_name("feature", name, self.features)
        feature = self.features[name]
        return observations[..., feature.slice].reshape(observations.shape[:-1] + feature.shape)

    def action_masks(self, observations: np.ndarray) -> np.ndarray:
        """For each value of each part of an action, whether it is of any use. All are legal."""
        present = self.feature(observations, "present") > 0
        if self.config.action_form == "scores":
            raise InputError("action_form='scores' has no action masks")
        if self.config.action_form == "native":
            return self._problem.useful_choices(present)
        members = self.catalogue.members
        present[..., 0] = True  # an SBS with nobody in reach must still choose something
        return ~(members & ~present[..., None, : members.shape[1]]).any(axis=-1)

    def is_legal(self, action: np.ndarray) -> bool:
        """Whether one SBS's action, of the right shape, is in its space; dtypes may differ."""
        if self.config.action_form == "scores":
            return _are_scores(action)
        return self.action_space.contains(_whole_numbers(action))

    def native_actions(self, actions: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """Actions of this task's form as contiguous native ones, their range unchecked."""
        form = self.config.action_form
        if form == "scores":
            return self._decode(actions, observations)
        if actions.dtype not in READABLE_TYPES:
            actions = _whole_numbers(actions)
        if form == "catalogue":
            return self.catalogue.actions(actions, observations)
        return np.ascontiguousarray(actions)

    def _decode(self, scores: np.ndarray, observations: np.ndarray) -> np.ndarray:
        if not _are_scores(scores):
            raise InputError("scores should be numbers from -1 to 1")
        rows = np.ascontiguousarray(scores, np.float32).reshape(-1, scores.shape[-1])
        native = np.empty((len(rows), len(self.native_action_space.nvec)), np.int64)
        shape = (*scores.shape[:-1], self._problem.observation_size)
        if rows.shape[1] != self._score_decoder[0] or np.shape(observations) != shape:
            raise InputError(
                f"each {self._score_decoder[0]} scores need an observation of {shape[-1]} values"
            )
        seen = np.ascontiguousarray(observations, np.float32).reshape(len(rows), -1)
        self._score_decoder[1].call(rows, seen, native)
        return native.reshape(*scores.shape[:-1], -1)


def as_actions(actions: Any, shape: tuple[int, ...]) -> np.ndarray:
    """`actions` as an array, which must have exactly this shape."""
    try:
        array = np.asarray(actions)
    except ValueError:
        raise InputError(f"actions should have the shape {shape}, but are ragged") from None
    if array.shape != shape:
        raise InputError(f"actions should have the shape {shape}, not {array.shape}")
    return array


def _are_scores(scores: np.ndarray) -> bool:
    return scores.dtype.kind in "biuf" and bool(np.abs(scores).max() <= 1)


def _whole_numbers(actions: np.ndarray) -> np.ndarray:
    kind = actions.dtype.kind
    whole = kind == "f" and (np.abs(actions) < 2**31).all() and (actions % 1 == 0).all()
    if kind not in "biu" and not whole:
        raise InputError("actions should be whole numbers")
    return actions.astype(np.int64)
