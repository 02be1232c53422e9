"""What the VRCorrelation kernel asks the processor to fetch ahead. No result depends on it."""

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch, rolled
from vr_envs.network.hints import fetch_features
from vr_envs.problems.correlation.world import World
from vr_envs.problems.frames.arrays import Served
from vr_envs.problems.frames.hints import fetch_by_user


@stage
def fetch_served(world: World, env: int, served: Served, count: int) -> None:
    fetch_by_user(world.requests.cdf[env], served, count)
    for index in rolled(count):
        prefetch(world.state.tracking_correlations[env, served.sbs[index], served.place[index]])


@stage
def fetch_motion(world: World, env: int) -> None:
    """What handovers and channel reports need."""
    state, at, places = world.state, world.offsets, world.outcome.served.shape[2]
    prefetch(state.anchors[env])
    prefetch(state.resume_slots[env])
    prefetch(state.report_links[env])
    fetch_features(world.network, env, at.attached, 2 * places)
    fetch_features(world.network, env, at.reports, state.report_links.shape[2])
