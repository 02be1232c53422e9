"""Hints to the processor that every problem gives. No result depends on them.

A large batch outgrows the processor's cache, so a kernel asks for its arrays a little ahead. It
asks for a few at a time, since the processor stalls if too many are on their way.
"""

from typing import Any

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch, rolled, unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment


@stage
def following(env: int, stop: int) -> int:
    """The network that is played next, or this one if it is the last."""
    return min(env + unsigned(1), unsigned(stop - 1))


@stage
def following_row(rows: np.ndarray, index: int) -> int:
    """The same for a refresh of these rows."""
    return unsigned(rows[min(index + 1, len(rows) - 1)])


@stage
def fetch_slot(network: Network, outcome: Any, actions: np.ndarray, env: int) -> None:
    """What the stages that all problems share will read and write."""
    for counters in (network.slots, network.event_slots):
        prefetch(counters[env:][:1])
    prefetch(network.keys[env:][:1])
    prefetch(actions[env])
    prefetch(network.candidates[env])
    prefetch(network.occupied[env])
    prefetch(outcome.rewards[env])
    prefetch(outcome.infos[env])
    prefetch(outcome.sbs_infos[env])


@stage
def fetch_deployment(deployment: Deployment, network: Network, env: int) -> None:
    """For a refresh."""
    prefetch(deployment.sbs_positions[env])
    prefetch(deployment.user_positions[env])
    prefetch(deployment.mean_gains[env])
    prefetch(network.candidates[env])


@stage
def fetch_features(network: Network, env: int, start: int, count: int) -> None:
    """So many values of each SBS's observation. A start of -1 is that of an absent feature."""
    for sbs in rolled(network.observations.shape[1] if start >= 0 else 0):
        prefetch(network.observations[env, sbs, start : start + count])
