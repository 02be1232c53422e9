"""One slot of VRCorrelation. Equation and theorem numbers are those of arXiv:1902.05181."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.stages import ILLEGAL_ACTION, all_legal
from vr_envs.physics.fading import slot_fading
from vr_envs.problems.correlation.arrays import Scratch
from vr_envs.problems.correlation.delivery import deliver_frames
from vr_envs.problems.correlation.hints import fetch_correlations, fetch_next_network
from vr_envs.problems.correlation.observation import observe_handovers
from vr_envs.problems.correlation.radio import claim, send_downlink, send_uplink, set_powers
from vr_envs.problems.correlation.reports import observe_reports
from vr_envs.problems.correlation.world import World
from vr_envs.problems.frames.hints import fetch_observations, fetch_requests, following
from vr_envs.problems.frames.stages import associate, clear_outcome, draw_requests, end_slot


@kernel
def play_slot(
    world: World,
    scratch: Scratch,
    actions: np.ndarray,
    observations: np.ndarray,
    start: int,
    stop: int,
) -> int:
    if not all_legal(actions, world.choices, start, stop):
        return ILLEGAL_ACTION
    network, outcome, constants = world.network, world.outcome, world.constants
    served, events = scratch.served, 0
    for env in range(unsigned(start), unsigned(stop)):
        action, gains, slot = actions[env], network.mean_gains[env], network.slots[env]
        fading = slot_fading(world.fading_law, network.keys[env], slot)
        claim(action, constants, served.claims)
        count = associate(network, env, served)
        fetch_requests(world.requests, env, served, count)
        fetch_correlations(world, env, served, count)
        clear_outcome(network, outcome, world.frames, env)
        set_powers(world, scratch, env, action)
        fetch_observations(observations, env)
        send_downlink(action, gains, fading, constants, scratch)
        draw_requests(network, world.requests, outcome, env, served, count)
        fetch_observations(network.observations, following(env, stop))
        send_uplink(action, gains, fading, constants, scratch)
        fetch_next_network(world, actions, following(env, stop))
        deliver_frames(world, scratch, env, count)
        observe_reports(network, world.state, constants, world.offsets.reports, env, slot, fading)
        observe_handovers(network, world.state, constants, world.offsets, env, slot + 1)
        events += end_slot(network, outcome, world.frames, env, observations)
    return events
