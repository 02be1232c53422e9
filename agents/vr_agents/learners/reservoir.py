"""The echo state network's fixed part: neurons in a cycle."""

from typing import NamedTuple, Self

import numpy as np

from vr_agents.learners.products import dot
from vr_envs.jit.decorators import kernel


class Reservoir(NamedTuple):
    """Neurons with random input weights. Each also hears the one before it: paper A (13)."""

    input_weights: np.ndarray  # (neurons, inputs)
    state: np.ndarray  # (neurons,)

    @classmethod
    def draw(cls, random: np.random.Generator, neurons: int, num_inputs: int) -> Self:
        input_weights = random.uniform(-1, 1, (neurons, num_inputs)).astype(np.float32)
        return cls(input_weights, np.zeros(neurons, np.float32))

    def saved_arrays(self) -> dict[str, np.ndarray]:
        return {"reservoir.input_weights": self.input_weights, "reservoir.state": self.state}

    def advance(self, inputs: np.ndarray, cycle_weight: float, input_scale: float) -> None:
        """μ ← tanh(W μ + W_in x) for float32 inputs x: paper A (14), paper B (17)."""
        _activate(self.state, self.input_weights, inputs, cycle_weight, input_scale)
        np.tanh(self.state, self.state)


@kernel
def _activate(
    state: np.ndarray, weights: np.ndarray, inputs: np.ndarray, cycle_weight: float, scale: float
) -> None:
    before = state[-1] if len(state) else 0.0
    for neuron in range(len(state)):
        activation = cycle_weight * before + scale * dot(weights[neuron], inputs)
        before, state[neuron] = state[neuron], activation


@kernel
def join_features(state: np.ndarray, inputs: np.ndarray, bias: float, features: np.ndarray) -> None:
    """Give every SBS's readout [μ; x; bias]."""
    for own in features:
        for index in range(len(state)):
            own[index] = state[index]
        for index in range(len(inputs)):
            own[len(state) + index] = inputs[index]
        own[-1] = bias
