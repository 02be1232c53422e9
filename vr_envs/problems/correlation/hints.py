"""What the VRCorrelation kernel asks the processor to fetch ahead. No result depends on it."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import prefetch
from vr_envs.problems.correlation.world import World
from vr_envs.problems.frames.arrays import Served
from vr_envs.problems.frames.hints import fetch_network


@stage
def fetch_correlations(world: World, env: int, served: Served, count: int) -> None:
    for index in range(count):
        prefetch(world.state.tracking_correlations[env, served.sbs[index], served.place[index]])


@stage
def fetch_next_network(world: World, actions: np.ndarray, ahead: int) -> None:
    fetch_network(world.network, world.outcome, actions, ahead)
    prefetch(world.state.anchors[ahead])
    prefetch(world.state.resume_slots[ahead])
    prefetch(world.state.report_links[ahead])
