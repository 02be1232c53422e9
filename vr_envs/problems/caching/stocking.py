"""What each SBS caches in a slot, and the formats that are fixed before its requests are known."""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import count_bits, flat, rolled
from vr_envs.jit.simd import WIDTH, as_bits, load
from vr_envs.network.stages import copy
from vr_envs.physics.randomness import RANDOM_CACHE, RANDOM_FORMAT, below, stream_key
from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Scratch
from vr_envs.problems.caching.cache import (
    admit_at_random,
    admit_in_order,
    list_missing,
    plan_filling,
    size_items,
)
from vr_envs.problems.caching.observation import observe_cache
from vr_envs.problems.caching.placement import solve_knapsack, value_items
from vr_envs.problems.caching.world import CACHED_360, CACHED_VISIBLE, FILL_BITS, World


@stage
def stock_caches(world: World, scratch: Scratch, env: int, actions: np.ndarray) -> None:
    served, caches = scratch.served, world.state.cache[env]
    copy(flat(caches), flat(scratch.last_cache))
    for sbs in range(len(actions)):
        scratch.loads[sbs] = served.first[sbs + 1] - served.first[sbs]
        size_items(world.constants, scratch.loads[sbs], scratch.sizes_bits[sbs])
        choices = actions[sbs, served.position.shape[1] :]
        fix_formats(world, scratch, env, sbs, choices)
        choose_cache(world, scratch, env, sbs, choices)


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
    constants, cache = world.constants, world.state.cache[env, sbs]
    if constants.random_cache:
        key = stream_key(world.network.keys[env], RANDOM_CACHE, world.network.slots[env])
        admit_at_random(constants, key, sbs, scratch, cache)
    elif constants.format_mode:
        known_requests = world.network.observations[env, sbs, world.offsets.requests :]
        value_items(world.state, env, sbs, known_requests, scratch)
        solve_knapsack(constants, scratch.loads[sbs], scratch.knapsack, cache)
    else:
        admit_in_order(constants, scratch.sizes_bits[sbs], choices, cache)


@stage
def start_filling(world: World, scratch: Scratch, env: int) -> int:
    """Returns how many entries are being filled."""
    if world.constants.cache_fill_s == 0:
        return 0
    num_fills = list_missing(world.state.cache[env], world.state.loaded_bits[env], scratch)
    plan_filling(world.constants, scratch, num_fills)
    return num_fills


@stage
def finish_filling(world: World, scratch: Scratch, env: int, num_fills: int) -> None:
    if world.constants.cache_fill_s == 0:
        return
    caches, loaded_bits = world.state.cache[env], world.state.loaded_bits[env]
    for index in rolled(num_fills):
        arriving = scratch.fills[index]
        loaded_bits[arriving.sbs, arriving.content] += arriving.bits
    exact, rounded = flat(loaded_bits), flat(scratch.loaded_bits)
    for index in range(len(exact)):
        rounded[index] = exact[index]
    for sbs in range(len(caches)):
        world.outcome.sbs_infos[env, sbs, FILL_BITS] = scratch.filled_bits[sbs]
        seen, num_users = world.network.observations[env, sbs], scratch.loads[sbs]
        observe_cache(
            seen, caches[sbs], scratch.loaded_bits[sbs], world.constants, world.offsets, num_users
        )


@stage
def count_entries(world: World, env: int) -> None:
    for sbs in range(world.state.cache.shape[1]):
        cache, totals = world.state.cache[env, sbs], world.outcome.sbs_infos[env, sbs]
        num_visible, num_360 = 0, 0
        for start in range(0, len(cache), WIDTH):
            entries = load(cache, start, len(cache))
            num_visible += count_bits(as_bits(entries == VISIBLE))
            num_360 += count_bits(as_bits(entries == PANORAMA))
        totals[CACHED_VISIBLE], totals[CACHED_360] = num_visible, num_360
