"""Hints to the processor, which change no result.

A large batch outgrows its cache. So each stage asks for one SBS's part of what a later stage, or
the next network, will need, and the wait for memory is spread over the work.
"""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch, rolled, unsigned
from vr_envs.problems.streaming.arrays import StreamingOutcome
from vr_envs.problems.streaming.observation import World


@stage
def fetch_poses(world: World, env: int) -> None:
    for user in rolled(unsigned(world.state.players.shape[1])):
        pose = world.state.players[env, user].pose
        prefetch(world.video.poses[pose : pose + 1])


@stage
def fetch_users(world: World, env: int, sbs: int) -> None:
    """An SBS's even share of the users, whoever they are attached to."""
    state, count = world.state, world.constants.users_per_sbs
    prefetch(state.players[env][sbs * count : sbs * count + count])
    prefetch(state.segments[env][sbs * count : sbs * count + count])
    prefetch(state.link_snrs[env, sbs])
    prefetch(state.sensitivities[env, sbs])
    prefetch(world.network.candidates[env, sbs])


@stage
def fetch_players(world: World, actions: np.ndarray, env: int, sbs: int) -> None:
    fetch_users(world, env, sbs)
    prefetch(actions[env, sbs])


@stage
def fetch_outcome(outcome: StreamingOutcome, env: int, sbs: int) -> None:
    prefetch(outcome.sbs_infos[env, sbs])
    for values in (outcome.qoe, outcome.quality, outcome.switching, outcome.buffer_s):
        prefetch(values[env, sbs, :1])
    for values in (outcome.coverage, outcome.airtime, outcome.rate_bps, outcome.received_bits):
        prefetch(values[env, sbs, :1])


@stage
def fetch_observation(observations: np.ndarray, env: int, sbs: int) -> None:
    prefetch(observations[env, sbs])
