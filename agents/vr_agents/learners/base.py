"""What the catalogue learners share: the order of a slot, and periods."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from vr_agents.builtin.base import AgentSettings
from vr_agents.checkpoints.resuming import Resumable
from vr_agents.checkpoints.saving import Saved, network_sizes
from vr_agents.learners.policies import epsilon_greedy, sample
from vr_agents.learners.reward_scale import SURVEY_SLOTS, is_in_users, new_scales, rescale
from vr_agents.protocol import Step
from vr_envs.errors import InputError
from vr_envs.settings import Unused, setting


class LearnerSettings(AgentSettings):
    """What every learner has."""

    learning: bool = setting(True, "False leaves the values as they start, as a control")
    at_new_period: Literal["carry", "restart"] = setting(
        "carry", "Keep the learned values when a period begins, or start again"
    )
    learning_rate: float = setting(0.03, "Share of the error that an update corrects", ge=0, le=1)

    def unused(self, config: Any) -> Iterator[Unused]:
        steps = "learning_rate first_step transfer_rate hidden_learning_rate"
        yield not self.learning, "without learning", steps
        yield config.num_periods == 1, "with num_periods=1", "at_new_period"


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

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from super().unused(config)
        yield self.epsilon == 1, "with epsilon=1", "exploration_slots"


class CatalogueLearner(Resumable):
    """A team in which each SBS values the catalogue's actions by its own rewards.

    An SBS's *strategy* is the index of its best action. It is all that the SBSs broadcast.
    """

    ignores_observations = True
    _counters: ClassVar = {
        "period": "period",
        "slots": "slots",
        "survey_slots_left": "survey_slots_left",
    }

    def _build(self) -> None:
        num_sbs, num_actions = self.shape = (self.task.num_sbs, len(self.task.catalogue))
        self.period = 1
        self.choices = np.zeros(num_sbs, np.int64)
        self.probabilities = np.full(self.shape, 1 / num_actions)
        self._uniforms = np.zeros(num_sbs)
        self._rewards = np.zeros(num_sbs)
        self._rescales = not is_in_users(self.task)
        self.survey_slots_left = SURVEY_SLOTS * self._rescales
        self.reward_scales = new_scales(num_sbs, settled=not self._rescales)
        self._draw_fixed_weights()
        self._restart()

    def _act(self, observations: np.ndarray, explore: bool) -> np.ndarray:
        self._predict()
        if not explore:
            self.choices[:] = self.strategies
        elif self.survey_slots_left:
            self.choices[:] = self.random.integers(self.shape[1], size=self.shape[0])
        else:
            self.random.random(out=self._uniforms)
            self._explore()
        return self.task.catalogue.actions(self.choices, observations)

    def learn(self, step: Step) -> None:
        self._count_trained_slot()
        self._rewards[:] = step.rewards
        if self._rescales:
            rescale(self._rewards, self.reward_scales)
        if self.survey_slots_left:
            self.survey_slots_left -= 1
        else:
            self.slots += 1
            if self.settings.learning:
                self._train(self._rewards)
        # What was learned in an episode's last period is kept, to be saved or scored.
        if step.new_period and not step.truncated:
            self.period += 1
            self._begin_period()

    def _draw_fixed_weights(self) -> None:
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

    def _restore(self, saved: Saved) -> None:
        super()._restore(saved)
        if not np.isin([self.strategies, self.choices], range(self.shape[1])).all():
            raise InputError(f"{saved.path} names an action that the catalogue does not have")

    def _sizes(self) -> dict[str, int]:
        return network_sizes(self.task) | {"catalogue_length": self.shape[1]}

    def _arrays(self) -> dict[str, np.ndarray]:
        return {
            "choices": self.choices,
            "probabilities": self.probabilities,
            "strategies": self.strategies,
            "reward_scales": self.reward_scales,
        }
