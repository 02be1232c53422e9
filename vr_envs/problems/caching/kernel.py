"""One slot of UAVCaching. Equation and theorem numbers are those of arXiv:1804.03284."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import count_bits, lowest_bit, prefetch, signed, unsigned
from vr_envs.jit.simd import WIDTH, as_bits, load, store
from vr_envs.network.arrays import Network
from vr_envs.network.stages import ILLEGAL_ACTION, all_legal
from vr_envs.physics.fading import DOWNLINK, UPLINK, slot_fading
from vr_envs.physics.randomness import RANDOM_CACHE, RANDOM_FORMAT, SHADOWING, below, stream_key
from vr_envs.problems.caching.arrays import NOT_CACHED, PANORAMA, VISIBLE, Constants, Scratch, State
from vr_envs.problems.caching.cache import (
    admit_at_random,
    admit_in_order,
    drop_unwanted,
    has_arrived,
    plan_filling,
)
from vr_envs.problems.caching.delays import feed_and_extraction_s, sooner_in_360
from vr_envs.problems.caching.feed import draw_feeds
from vr_envs.problems.caching.observation import Offsets, observe_cache, observe_requests
from vr_envs.problems.caching.placement import solve_knapsack, value_items
from vr_envs.problems.caching.radio import access_efficiencies, claim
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

DELAY_PARTS = ("uplink", "relay", "feed", "extraction", "downlink")
TOTAL_INFOS = (
    "backhaul_bits",
    "sent_visible",
    "sent_360",
    "cache_hits",
    "cached_visible",
    "cached_360",
    "fill_bits",
)
BACKHAUL_BITS, SENT_VISIBLE, SENT_360, CACHE_HITS, CACHED_VISIBLE, CACHED_360, FILL_BITS = range(
    FIRST_MEAN + len(DELAY_PARTS), FIRST_MEAN + len(DELAY_PARTS + TOTAL_INFOS)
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
    network, outcome, constants, served = (
        world.network,
        world.outcome,
        world.constants,
        scratch.served,
    )
    events = 0
    for env in range(unsigned(start), unsigned(stop)):
        key, slot = network.keys[env], network.slots[env]
        following = min(env + unsigned(1), unsigned(stop - 1))
        clear_outcome(network, outcome, world.frames, env)
        claim(actions[env], served)
        count = associate(network, world.requests, env, served)
        draw_feeds(world.state, constants, env, stream_key(key, SHADOWING, slot), scratch.feed_bps)
        for sbs in range(len(served.claims)):
            scratch.loads[sbs] = served.first[sbs + 1] - served.first[sbs]
            content_choices = actions[env, sbs, served.position.shape[1] :]
            fix_formats(world, scratch, env, sbs, content_choices)
            choose_cache(world, scratch, env, sbs, content_choices)
            install_cache(world, scratch, env, sbs)
            prefetch(observations[env, sbs])
        draw_requests(network, world.requests, outcome, env, served, count)
        prefetch(network.observations[env])
        fading = slot_fading(key, slot, 1.0)
        access_efficiencies(network.mean_gains[env], fading, constants, scratch, count)
        fetch_early(network, outcome, actions, following)
        fetch_feeds(world.state, following)
        for index in range(count):
            delay_parts_s = deliver_frame(world, scratch, env, index)
            meet_deadline(network, outcome, world.frames, env, served, index, delay_parts_s)
        finish_filling(world, scratch, env)
        observe_requests(network, world.state, world.offsets, env, served, count)
        events += end_slot(network, outcome, world.frames, env, observations)
    return events


@stage
def fetch_feeds(state: State, env: int) -> None:
    prefetch(state.feed_snrs_db[env])
    prefetch(state.feed_shadowing_db[env])
    prefetch(state.relay_delays_s[env])
    prefetch(state.cache[env])
    prefetch(state.loaded_bits[env])


@stage
def fix_formats(world: World, scratch: Scratch, env: int, sbs: int, choices: np.ndarray) -> None:
    """The feed formats, where the action or chance picks them and not Theorem 1."""
    if world.constants.random_format:
        key = stream_key(world.network.keys[env], RANDOM_FORMAT, world.network.slots[env])
        for content in range(len(choices)):
            scratch.sends_360[sbs, content] = below(2, key, sbs * len(choices) + content)
    elif world.constants.format_mode:
        for content in range(len(choices)):
            scratch.sends_360[sbs, content] = choices[content]


@stage
def choose_cache(world: World, scratch: Scratch, env: int, sbs: int, choices: np.ndarray) -> None:
    constants, num_users = world.constants, scratch.loads[sbs]
    if constants.random_cache:
        key = stream_key(world.network.keys[env], RANDOM_CACHE, world.network.slots[env])
        admit_at_random(constants, key, sbs, num_users, scratch)
    elif constants.format_mode:
        known_requests = world.network.observations[env, sbs, world.offsets.requests :]
        value_items(world.state, env, sbs, known_requests, scratch)
        solve_knapsack(constants, num_users, scratch.knapsack, scratch.wanted)
    else:
        admit_in_order(constants, choices, num_users, scratch.wanted)


@stage
def install_cache(world: World, scratch: Scratch, env: int, sbs: int) -> None:
    constants, num_users = world.constants, scratch.loads[sbs]
    cache, loaded_bits = world.state.cache[env, sbs], world.state.loaded_bits[env, sbs]
    totals = world.outcome.sbs_infos[env, sbs]
    drop_unwanted(constants, scratch.wanted, num_users, cache, loaded_bits)
    num_visible, num_360 = 0, 0
    for start in range(0, len(cache), WIDTH):
        entries = load(scratch.wanted, start, len(cache))
        store(cache, start, len(cache), entries)
        num_visible += count_bits(as_bits(entries == VISIBLE))
        num_360 += count_bits(as_bits(entries == PANORAMA))
    totals[CACHED_VISIBLE], totals[CACHED_360] = num_visible, num_360
    if constants.cache_fill_s > 0:
        totals[FILL_BITS] = plan_filling(constants, cache, loaded_bits, scratch, sbs, num_users)


@stage
def deliver_frame(world: World, scratch: Scratch, env: int, index: int) -> tuple[float32, ...]:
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
        num_users * world.state.relay_delays_s[env, sbs, uav] if missed else ZERO,
        num_users * feed_s + scratch.fill_waits_s[sbs, uav] if missed else ZERO,
        num_users * (extraction_s if missed else cached_extraction_s),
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


@stage
def finish_filling(world: World, scratch: Scratch, env: int) -> None:
    if world.constants.cache_fill_s == 0:
        return
    for sbs in range(len(scratch.arriving_bits)):
        loaded_bits, seen = world.state.loaded_bits[env, sbs], world.network.observations[env, sbs]
        for content in range(len(loaded_bits)):
            loaded_bits[content] += scratch.arriving_bits[sbs, content]
        cache, num_users = world.state.cache[env, sbs], scratch.loads[sbs]
        observe_cache(seen, cache, loaded_bits, world.constants, world.offsets, num_users)
