"""How users walk and UAVs fly. Positions are in metres."""

import math

import numpy as np

from vr_envs.jit.decorators import stage


@stage
def gauss_markov_weights(deviation: float, elapsed_over_memory: float) -> tuple[float, float]:
    """Of the last value and of a normal draw, in a step of `gauss_markov`."""
    kept = np.exp(-elapsed_over_memory)
    return kept, deviation * np.sqrt(1 - kept**2)


def gauss_markov(
    value: np.ndarray, deviation: float, elapsed_over_memory: float, normal_draws: np.ndarray
) -> np.ndarray:
    """One step of a stationary zero-mean process whose correlation falls to 1/e in its memory."""
    kept, fresh = gauss_markov_weights(deviation, elapsed_over_memory)
    return kept * value + fresh * normal_draws


@stage
def bounce(position: complex, step_m: complex, radius_m: float) -> tuple[complex, complex]:
    """Where a step ends that bounces off the edge of a disc, and the turn that it has made.

    Points are x + iy, and the turn is a factor. Somebody outside the disc gets no further out.
    """
    wall_m2 = max(_dot(position, position), radius_m**2)
    if _dot(position + step_m, position + step_m) <= wall_m2:
        return position + step_m, 1 + 0j
    heading = step_m / abs(step_m)
    along_m = _dot(position, heading)
    half_chord_m = max(math.sqrt(along_m**2 + (wall_m2 - _dot(position, position))), 1e-6)
    left_m = abs(step_m) - (half_chord_m - along_m)
    # Every chord is as long as the first, and is the one before it turned about the centre.
    miss_m = (position.conjugate() * heading).imag
    bounces = left_m // (2 * half_chord_m) + 1
    angle = bounces * 2 * math.atan2(half_chord_m, miss_m)
    turn = complex(math.cos(angle), math.sin(angle))
    return (position + step_m - bounces * 2 * half_chord_m * heading) * turn, turn


@stage
def _dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


def orbit(starts: np.ndarray, flown_m: np.ndarray, radius_m: float) -> np.ndarray:
    """Positions (networks, UAVs, 3) on level circles that run from `starts` towards the origin."""
    start_angles = np.arctan2(starts[..., 1], starts[..., 0])
    angles = start_angles + flown_m[:, None] / radius_m
    positions = starts.copy()
    positions[..., 0] += radius_m * (np.cos(angles) - np.cos(start_angles))
    positions[..., 1] += radius_m * (np.sin(angles) - np.sin(start_angles))
    return positions
