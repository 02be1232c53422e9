"""Each served user's frame: from the cache or from its UAV, and the delays that follow."""

from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import count_bits, lowest_bit, signed, unsigned
from vr_envs.jit.simd import where
from vr_envs.physics.fading import DOWNLINK, UPLINK
from vr_envs.problems.caching.arrays import NOT_CACHED, PANORAMA, Scratch
from vr_envs.problems.caching.cache import has_arrived
from vr_envs.problems.caching.delays import feed_and_extraction_s, sooner_in_360
from vr_envs.problems.caching.world import (
    BACKHAUL_BITS,
    CACHE_HITS,
    DELAY_PARTS,
    SENT_360,
    SENT_VISIBLE,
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
    """One served user's delays, (10) to (12), in the order of DELAY_PARTS."""
    constants, served = world.constants, scratch.served
    sbs, content = served.sbs[index], served.content[index]
    uav, num_users = scratch.uavs[content], float32(scratch.loads[sbs])
    entry = usable_entry(world, env, served, index)
    together = missing_too(world, env, served, index)
    requesters, is_first = count_bits(together), lowest_bit(together) == served.place[index]
    rate_bps = scratch.feed_bps[sbs, uav]
    as_360 = sooner_in_360(constants, requesters, rate_bps)
    if constants.format_mode or constants.random_format:
        as_360 = scratch.sends_360[sbs, content]
    feed_s, extraction_s = feed_and_extraction_s(constants, as_360, requesters, rate_bps)

    missed, totals = entry == NOT_CACHED, world.outcome.sbs_infos[env, sbs]
    sent_bits = constants.panorama_bits * float32(is_first) if as_360 else constants.visible_bits
    totals[CACHE_HITS] += float32(not missed)
    totals[BACKHAUL_BITS] += sent_bits * float32(missed)
    totals[unsigned(SENT_360 if as_360 else SENT_VISIBLE)] += float32(missed & is_first)

    cached_extraction_s = constants.sbs_extraction_s * float32(entry == PANORAMA)
    return (
        num_users * constants.uplink_s / scratch.efficiencies[UPLINK, index],
        where(missed, num_users * world.state.relay_delays_s[env, sbs, uav], ZERO),
        where(missed, num_users * feed_s + scratch.fill_waits_s[sbs, uav], ZERO),
        num_users * where(missed, extraction_s, cached_extraction_s),
        num_users * constants.downlink_s / scratch.efficiencies[DOWNLINK, index],
    )


@stage
def usable_entry(world: World, env: int, served: Served, index: int) -> int:
    sbs, content = served.sbs[index], served.content[index]
    entry = signed(world.state.cache[env, sbs, content])
    if world.constants.cache_fill_s > 0:
        loaded_bits, rank = world.state.loaded_bits[env, sbs, content], index - served.first[sbs]
        entry *= has_arrived(world.constants, entry, loaded_bits, rank)
    return entry


@stage
def missing_too(world: World, env: int, served: Served, index: int) -> uint64:
    """U_ja as bits: the places of a cell whose users need this user's content from its UAV."""
    sbs, content = served.sbs[index], served.content[index]
    together = co_requesters(world.outcome, env, sbs, content)
    if world.constants.cache_fill_s > 0 and count_bits(together) > 1:
        for other in range(signed(served.first[sbs]), index):  # weaker users miss if this one does
            if usable_entry(world, env, served, other) != NOT_CACHED:
                together &= ~(uint64(1) << uint64(served.place[other]))
    return together
