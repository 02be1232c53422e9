"""What the learners with a neural network share: a last layer trained by normalised LMS."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_agents.learners.base import AnnealingSettings, CatalogueLearner
from vr_agents.learners.policies import update_strategies
from vr_agents.learners.values import Readout, predict, train_readout
from vr_envs.settings import Unused, setting

MAX_NEURONS = 2000


class ReadoutSettings(AnnealingSettings):
    """The last layer."""

    bias: float = setting(
        10.0, "A constant feature; the larger it is, the less the others count", ge=0, le=1e6
    )


class ReservoirSettings(ReadoutSettings):
    """A cycle reservoir before the last layer."""

    neurons: int = setting(100, "Neurons in the reservoir", ge=0, le=MAX_NEURONS)
    cycle_weight: float = setting(0.9, "Weight w from each neuron to the next", ge=0, le=1)
    input_scale: float = setting(0.1, "Input weights are uniform within ± this", ge=0, le=100)

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from super().unused(config)
        yield self.neurons == 0, "with neurons=0", "cycle_weight input_scale"
        yield self.input_scale == 0, "with input_scale=0", "neurons cycle_weight"


class ReadoutLearner(CatalogueLearner):
    """A learner whose values are a linear readout, trained by normalised LMS."""

    num_features: int

    def _restart(self) -> None:
        super()._restart()
        self.readout = Readout.empty(*self.shape, self.num_features)

    def _read_out(self) -> None:
        weights, features, values, _ = self.readout
        predict(weights, features, values)
        update_strategies(values, self.strategies)

    def _train(self, rewards: np.ndarray) -> None:
        weights, features, _, visits = self.readout
        rate, first_step = self.settings.learning_rate, self.settings.first_step
        train_readout(weights, features, visits, self.choices, rewards, rate, first_step)

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | {
            "readout.weights": self.readout.weights,
            "readout.features": self.readout.features,
            "readout.values": self.readout.values,
            "readout.visits": self.readout.visits,
        }
