"""The constructor, and the checks, of every built-in agent."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vr_agents.builtin.parts import find_part, require_part
from vr_agents.protocol import Step, choose_action_form
from vr_envs.errors import InputError
from vr_envs.settings import Settings, Unused

if TYPE_CHECKING:
    from vr_envs.task import Task


class AgentSettings(Settings):
    """An agent's hyperparameters."""

    def unused(self, config: Any) -> Iterator[Unused]:
        """The circumstances in which some of them have no effect, and so are refused."""
        yield from ()


class BuiltinAgent:
    """A subclass sets itself up in `_build`, refuses tasks in `_check`, and decides in `_act`."""

    name: ClassVar[str]  # in messages and in checkpoints
    part: ClassVar[str | None] = None  # a key of PARTS, without which it refuses a problem
    action_forms: ClassVar[tuple[str, ...]] = ("native",)
    Hyperparameters: ClassVar[Any] = AgentSettings

    def __init__(self, task: Task, seed: int, /, **hyperparameters: Any) -> None:
        self.task, self.seed, self._given = task, seed, hyperparameters
        self._observed_shape = (task.num_sbs, *task.observation_space.shape)
        self._start(self._settings_for(task, hyperparameters, hyperparameters))

    @classmethod
    def check(cls, task: Task, /, **hyperparameters: Any) -> None:
        """Raise an InputError for a task that it cannot play, or a wrong or useless value."""
        cls._settings_for(task, hyperparameters, hyperparameters)

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        seen = np.asarray(observations, np.float32, order="C")  # kernels take nothing else
        if seen.shape != self._observed_shape:
            raise InputError(
                f"observations should have the shape {self._observed_shape}, not {seen.shape}"
            )
        return self._act(seen, explore)

    def learn(self, step: Step) -> None:
        """By default it learns nothing from a slot."""

    @classmethod
    def _check(cls, task: Task, settings: Any) -> None:
        """Raise an InputError for any further reason that it has."""

    def _build(self) -> None:
        """Make all of its state anew, from `task`, `settings` and `random`."""

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        raise NotImplementedError

    def _own_part(self) -> Any:
        assert self.part is not None
        return find_part(self.task.config, self.part)

    def _start(self, settings: Any) -> None:
        self.settings: Any = settings
        self.random = np.random.default_rng(self.seed)
        self._build()

    @classmethod
    def _settings_for(cls, task: Task, values: Mapping[str, Any], given: Collection[str]) -> Any:
        """Only values that the user has `given` must have an effect, and not a checkpoint's."""
        if cls.part is not None:
            require_part(task.config, cls.part, cls.name)
        choose_action_form(cls, task.config.action_form)
        settings = cls.Hyperparameters.checked(values, "hyperparameter")
        rules = (
            (holds, circumstance, " ".join(name for name in names.split() if name in given))
            for holds, circumstance, names in settings.unused(task.config)
        )
        settings.refuse_unused(rules, "hyperparameter")
        cls._check(task, settings)
        return settings
