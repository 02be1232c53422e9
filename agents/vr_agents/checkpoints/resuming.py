"""Saving an online learner so that another process can go on from the very same state."""

from __future__ import annotations

from abc import ABC, abstractmethod
from copy import copy
from pathlib import Path
from typing import ClassVar

import numpy as np

from vr_agents.builtin.base import BuiltinAgent
from vr_agents.checkpoints.saving import Saved, read_agent, write_agent
from vr_envs.errors import InputError


class Resumable(BuiltinAgent, ABC):
    """Its state is its hyperparameters, its generator, `_arrays()` and the `_counters`."""

    _counters: ClassVar[dict[str, str]]  # a checkpoint's key -> an attribute that is a count
    _may_hold_nan: ClassVar[tuple[str, ...]] = ()  # keys of arrays
    trained_slots: int | None = 0  # None once it has loaded a file that does not say

    def save(self, path: str | Path) -> None:
        counters = {key: getattr(self, attribute) for key, attribute in self._counters.items()}
        write_agent(
            path, self.name, self._sizes(), self._arrays(),
            {"random": self.random.bit_generator.state, **counters},
            hyperparameters=self.settings.model_dump(), trained_slots=self.trained_slots,
        )  # fmt: skip

    def load(self, path: str | Path) -> None:
        """Take on a saved state, and its hyperparameters but for those given to this agent."""
        saved = read_agent(path, self.name, self._sizes(), self._may_hold_nan)
        loaded = copy(self)  # so that a refusal changes nothing
        try:
            values = saved.hyperparameters | self._given
            settings = self._settings_for(self.task, values, self._given)
        except InputError as error:
            raise InputError(f"{saved.path}: {error}") from None
        loaded._start(settings)
        loaded._restore(saved)
        vars(self).update(vars(loaded))

    @abstractmethod
    def _sizes(self) -> dict[str, int]:
        """What must be the same for a saved state to fit."""

    @abstractmethod
    def _arrays(self) -> dict[str, np.ndarray]:
        """The arrays themselves, since loading writes to them. Their keys never change."""

    def _count_trained_slot(self) -> None:
        if self.trained_slots is not None:
            self.trained_slots += 1

    def _restore(self, saved: Saved) -> None:
        saved.fill(self._arrays())
        try:
            self.random.bit_generator.state = saved.values["random"]
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f"{saved.path} has a malformed header: random") from None
        for key, attribute in self._counters.items():
            setattr(self, attribute, saved.count(key))
        self.trained_slots = saved.trained_slots
