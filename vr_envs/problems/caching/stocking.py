"""What each SBS caches in a slot, and the formats that are fixed before its requests are known."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import count_bits
from vr_envs.jit.simd import WIDTH, as_bits, load, store
from vr_envs.physics.randomness import RANDOM_CACHE, RANDOM_FORMAT, below, stream_key
from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Scratch
from vr_envs.problems.caching.cache import (
    admit_at_random,
    admit_in_order,
    drop_unwanted,
    plan_filling,
)
from vr_envs.problems.caching.observation import observe_cache
from vr_envs.problems.caching.placement import solve_knapsack, value_items
from vr_envs.problems.caching.world import CACHED_360, CACHED_VISIBLE, FILL_BITS, World


@stage
def stock_caches(world: World, scratch: Scratch, env: int, actions: np.ndarray) -> None:
    served = scratch.served
    for sbs in range(len(actions)):
        scratch.loads[sbs] = served.first[sbs + 1] - served.first[sbs]
        choices = actions[sbs, served.position.shape[1] :]
        fix_formats(world, scratch, env, sbs, choices)
        choose_cache(world, scratch, env, sbs, choices)
        install_cache(world, scratch, env, sbs)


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
def finish_filling(world: World, scratch: Scratch, env: int) -> None:
    if world.constants.cache_fill_s == 0:
        return
    for sbs in range(len(scratch.arriving_bits)):
        loaded_bits, seen = world.state.loaded_bits[env, sbs], world.network.observations[env, sbs]
        for content in range(len(loaded_bits)):
            loaded_bits[content] += scratch.arriving_bits[sbs, content]
        cache, num_users = world.state.cache[env, sbs], scratch.loads[sbs]
        observe_cache(seen, cache, loaded_bits, world.constants, world.offsets, num_users)
