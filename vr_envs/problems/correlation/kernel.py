"""One slot of VRCorrelation. Equation and theorem numbers are those of arXiv:1902.05181."""

from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO, normal_quantile
from vr_envs.jit.intrinsics import count_bits, keep_rolled, lowest_bit, prefetch, unsigned
from vr_envs.jit.simd import WIDTH, largest, load, repeated, where
from vr_envs.network.arrays import Network
from vr_envs.network.stages import ILLEGAL_ACTION, all_legal
from vr_envs.physics.fading import DOWNLINK, UPLINK, slot_fading
from vr_envs.physics.randomness import FRAME_SIZES, HEADS, stream_key, uniform
from vr_envs.physics.viewports import HeadBank, union_viewports
from vr_envs.problems.correlation.arrays import Constants, Scratch, State
from vr_envs.problems.correlation.observation import Offsets, observe_handovers, observe_reports
from vr_envs.problems.correlation.radio import (
    claim,
    downlink_efficiencies,
    set_powers,
    uplink_efficiencies,
)
from vr_envs.problems.frames.arrays import (
    FIRST_MEAN,
    FrameConstants,
    FrameOutcome,
    Requests,
    Served,
)
from vr_envs.problems.frames.stages import (
    associate,
    clear_outcome,
    co_requesters,
    draw_requests,
    end_slot,
    fetch_early,
    meet_deadline,
)

DELAY_PARTS = ("uplink", "backhaul", "downlink", "handover")
MEAN_INFOS = ("tracking_correlation", "union_viewports")
TOTAL_INFOS = ("backhaul_bits", "sent_visible", "sent_360", "energy_j", "handovers")
CORRELATION, UNION, BACKHAUL_BITS, SENT_VISIBLE, SENT_360, ENERGY_J, HANDOVERS = range(
    FIRST_MEAN + len(DELAY_PARTS), FIRST_MEAN + len(DELAY_PARTS + MEAN_INFOS + TOTAL_INFOS)
)


class World(NamedTuple):
    """All that the kernel works on."""

    network: Network
    outcome: FrameOutcome
    requests: Requests
    state: State
    frames: FrameConstants
    constants: Constants
    offsets: Offsets
    heads: HeadBank
    power_levels: np.ndarray
    choices: np.ndarray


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
        action, following = actions[env], min(env + unsigned(1), unsigned(stop - 1))
        claim(action, constants, served.claims)
        count = associate(network, world.requests, env, served)
        for index in range(count):
            prefetch(world.state.tracking_correlations[env, served.sbs[index], served.place[index]])
        clear_outcome(network, outcome, world.frames, env)
        for sbs in range(len(action)):
            keep_rolled()
            energy_j = set_powers(action, world.power_levels, constants, scratch, sbs)
            outcome.sbs_infos[env, sbs, ENERGY_J] = energy_j
        fading = slot_fading(network.keys[env], network.slots[env], constants.coherence_slots)
        prefetch(observations[env])
        downlink_efficiencies(action, network.mean_gains[env], fading, constants, scratch)
        draw_requests(network, world.requests, outcome, env, served, count)
        prefetch(network.observations[following])
        uplink_efficiencies(action, network.mean_gains[env], fading, constants, scratch)
        fetch_early(network, outcome, actions, following)
        fetch_mobility(world.state, following)
        for index in range(count):
            delay_parts_s = deliver_frame(world, scratch, env, index)
            meet_deadline(network, outcome, world.frames, env, served, index, delay_parts_s)
        observe_reports(network, world.state, world.offsets, env, fading)
        observe_handovers(
            network, world.state, constants, world.offsets, env, network.slots[env] + 1
        )
        events += end_slot(network, outcome, world.frames, env, observations)
    return events


@stage
def fetch_mobility(state: State, env: int) -> None:
    prefetch(state.anchors[env])
    prefetch(state.resume_slots[env])
    prefetch(state.report_links[env])


