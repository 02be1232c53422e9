"""How values become choices. Arrays are (SBSs, actions), or (SBSs,) for one action each."""

import math

import numpy as np

from vr_envs.jit.decorators import kernel


@kernel
def update_strategies(values: np.ndarray, strategies: np.ndarray) -> bool:
    """Move each strategy to its best action, keeping it on ties. Returns whether any moved."""
    moved = False
    for sbs in range(len(values)):
        for action in range(values.shape[1]):
            if values[sbs, action] > values[sbs, strategies[sbs]]:
                strategies[sbs] = action
                moved = True
    return moved


@kernel
def broadcast(strategies: np.ndarray, num_actions: int, inputs: np.ndarray) -> None:
    """Write the strategies, scaled to [0, 1], at the start of `inputs`."""
    for sbs, strategy in enumerate(strategies):
        inputs[sbs] = strategy / max(num_actions - 1, 1)


@kernel
def epsilon_greedy(strategies: np.ndarray, epsilon: float, probabilities: np.ndarray) -> None:
    """p(a) = ε / actions, and 1 - ε more for the strategy."""
    num_actions = probabilities.shape[1]
    for sbs in range(len(strategies)):
        for action in range(num_actions):
            probabilities[sbs, action] = epsilon / num_actions
        probabilities[sbs, strategies[sbs]] += 1 - epsilon


@kernel
def boltzmann(
    values: np.ndarray, strategies: np.ndarray, temperature: float, probabilities: np.ndarray
) -> None:
    """p(a) ∝ exp(value(a) / κ): paper B (16). At κ = 0 the best actions share everything."""
    for sbs in range(len(values)):
        total = 0.0
        for action in range(values.shape[1]):
            shortfall = values[sbs, strategies[sbs]] - values[sbs, action]
            weight = math.exp(-shortfall / temperature) if shortfall > 0 else 1.0
            probabilities[sbs, action] = weight
            total += weight
        for action in range(values.shape[1]):
            probabilities[sbs, action] /= total


@kernel
def sample(probabilities: np.ndarray, uniforms: np.ndarray, choices: np.ndarray) -> None:
    """Draw each SBS's action with one uniform number."""
    for sbs in range(len(choices)):
        action, cumulative = 0, probabilities[sbs, 0]
        while cumulative <= uniforms[sbs] and action < probabilities.shape[1] - 1:
            action += 1
            cumulative += probabilities[sbs, action]
        choices[sbs] = action


@kernel
def most_optimistic(
    values: np.ndarray,
    visits: np.ndarray,
    confidence: float,
    uniforms: np.ndarray,
    choices: np.ndarray,
) -> None:
    """UCB1: an untried action, else the largest value + confidence · sqrt(ln(slots) / visits)."""
    num_actions = values.shape[1]
    for sbs in range(len(choices)):
        log_slots = math.log(max(visits[sbs].sum(), 1))
        # From a random start, or all SBSs would try the same actions in the same slots.
        first = int(uniforms[sbs] * num_actions)
        best = -math.inf
        for offset in range(num_actions):
            action = (first + offset) % num_actions
            tries = visits[sbs, action]
            bonus = confidence * math.sqrt(log_slots / tries) if tries else math.inf
            if values[sbs, action] + bonus > best:
                best = values[sbs, action] + bonus
                choices[sbs] = action
