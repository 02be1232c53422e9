"""What both papers' kernels ask the processor to fetch ahead. No result depends on it."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch, rolled
from vr_envs.network.arrays import Network
from vr_envs.network.hints import fetch_features, fetch_slot
from vr_envs.problems.frames.arrays import FrameConstants, FrameOutcome, Served


@stage
def fetch_by_user(table: np.ndarray, served: Served, count: int) -> None:
    """The served users' rows of a (users, contents) table."""
    for index in rolled(count if table.size else 0):
        prefetch(table[served.user[index]])


@stage
def fetch_network(network: Network, outcome: FrameOutcome, actions: np.ndarray, env: int) -> None:
    fetch_slot(network, outcome, actions, env)
    prefetch(network.claim_ranks[env])
    prefetch(network.mean_gains[env])


@stage
def fetch_outcome(
    network: Network, outcome: FrameOutcome, frames: FrameConstants, env: int
) -> None:
    fetch_features(network, env, frames.served_offset, 2 * outcome.served.shape[2])
    prefetch(outcome.served[env])
    prefetch(outcome.on_time[env])
    prefetch(outcome.contents[env])
    prefetch(outcome.delays_s[env])
    prefetch(outcome.delay_parts_s[env])
