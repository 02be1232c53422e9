"""One slot of VRCorrelation. Equation and theorem numbers are those of arXiv:1902.05181."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.hints import following
from vr_envs.physics.fading import slot_fading
from vr_envs.problems.correlation.arrays import Scratch
from vr_envs.problems.correlation.delivery import deliver_frames
from vr_envs.problems.correlation.hints import fetch_motion, fetch_served
from vr_envs.problems.correlation.observation import observe_handovers
from vr_envs.problems.correlation.radio import (
    claim,
    list_receivers,
    rate_blocks,
    set_powers,
    sum_by_user,
)
from vr_envs.problems.correlation.reports import draw_reports, observe_reports
from vr_envs.problems.correlation.world import World
from vr_envs.problems.frames.hints import fetch_network, fetch_outcome
from vr_envs.problems.frames.stages import associate, clear_outcome, draw_requests, end_slot


@kernel
def play_slot(world: World, scratch: Scratch, actions: np.ndarray, start: int, stop: int) -> int:
    network, outcome, constants = world.network, world.outcome, world.constants
    state, offsets, served, events = world.state, world.offsets, scratch.served, 0
    for env in range(unsigned(start), unsigned(stop)):
        action, gains, slot = actions[env], network.mean_gains[env], network.slots[env]
        fading = slot_fading(world.fading_law, network.keys[env], slot)
        ahead = following(env, stop)
        claim(action, constants, served.claims)
        count = associate(network, env, served)
        fetch_served(world, env, served, count)
        num_blocks = list_receivers(action, constants, scratch)
        clear_outcome(network, outcome, world.frames, env)
        set_powers(world, scratch, env, action)
        fetch_motion(world, env)
        rate_blocks(gains, fading, constants, scratch, num_blocks)
        fetch_network(network, outcome, actions, ahead)
        draw_requests(network, world.requests, outcome, env, served, count)
        sum_by_user(scratch, num_blocks)
        fetch_outcome(network, outcome, world.frames, ahead)
        deliver_frames(world, scratch, env, count)
        draw_reports(state, env, fading, scratch.reported)
        observe_reports(network, state, constants, offsets.reports, env, slot, scratch.reported)
        observe_handovers(network, state, constants, offsets, env, slot + 1)
        events += end_slot(network, outcome, world.frames, env)
    return events
