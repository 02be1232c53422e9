"""What the UAVCaching kernel asks the processor to fetch ahead. No result depends on it."""

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch
from vr_envs.network.hints import fetch_features
from vr_envs.problems.caching.world import World
from vr_envs.problems.frames.arrays import Served
from vr_envs.problems.frames.hints import fetch_by_user


@stage
def fetch_requests(world: World, env: int, served: Served, count: int) -> None:
    fetch_by_user(world.requests.cdf[env], served, count)
    fetch_by_user(world.state.request_counts[env], served, count)


@stage
def fetch_caches(world: World, env: int) -> None:
    """With the feeds that fill them, and the features that follow them."""
    state, contents = world.state, world.state.cache.shape[2]
    prefetch(state.feed_snrs_db[env])
    prefetch(state.feed_shadowing_db[env])
    prefetch(state.relay_delays_s[env])
    prefetch(state.cache[env])
    prefetch(state.loaded_bits[env])
    fetch_features(world.network, env, world.offsets.requested, contents)
    fetch_features(world.network, env, world.offsets.cached_visible, 2 * contents)
