"""What the UAVCaching kernel asks the processor to fetch ahead. No result depends on it."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch
from vr_envs.problems.caching.world import World
from vr_envs.problems.frames.hints import fetch_network


@stage
def fetch_next_network(world: World, actions: np.ndarray, ahead: int) -> None:
    state = world.state
    fetch_network(world.network, world.outcome, actions, ahead)
    prefetch(state.feed_snrs_db[ahead])
    prefetch(state.feed_shadowing_db[ahead])
    prefetch(state.relay_delays_s[ahead])
    prefetch(state.cache[ahead])
    prefetch(state.loaded_bits[ahead])
