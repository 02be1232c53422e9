"""Hints to the processor, which change no result.

A large batch outgrows the processor's cache, so a kernel asks for its arrays a little ahead. It
asks for a few at a time, since the processor stalls if too many are on their way.
"""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch, unsigned
from vr_envs.network.arrays import Network
from vr_envs.problems.frames.arrays import FrameOutcome, Requests, Served


@stage
def following(env: int, stop: int) -> int:
    """The network that is played next, or this one if it is the last."""
    return min(env + unsigned(1), unsigned(stop - 1))


@stage
def fetch_requests(requests: Requests, env: int, served: Served, count: int) -> None:
    for index in range(count):
        prefetch(requests.cdf[env, served.user[index]])


@stage
def fetch_observations(observations: np.ndarray, env: int) -> None:
    prefetch(observations[env])


@stage
def fetch_network(network: Network, outcome: FrameOutcome, actions: np.ndarray, env: int) -> None:
    prefetch(actions[env])
    prefetch(network.candidates[env])
    prefetch(network.claim_ranks[env])
    prefetch(network.mean_gains[env])
    prefetch(outcome.delay_parts_s[env])
    prefetch(outcome.sbs_infos[env])
    prefetch(outcome.delays_s[env])
    prefetch(outcome.contents[env])
