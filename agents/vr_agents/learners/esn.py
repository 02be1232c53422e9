"""Paper A's echo state network, with and without transfer between periods."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from vr_agents.learners.base import EpsilonSettings
from vr_agents.learners.policies import broadcast
from vr_agents.learners.readout import ReadoutLearner, ReservoirSettings
from vr_agents.learners.reservoir import Reservoir, join_features
from vr_agents.learners.values import predict_chosen, train_readout
from vr_envs.settings import Unused, setting, with_defaults


class Esn(ReadoutLearner):
    """An echo state network fed every SBS's strategy, with an ε-greedy policy."""

    name = "esn"

    @with_defaults(learning_rate=0.01, exploration_slots=20.0, bias=3.0, input_scale=0.03)
    class Hyperparameters(ReservoirSettings, EpsilonSettings):
        hears_strategies: bool = setting(True, "False feeds it zeros: a stateless bandit")

        def unused(self, config: Any) -> Iterator[Unused]:
            yield from super().unused(config)
            reservoir = "neurons cycle_weight input_scale"
            yield not self.hears_strategies, "without hears_strategies", reservoir

    def _draw_fixed_weights(self) -> None:
        self._inputs = np.zeros(self.task.num_sbs + 1, np.float32)
        self.reservoir = Reservoir.draw(self.random, self.settings.neurons, len(self._inputs))
        self.num_features = self.settings.neurons + len(self._inputs) + 1

    def _predict(self) -> None:
        settings, inputs = self.settings, self._inputs
        if settings.hears_strategies:
            broadcast(self.strategies, self.shape[1], inputs)
            inputs[-1] = 1 - 1 / self.period
        self.reservoir.advance(inputs, settings.cycle_weight, settings.input_scale)
        join_features(self.reservoir.state, inputs, settings.bias, self.readout.features)
        self._read_out()

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | self.reservoir.saved_arrays()


class EsnTransfer(Esn):
    """Paper A's agent: an ESN that also learns how values change from one period to the next."""

    name = "esn-transfer"

    @with_defaults(first_step=0.7, exploration_slots=40.0, bias=1.0, input_scale=0.3)
    class Hyperparameters(Esn.Hyperparameters):
        at_new_period: Literal["transfer", "carry", "restart"] = setting(  # type: ignore[assignment]
            "transfer", "Add W′ to the readout when a period begins, just keep it, or start again"
        )
        transfer_rate: float = setting(0.03, "Learning rate λ′ of the change W′", ge=0, le=1)

        def unused(self, config: Any) -> Iterator[Unused]:
            transfers = self.at_new_period == "transfer"
            yield not transfers, "unless at_new_period is transfer", "transfer_rate"
            yield from super().unused(config)

    def _restart(self) -> None:
        super()._restart()
        self.last_period_weights = np.zeros_like(self.readout.weights)
        self.change_weights = np.zeros_like(self.readout.weights)
        self._change_visits = np.zeros_like(self.readout.visits)
        self._changes = np.zeros(self.task.num_sbs)

    def _train(self, rewards: np.ndarray) -> None:
        super()._train(rewards)
        if self.period > 1 and self.settings.at_new_period == "transfer":
            self._train_change(rewards)

    def _train_change(self, rewards: np.ndarray) -> None:
        """Teach W′ the reward less last period's value of the same action: (18)."""
        features, changes = self.readout.features, self._changes
        predict_chosen(self.last_period_weights, features, self.choices, changes)
        np.subtract(rewards, changes, out=changes)
        visits, rate = self._change_visits, self.settings.transfer_rate
        train_readout(self.change_weights, features, visits, self.choices, changes, rate, 0.0)

    def _begin_period(self) -> None:
        super()._begin_period()
        if self.settings.at_new_period == "transfer":
            self.last_period_weights[:] = self.readout.weights
            self.readout.weights[:] += self.change_weights

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | {
            "last_period_weights": self.last_period_weights,
            "change_weights": self.change_weights,
        }
