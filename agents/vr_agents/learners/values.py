"""Estimates of each action's reward: a table, or a linear readout of features."""

from typing import NamedTuple, Self

import numpy as np

from vr_agents.learners.products import dot
from vr_envs.jit.decorators import kernel, stage


class ActionValues(NamedTuple):
    """One value for each SBS and action."""

    values: np.ndarray  # (SBSs, actions)
    visits: np.ndarray  # (SBSs, actions)

    @classmethod
    def empty(cls, num_sbs: int, num_actions: int) -> Self:
        shape = (num_sbs, num_actions)
        return cls(np.zeros(shape, np.float32), np.zeros(shape, np.int64))


class Readout(NamedTuple):
    """One row of weights for each SBS and action: values = weights · features."""

    weights: np.ndarray  # (SBSs, actions, features)
    features: np.ndarray  # (SBSs, features)
    values: np.ndarray  # (SBSs, actions)
    visits: np.ndarray  # (SBSs, actions)

    @classmethod
    def empty(cls, num_sbs: int, num_actions: int, num_features: int) -> Self:
        weights = np.zeros((num_sbs, num_actions, num_features), np.float32)
        features = np.zeros((num_sbs, num_features), np.float32)
        return cls(weights, features, *ActionValues.empty(num_sbs, num_actions))


@stage
def step_size(visits: int, learning_rate: float, first_step: float) -> float:
    """Falls from `first_step` to the learning rate. From 1, it makes a plain average."""
    return max(learning_rate, first_step / (1 + first_step * (visits - 1)))


@kernel
def train_table(
    values: np.ndarray,
    visits: np.ndarray,
    choices: np.ndarray,
    rewards: np.ndarray,
    learning_rate: float,
    first_step: float,
) -> None:
    """Q ← (1 - ζ) Q + ζ r for the actions chosen: paper A, section IV."""
    for sbs, action in enumerate(choices):
        visits[sbs, action] += 1
        step = step_size(visits[sbs, action], learning_rate, first_step)
        values[sbs, action] += step * (rewards[sbs] - values[sbs, action])


@kernel
def predict(weights: np.ndarray, features: np.ndarray, values: np.ndarray) -> None:
    """y = W · features for every action: paper A (15), paper B (18)."""
    for sbs in range(len(values)):
        for action in range(values.shape[1]):
            values[sbs, action] = dot(weights[sbs, action], features[sbs])


@kernel
def predict_chosen(
    weights: np.ndarray, features: np.ndarray, choices: np.ndarray, predictions: np.ndarray
) -> None:
    """`predict` for one action of each SBS."""
    for sbs, action in enumerate(choices):
        predictions[sbs] = dot(weights[sbs, action], features[sbs])


@kernel
def train_readout(
    weights: np.ndarray,
    features: np.ndarray,
    visits: np.ndarray,
    choices: np.ndarray,
    targets: np.ndarray,
    learning_rate: float,
    first_step: float,
) -> None:
    """Normalised LMS on the chosen rows, w ← w + λ (target - w·f) f / |f|²: A (17), B (19)."""
    for sbs, action in enumerate(choices):
        row, own = weights[sbs, action], features[sbs]
        visits[sbs, action] += 1
        step = step_size(visits[sbs, action], learning_rate, first_step)
        gain = np.float32(step * (targets[sbs] - dot(row, own)) / (dot(own, own) + 1e-12))
        for index in range(len(row)):
            row[index] += gain * own[index]
