"""Channel reports: the last slot's fading on each candidate's downlink blocks."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import exp2, normal_quantile
from vr_envs.jit.intrinsics import flat
from vr_envs.jit.simd import WIDTH, load, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.observation_layout import BOUND
from vr_envs.network.stages import fill
from vr_envs.physics.fading import (
    DOWNLINK,
    Fading,
    draw_fading,
    draw_shaped,
    is_shaped,
    link_number,
)
from vr_envs.physics.randomness import REPORT_ERRORS, stream_key, uniform
from vr_envs.problems.correlation.arrays import Constants, State

_NO_LINK = np.uint32(2**32 - 1)


@stage
def list_report_links(network: Network, state: State, env: int) -> None:
    users, links = network.candidates[env], state.report_links[env]
    num_blocks = links.shape[1] // users.shape[1]
    fill(links, _NO_LINK)
    for sbs, place in np.ndindex(users.shape):
        for block in range(num_blocks if users[sbs, place] >= 0 else 0):
            links[sbs, place * num_blocks + block] = link_number(
                users[sbs, place], sbs, DOWNLINK, block
            )


@stage
def draw_reports(state: State, env: int, fading: Fading, powers: np.ndarray) -> None:
    """A report is of the link as it would be if it served."""
    links = flat(state.report_links[env])
    if len(links) and is_shaped(fading):
        draw_shaped(fading, links, flat(powers))
    elif len(links):
        draw_fading(fading, links, flat(powers))


@stage
def observe_reports(
    network: Network,
    state: State,
    constants: Constants,
    offset: int,
    env: int,
    slot: int,
    powers: np.ndarray,
) -> None:
    """`powers` are those that were drawn for `slot`."""
    if offset < 0:
        return
    error_key = stream_key(network.keys[env], REPORT_ERRORS, slot + 1)
    for sbs in range(state.report_links.shape[1]):
        links, seen = state.report_links[env, sbs], network.observations[env, sbs, offset:]
        for start in range(0, len(links), WIDTH):
            numbers, power = load(links, start, len(links)), load(powers[sbs], start, len(links))
            if constants.report_error_octaves:
                errors = normal_quantile(uniform(error_key, numbers))
                power = power * exp2(errors * constants.report_error_octaves)
            report = min(power * constants.report_scale, BOUND)
            store(seen, start, len(links), where(numbers == _NO_LINK, 0, report))
