"""One slot of UAVCaching. Equation and theorem numbers are those of arXiv:1804.03284."""

import numpy as np

from vr_envs.jit.decorators import kernel
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.hints import following
from vr_envs.physics.fading import fresh_fading
from vr_envs.problems.caching.arrays import Scratch
from vr_envs.problems.caching.delivery import deliver_frames
from vr_envs.problems.caching.feed import draw_feeds
from vr_envs.problems.caching.hints import fetch_caches, fetch_requests
from vr_envs.problems.caching.observation import observe_requests
from vr_envs.problems.caching.radio import claim, draw_channels, rate_links, sum_uplink_interference
from vr_envs.problems.caching.stocking import (
    count_entries,
    finish_filling,
    start_filling,
    stock_caches,
)
from vr_envs.problems.caching.world import World
from vr_envs.problems.frames.hints import fetch_network, fetch_outcome
from vr_envs.problems.frames.stages import associate, clear_outcome, draw_requests, end_slot


@kernel
def play_slot(world: World, scratch: Scratch, actions: np.ndarray, start: int, stop: int) -> int:
    network, outcome, constants = world.network, world.outcome, world.constants
    served, events = scratch.served, 0
    for env in range(unsigned(start), unsigned(stop)):
        gains, key, slot = network.mean_gains[env], network.keys[env], network.slots[env]
        fading, ahead = fresh_fading(world.fading_law, key, slot), following(env, stop)
        clear_outcome(network, outcome, world.frames, env)
        claim(actions[env], served)
        count = associate(network, env, served)
        fetch_requests(world, env, served, count)
        draw_feeds(world.state, constants, env, key, slot, scratch.feed_bps)
        stock_caches(world, scratch, env, actions[env])
        fetch_network(network, outcome, actions, ahead)
        num_fills = start_filling(world, scratch, env)
        draw_channels(gains, fading, constants, scratch, count)
        fetch_caches(world, ahead)
        draw_requests(network, world.requests, outcome, env, served, count)
        sum_uplink_interference(scratch, count)
        rate_links(scratch, count)
        fetch_outcome(network, outcome, world.frames, ahead)
        count_entries(world, env)
        deliver_frames(world, scratch, env, count)
        finish_filling(world, scratch, env, num_fills)
        observe_requests(network, world.state, world.offsets, env, served, count)
        events += end_slot(network, outcome, world.frames, env)
    return events
