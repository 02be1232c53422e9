"""Paper B's echo liquid state machine."""

import numpy as np

from vr_agents.learners.readout import ReservoirSettings
from vr_agents.learners.reservoir import Reservoir, join_features
from vr_agents.learners.spiking import LiquidSettings, SpikingLearner
from vr_envs.settings import with_defaults


class Elsm(SpikingLearner):
    """Paper B's agent: a spiking liquid feeds an echo state network, with a Boltzmann policy."""

    name = "elsm"

    @with_defaults(first_step=0.7, bias=3.0, input_scale=1.0, temperature=0.01)
    class Hyperparameters(LiquidSettings, ReservoirSettings):
        pass

    def _draw_fixed_weights(self) -> None:
        super()._draw_fixed_weights()
        self.reservoir = Reservoir.draw(self.random, self.settings.neurons, self.samples.size)
        self.num_features = self.settings.neurons + self.samples.size + 1

    def _update_features(self, response: np.ndarray) -> None:
        settings = self.settings
        self.reservoir.advance(response, settings.cycle_weight, settings.input_scale)
        join_features(self.reservoir.state, response, settings.bias, self.readout.features)

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | self.reservoir.saved_arrays()