@stage
def deliver_frame(world: World, scratch: Scratch, env: int, index: int) -> tuple[float32, ...]:
    """One served user's delays (4) and (6), in the order of DELAY_PARTS."""
    constants, served = world.constants, scratch.served
    totals = world.outcome.sbs_infos[env, served.sbs[index]]
    together = co_requesters(world.outcome, env, served.sbs[index], served.content[index])
    requesters, is_first = count_bits(together), lowest_bit(together) == served.place[index]
    correlation = best_correlation(world, env, served.sbs[index], served.place[index])
    size = frame_size(world, env, served.content[index])
    union = ONE if requesters == 1 else requested_union(world, env, served, index, requesters)
    sent_bits, as_360 = backhaul_format(constants, union)
    totals[CORRELATION] += correlation
    totals[UNION] += union
    totals[BACKHAUL_BITS] += size * sent_bits * float32(is_first)
    totals[unsigned(SENT_360 if as_360 else SENT_VISIBLE)] += float32(is_first)

    uplink_bps = scratch.efficiencies[UPLINK, index] * constants.block_bandwidth_hz
    downlink_bps = scratch.efficiencies[DOWNLINK, index] * constants.block_bandwidth_hz
    return (
        tracking_bits(constants, correlation) / uplink_bps,
        size * sent_bits / (float32(requesters) * constants.user_backhaul_bps),
        size * constants.visible_bits / downlink_bps,
        handover_delay_s(world, env, served, index),
    )


@stage
def best_correlation(world: World, env: int, sbs: int, place: int) -> float32:
    """A user's largest ρ with another that its SBS serves; 0 if it is alone."""
    correlations, best = world.state.tracking_correlations[env, sbs, place], repeated(ZERO)
    for start in range(0, len(correlations), WIDTH):
        unserved = load(world.outcome.contents[env, sbs], start, len(correlations)) < 0
        best = max(best, where(unserved, ZERO, load(correlations, start, len(correlations))))
    return largest(best)


@stage
def requested_union(world: World, env: int, served: Served, index: int, requesters: int) -> float32:
    key = stream_key(world.network.keys[env], HEADS, 0)
    sample = int(world.network.slots[env] * world.constants.head_samples_per_slot)
    content, sbs = served.content[index], served.sbs[index]
    return union_viewports(world.heads, key, content, sample, sbs, requesters)


@stage
def backhaul_format(constants: Constants, union_viewports: float32) -> tuple[float32, np.bool]:
    """Theorem 2: the bits to send, and whether in 360°. The smaller wins; ties go to visible."""
    union_bits = union_viewports * constants.visible_bits
    as_360 = (constants.panorama_bits < union_bits) | (not constants.data_correlation)
    return (constants.panorama_bits if as_360 else union_bits), as_360


@stage
def tracking_bits(constants: Constants, correlation: float32) -> float32:
    """K of (6): a correlated pair sends its common part once."""
    saved = correlation * float32(0.5) if constants.data_correlation else ZERO
    return constants.tracking_bits * (ONE - saved)


@stage
def frame_size(world: World, env: int, content: int) -> float32:
    """This slot's frame of a content, over the mean frame."""
    constants = world.constants
    if constants.frame_size_spread == 0:
        return ONE
    key = stream_key(world.network.keys[env], FRAME_SIZES, world.network.slots[env])
    tail = constants.frame_size_tail
    quantile = tail + uniform(key, content) * (ONE - tail - tail)
    return ONE + constants.frame_size_spread * normal_quantile(quantile)


@stage
def handover_delay_s(world: World, env: int, served: Served, index: int) -> float32:
    """Attach the user to its SBS. While a handover lasts, its frames are all late."""
    state, constants = world.state, world.constants
    if constants.handover_slots == 0:
        return ZERO
    user, sbs, slot = served.user[index], served.sbs[index], world.network.slots[env]
    moved = state.anchors[env, user] != sbs
    resume_slot = slot + constants.handover_slots if moved else state.resume_slots[env, user]
    state.anchors[env, user], state.resume_slots[env, user] = sbs, resume_slot
    world.outcome.sbs_infos[env, sbs, HANDOVERS] += float32(moved)
    wait_s = max(float32(resume_slot - slot) * constants.slot_s, world.frames.deadline_s)
    return wait_s if slot < resume_slot else ZERO
