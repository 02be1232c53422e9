"""One slot of UAVCaching. Equation and theorem numbers are those of arXiv:1804.03284."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.stages import ILLEGAL_ACTION, all_legal
from vr_envs.physics.fading import fresh_fading
from vr_envs.problems.caching.arrays import Scratch
from vr_envs.problems.caching.delivery import deliver_frames
from vr_envs.problems.caching.feed import draw_feeds
from vr_envs.problems.caching.hints import fetch_next_network
from vr_envs.problems.caching.observation import observe_requests
from vr_envs.problems.caching.radio import claim, draw_channels, rate_links, sum_uplink_interference
from vr_envs.problems.caching.stocking import finish_filling, stock_caches
from vr_envs.problems.caching.world import World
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
        gains, key, slot = network.mean_gains[env], network.keys[env], network.slots[env]
        fading = fresh_fading(world.fading_law, key, slot)
        clear_outcome(network, outcome, world.frames, env)
        claim(actions[env], served)
        count = associate(network, env, served)
        fetch_requests(world.requests, env, served, count)
        draw_feeds(world.state, constants, env, key, slot, scratch.feed_bps)
        fetch_observations(observations, env)
        stock_caches(world, scratch, env, actions[env])
        draw_requests(network, world.requests, outcome, env, served, count)
        fetch_observations(network.observations, env)
        draw_channels(gains, fading, constants, scratch, count)
        sum_uplink_interference(scratch, count)
        rate_links(scratch, count)
        fetch_next_network(world, actions, following(env, stop))
        deliver_frames(world, scratch, env, count)
        finish_filling(world, scratch, env)
        observe_requests(network, world.state, world.offsets, env, served, count)
        events += end_slot(network, outcome, world.frames, env, observations)
    return events
