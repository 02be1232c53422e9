"""What users ask for: their tastes in a period, and one slot's draw."""

from typing import Any

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import flat
from vr_envs.jit.simd import Lanes, gather, where


def zipf_dirichlet(
    num_users: int,
    num_contents: int,
    rng: np.random.Generator,
    exponent: float,
    concentration: float,
) -> np.ndarray:
    """Each user's request distribution, scattered about a Zipf popularity in a random order."""
    popularity = (rng.permutation(num_contents) + 1.0) ** -exponent
    return rng.dirichlet(popularity * (concentration / popularity.sum()), num_users)


@stage
def accumulate(probabilities: np.ndarray, cumulative: np.ndarray) -> None:
    total = 0.0
    for content in range(len(probabilities)):
        total += probabilities[content]
        cumulative[content] = total


@stage
def requested_contents(cumulative: np.ndarray, users: Lanes, draws: Lanes) -> Lanes:
    """By bisection, each user's first content whose cumulative probability passes its draw."""
    remaining = cumulative.shape[1]
    start = first = users * remaining
    while remaining > 1:
        half = remaining >> 1
        first = where(gather(flat(cumulative), first + (half - 1)) > draws, first, first + half)
        remaining -= half
    return first - start


@stage
def add_requester(distribution: np.ndarray, counted: int, chance: Any) -> None:
    """Add a user who asks with this chance to the distribution of how many of `counted` users ask.

    The first axis is that number. For no users, the distribution is a 1 there. Takes arrays too.
    """
    distribution[counted + 1] = 0
    for asking in range(counted + 1, 0, -1):
        distribution[asking] += (distribution[asking - 1] - distribution[asking]) * chance
    distribution[0] *= 1 - chance
