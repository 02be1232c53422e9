"""Each served user's frame: its delays (4) and (6), Theorem 2's format, and handovers."""

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, normal_quantile
from vr_envs.jit.intrinsics import count_bits, lowest_bit, unsigned
from vr_envs.jit.simd import WIDTH, largest, load, repeated, where
from vr_envs.physics.fading import DOWNLINK, UPLINK
from vr_envs.physics.randomness import FRAME_SIZES, HEADS, stream_key, uniform
from vr_envs.physics.viewports import union_viewports
from vr_envs.problems.correlation.arrays import Constants, Scratch
from vr_envs.problems.correlation.tracking import sent_share
from vr_envs.problems.correlation.world import (
    BACKHAUL_BITS,
    CORRELATION,
    DELAY_PARTS,
    HANDOVERS,
    SENT_360,
    SENT_VISIBLE,
    UNION,
    World,
)
from vr_envs.problems.frames.arrays import Served
from vr_envs.problems.frames.stages import co_requesters, meet_deadline

_UPLINK_PART, _DOWNLINK_PART = map(DELAY_PARTS.index, ("uplink", "downlink"))


@stage
def deliver_frames(world: World, scratch: Scratch, env: int, count: int) -> None:
    network, outcome = world.network, world.outcome
    for index in range(count):
        parts_s = frame_delays_s(world, scratch, env, index)
        link_s = max(parts_s[_UPLINK_PART], parts_s[_DOWNLINK_PART])
        meet_deadline(network, outcome, world.frames, env, scratch.served, index, parts_s, link_s)


@stage
def frame_delays_s(world: World, scratch: Scratch, env: int, index: int) -> tuple[float32, ...]:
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
    return constants.tracking_bits * (
        sent_share(correlation) if constants.data_correlation else ONE
    )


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
