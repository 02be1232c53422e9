"""What the catalogue learners share: the order of a slot, and periods."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from vr_agents.checkpoints.resuming import Resumable
from vr_agents.checkpoints.saving import network_sizes
from vr_agents.learners.policies import epsilon_greedy, sample
from vr_agents.protocol import Step
from vr_envs.settings import Settings, setting

if TYPE_CHECKING:
    from vr_envs.task import Task


class LearnerSettings(Settings):
    """What every learner has."""

    learning: bool = setting(True, "False leaves the values as they start, as a control")
    at_new_period: Literal["carry", "restart"] = setting(
        "carry", "Keep the learned values when a period begins, or start again"
    )
    learning_rate: float = setting(0.03, "Share of the error that an update corrects", ge=0, le=1)


class AnnealingSettings(LearnerSettings):
    """Large steps and much exploration at first, less of both later."""

    first_step: float = setting(
        1.0, "Size of an action's first update, falling from there; 0 keeps it fixed", ge=0, le=1
    )
    exploration_slots: float = setting(
        80.0, "This over the slots played is added to ε or κ; 0 keeps them fixed", "slots", ge=0
    )


class EpsilonSettings(AnnealingSettings):
    """The ε-greedy policy."""

    epsilon: float = setting(0.0, "Probability ε of a random action in the long run", ge=0, le=1)


class CatalogueLearner(Resumable):
    """A team in which each SBS values the catalogue's actions by its own rewards.

    An SBS's *strategy* is the index of its best action. It is all that the SBSs broadcast.
    """

    action_forms = ("native",)
    ignores_observations = True
    _counters = ("period", "slots")

    def __init__(self, task: Task, seed: int, **hyperparameters: Any) -> None:
        super().__init__(task, seed, **hyperparameters)
        self.shape = (task.num_sbs, len(task.catalogue))
        self.period = 1
        self.choices = np.zeros(task.num_sbs, np.int64)
        self.probabilities = np.full(self.shape, 1 / len(task.catalogue))
        self._uniforms = np.zeros(task.num_sbs)
        self._rewards = np.zeros(task.num_sbs)
        self._build()
        self._restart()

    def act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._predict()
        if explore:
            self.random.random(out=self._uniforms)
            self._explore()
        else:
            self.choices[:] = self.strategies
        return self.task.catalogue.actions(self.choices, observations)

    def learn(self, step: Step) -> None:
        self.slots += 1
        if self.settings.learning:
            self._rewards[:] = step.rewards
            self._train(self._rewards)
        # What was learned in an episode's last period is kept, to be saved or scored.
        if step.new_period and not step.truncated:
            self.period += 1
            self._begin_period()

    def _build(self) -> None:
        """Draw the weights that are never trained."""

    def _restart(self) -> None:
        """Forget all that was learned."""
        self.slots = 0
        self.strategies = self.random.integers(self.shape[1], size=self.shape[0])

    @abstractmethod
    def _predict(self) -> None:
        """Bring the values and `strategies` up to date."""

    def _explore(self) -> None:
        """Fill `choices`, by default ε-greedily."""
        chance = min(1.0, self._annealed(self.settings.epsilon))
        epsilon_greedy(self.strategies, chance, self.probabilities)
        sample(self.probabilities, self._uniforms, self.choices)

    @abstractmethod
    def _train(self, rewards: np.ndarray) -> None:
        """Learn from the rewards of `choices`."""

    def _begin_period(self) -> None:
        if self.settings.at_new_period == "restart":
            self._restart()

    def _annealed(self, final: float) -> float:
        return final + self.settings.exploration_slots / (self.slots + 1)

    def _sizes(self) -> dict[str, int]:
        return network_sizes(self.task) | {"catalogue_length": self.shape[1]}

    def _arrays(self) -> dict[str, np.ndarray]:
        """The state to save: the public attributes that are arrays, or named tuples of them."""
        arrays = {}
        for name, part in vars(self).items():
            if name.startswith("_"):
                continue
            if isinstance(part, np.ndarray):
                arrays[name] = part
            elif isinstance(part, tuple) and hasattr(part, "_asdict"):
                arrays |= {f"{name}.{field}": array for field, array in part._asdict().items()}
        return arrays
