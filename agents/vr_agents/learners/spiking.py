"""What paper B's two agents share: the liquid, policy periods and the Boltzmann policy."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from vr_agents.learners.liquid import NEURONS, Liquid
from vr_agents.learners.policies import boltzmann, broadcast, sample
from vr_agents.learners.readout import ReadoutLearner, ReadoutSettings
from vr_envs.settings import Unused, setting


class LiquidSettings(ReadoutSettings):
    """The liquid and the Boltzmann policy."""

    temperature: float = setting(0.03, "Boltzmann temperature κ in the long run", "users", ge=0)
    liquid: bool = setting(True, "False passes the strategies straight on, as a control")
    policy_slots: int = setting(
        10, "Slots N_τ between policy updates, and samples of the liquid", "slots", ge=1, le=100
    )
    input_current_na: float = setting(
        3.0, "Mean current into a neuron when every input is 1", "nA", ge=0, le=1000
    )

    def unused(self, config: Any) -> Iterator[Unused]:
        yield from super().unused(config)
        yield not self.liquid, "without the liquid", "input_current_na"


class SpikingLearner(ReadoutLearner):
    """A learner that renews its policy every `policy_slots`, from the liquid's response."""

    def _draw_fixed_weights(self) -> None:
        num_sbs, settings = self.task.num_sbs, self.settings
        self._inputs = np.zeros(num_sbs, np.float32)
        self.liquid = Liquid.draw(self.random, num_sbs)
        shape = (settings.policy_slots, NEURONS) if settings.liquid else (1, num_sbs)
        self.samples = np.zeros(shape, np.float32)

    def _restart(self) -> None:
        super()._restart()
        self.policy_slots_left = np.zeros((), np.int64)

    def _predict(self) -> None:
        slots_left = self.policy_slots_left.item()
        self.policy_slots_left[()] = (slots_left or self.settings.policy_slots) - 1
        if slots_left == 0:
            self._sense()
            self._update_features(self.samples.ravel())
            self._read_out()
            kappa = self._annealed(self.settings.temperature)
            boltzmann(self.readout.values, self.strategies, kappa, self.probabilities)

    def _sense(self) -> None:
        """Fill `samples` with φ, scaled so that its length is of order 1."""
        broadcast(self.strategies, self.shape[1], self._inputs)
        if self.settings.liquid:
            self.liquid.respond(self.settings.input_current_na * self._inputs, self.samples)
        else:
            self.samples[0] = self._inputs
        self.samples *= 1 / math.sqrt(self.samples.size)

    @abstractmethod
    def _update_features(self, response: np.ndarray) -> None:
        """Turn the liquid's response φ into the readout's features."""

    def _explore(self) -> None:
        sample(self.probabilities, self._uniforms, self.choices)

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | {
            "samples": self.samples,
            "policy_slots_left": self.policy_slots_left,
            "liquid.kinds": self.liquid.kinds,
            "liquid.input_weights": self.liquid.input_weights,
            "liquid.weights_na": self.liquid.weights_na,
            "liquid.potentials_mv": self.liquid.potentials_mv,
            "liquid.currents_na": self.liquid.currents_na,
            "liquid.quiet_ms": self.liquid.quiet_ms,
            "liquid.release": self.liquid.release,
            "liquid.resources": self.liquid.resources,
            "liquid.traces": self.liquid.traces,
            "liquid.spikes": self.liquid.spikes,
        }
