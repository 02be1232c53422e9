"""Paper B's rival: the same liquid, read by a feed-forward network that is trained by gradient."""

import numpy as np

from vr_agents.learners.products import dot
from vr_agents.learners.readout import MAX_NEURONS
from vr_agents.learners.spiking import LiquidSettings, SpikingLearner
from vr_envs.jit.decorators import kernel
from vr_envs.settings import setting, with_defaults


class Lsm(SpikingLearner):
    """A spiking liquid read by a two-layer network trained by gradient, with a Boltzmann policy."""

    name = "lsm"

    @with_defaults(learning_rate=0.003, first_step=0.3)
    class Hyperparameters(LiquidSettings):
        hidden_units: int = setting(16, "Units in the hidden layer", ge=1, le=MAX_NEURONS)
        hidden_learning_rate: float = setting(
            0.01, "Gradient step of the hidden layer", ge=0, le=10
        )

    def _draw_fixed_weights(self) -> None:
        super()._draw_fixed_weights()
        self.num_features = self.settings.hidden_units + 1

    def _restart(self) -> None:
        super()._restart()
        shape = (self.task.num_sbs, self.settings.hidden_units, self.samples.size)
        self.hidden_weights = self.random.uniform(-1, 1, shape).astype(np.float32)
        self.hidden_gradients = np.zeros(shape[:2], np.float32)

    def _sense(self) -> None:
        # The input is the same for a whole policy period, so its slots make one minibatch.
        rate = self.settings.hidden_learning_rate
        descend(self.hidden_weights, self.hidden_gradients, self.samples.ravel(), rate)
        super()._sense()

    def _update_features(self, response: np.ndarray) -> None:
        hidden = np.empty_like(self.hidden_gradients)
        activate(self.hidden_weights, response, hidden)
        self.readout.features[:, :-1] = np.tanh(hidden)
        self.readout.features[:, -1] = self.settings.bias

    def _train(self, rewards: np.ndarray) -> None:
        weights, features, _, _ = self.readout
        backpropagate(weights, features, self.choices, rewards, self.hidden_gradients)
        super()._train(rewards)

    def _arrays(self) -> dict[str, np.ndarray]:
        return super()._arrays() | {
            "hidden_weights": self.hidden_weights,
            "hidden_gradients": self.hidden_gradients,
        }


@kernel
def activate(weights: np.ndarray, inputs: np.ndarray, activations: np.ndarray) -> None:
    for sbs in range(len(weights)):
        for unit in range(weights.shape[1]):
            activations[sbs, unit] = dot(weights[sbs, unit], inputs)


@kernel
def backpropagate(
    weights: np.ndarray,
    features: np.ndarray,
    choices: np.ndarray,
    rewards: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Add the gradient of half the squared error with respect to each hidden unit's activation."""
    for sbs, action in enumerate(choices):
        row, hidden = weights[sbs, action], features[sbs]
        error = dot(row, hidden) - rewards[sbs]
        for unit in range(gradients.shape[1]):
            gradients[sbs, unit] += error * row[unit] * (1 - hidden[unit] ** 2)


@kernel
def descend(weights: np.ndarray, gradients: np.ndarray, inputs: np.ndarray, rate: float) -> None:
    """Step the hidden weights down the gradients gathered on `inputs`, and clear those."""
    for sbs in range(len(weights)):
        for unit in range(weights.shape[1]):
            row, step = weights[sbs, unit], np.float32(rate * gradients[sbs, unit])
            for index in range(len(row)):
                row[index] -= step * inputs[index]
            gradients[sbs, unit] = 0
