"""What VRStreaming's kernels ask the processor to fetch ahead. No result depends on it.

A stage asks for one SBS's part at a time, so that the wait for memory is spread over the work.
"""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch, rolled, unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.hints import fetch_slot
from vr_envs.problems.streaming.arrays import State, StreamingOutcome
from vr_envs.problems.streaming.observation import World


@stage
def fetch_poses(world: World, env: int) -> None:
    """Each head's present pose, and its next."""
    for user in rolled(unsigned(world.state.players.shape[1])):
        pose = world.state.players[env, user].pose
        prefetch(world.video.poses[pose:][:2])


@stage
def fetch_users(world: World, env: int, sbs: int) -> None:
    """An SBS's even share of the users, whoever they are attached to."""
    state, count = world.state, world.constants.users_per_sbs
    prefetch(state.players[env][sbs * count : sbs * count + count])
    prefetch(state.link_snrs[env, sbs])


@stage
def fetch_segments(world: World, env: int, sbs: int) -> None:
    count = world.constants.users_per_sbs
    prefetch(world.state.segments[env][sbs * count : sbs * count + count])


@stage
def fetch_cells(world: World, actions: np.ndarray, env: int) -> None:
    fetch_slot(world.network, world.outcome, actions, env)
    prefetch(world.state.sensitivities[env])
    prefetch(world.state.seats[env])
    prefetch(world.state.powers[env])
    prefetch(world.state.handovers[env])


@stage
def fetch_links(network: Network, state: State, env: int) -> None:
    """For a refresh."""
    prefetch(network.mean_gains[env])
    prefetch(network.candidates[env])
    prefetch(network.occupied[env])
    prefetch(state.links[env])


@stage
def fetch_outcome(outcome: StreamingOutcome, env: int) -> None:
    for values in (outcome.qoe, outcome.quality, outcome.switching, outcome.buffer_s):
        prefetch(values[env])
    for values in (outcome.coverage, outcome.airtime, outcome.rate_bps, outcome.received_bits):
        prefetch(values[env])
    for levels in (outcome.level, outcome.patch_level, outcome.arrived_level):
        prefetch(levels[env])
    prefetch(outcome.stalled[env])


@stage
def fetch_observation(world: World, env: int, sbs: int, start: int) -> None:
    prefetch(world.network.observations[env, sbs, start:])
