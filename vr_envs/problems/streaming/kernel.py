"""One slot of VRStreaming. The `fetch_` stages are hints to the processor, and change nothing."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import keep_rolled, lowest_bit, rolled, unsigned
from vr_envs.jit.simd import WIDTH, load, repeated, store
from vr_envs.network.stages import ILLEGAL_ACTION, all_legal, fill, hand_out, total_infos
from vr_envs.problems.streaming.arrays import (
    ENERGY_J,
    NO_LEVEL,
    Scratch,
)
from vr_envs.problems.streaming.delivery import play_and_receive
from vr_envs.problems.streaming.observation import (
    World,
    observe_links,
)
from vr_envs.problems.streaming.player import (
    begin,
    can_begin,
    download_of,
)
from vr_envs.problems.streaming.prefetching import (
    fetch_observation,
    fetch_outcome,
    fetch_players,
    fetch_poses,
)
from vr_envs.problems.streaming.radio import POWER_LEVELS, cell_rates
from vr_envs.problems.streaming.sharing import PRIORITY_WEIGHTS, airtime_needed, share_slot
from vr_envs.problems.streaming.throughput import mean_bps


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
    events, num_sbs = 0, unsigned(len(scratch.radiated))
    for env in range(unsigned(start), unsigned(stop)):
        outcome, following = world.outcome, min(env + unsigned(1), unsigned(stop - 1))
        fetch_poses(world, env)
        clear_outcome(world, env)
        for sbs in rolled(num_sbs):
            fetch_players(world, actions, following, sbs)
            choose_downloads(world, scratch, actions[env, sbs], env, sbs)
        for sbs in rolled(num_sbs):
            fetch_outcome(outcome, following, sbs)
            find_rates(world, scratch, env, sbs)
        for sbs in rolled(num_sbs):
            fetch_observation(observations, env, sbs)
            share_airtime(world, scratch, env, sbs)
        for sbs in rolled(num_sbs):
            fetch_observation(world.network.observations, following, sbs)
            play_and_receive(world, scratch, actions[env, sbs], env, sbs)
        observe_links(world, scratch, outcome.rate_bps[env], outcome.airtime[env], env)
        total_infos(outcome, env)
        events += hand_out(world.network, env, observations)
    return events


@stage
def clear_outcome(world: World, env: int) -> None:
    """A slot writes only the occupied places, so all are emptied first if any user has moved."""
    outcome, moved = world.outcome, world.network.slots[env] == 0
    fill(outcome.sbs_infos[env], 0)
    for sbs in rolled(unsigned(outcome.rewards.shape[1])):
        moved |= world.state.handovers[env, sbs] > 0
    if not moved:
        return
    for values in (outcome.qoe, outcome.quality, outcome.switching, outcome.buffer_s):
        fill(values[env], 0)
    for values in (outcome.coverage, outcome.rate_bps, outcome.received_bits):
        fill(values[env], 0)
    for levels in (outcome.level, outcome.patch_level, outcome.arrived_level):
        fill(levels[env], NO_LEVEL)
    fill(outcome.stalled[env], False)


@stage
def choose_downloads(
    world: World, scratch: Scratch, action: np.ndarray, env: int, sbs: int
) -> None:
    """Who works, with what weight and on how many bits; and so whether the SBS radiates."""
    users, state, radiates = world.network.candidates[env, sbs], world.state, False
    size, occupied = unsigned(len(users)), world.network.occupied[env, sbs]
    for start in range(0, len(users), WIDTH):
        store(scratch.weights[sbs], start, len(users), repeated(ZERO))
        store(scratch.left_bits[sbs], start, len(users), repeated(ZERO))
    while occupied:
        keep_rolled()
        place = unsigned(lowest_bit(occupied))
        occupied &= occupied - uint64(1)
        user, weight = unsigned(users[place]), PRIORITY_WEIGHTS[unsigned(action[place])]
        player, form = state.players[env, user], action[size + place]
        if (weight > 0) & can_begin(world.video, player, form):
            begin(world.video, player, state.segments[env, user], form, action[size + size + place])
        left_bits = download_of(player, form).left_bits * float32(weight > 0)
        scratch.left_bits[sbs, place] = left_bits
        scratch.weights[sbs, place] = weight * float32(left_bits > 0)
        radiates |= left_bits > 0
    state.powers[env, sbs] = action[size + size + size]
    scratch.radiated[sbs] = POWER_LEVELS[unsigned(state.powers[env, sbs])] * float32(radiates)


@stage
def find_rates(world: World, scratch: Scratch, env: int, sbs: int) -> None:
    """Each user's rate with all the airtime, over the radio or from its trace."""
    state, constants, rates_bps = world.state, world.constants, world.outcome.rate_bps[env, sbs]
    if constants.has_radio:
        power, link_snrs = POWER_LEVELS[unsigned(state.powers[env, sbs])], state.link_snrs[env]
        cell_rates(link_snrs, scratch.radiated, sbs, power, constants.bandwidth_hz, rates_bps)
        energy_j = scratch.radiated[sbs] * constants.full_energy_j
        world.outcome.sbs_infos[env, sbs, ENERGY_J] = energy_j
        return
    for place, user in enumerate(world.network.candidates[env, sbs]):
        if user >= 0:
            link = state.links[env, user]
            start_s = link.trace_start_s + world.network.slots[env] * constants.slot_s
            rates_bps[place] = mean_bps(world.recorded, link.trace_index, start_s, constants.slot_s)


@stage
def share_airtime(world: World, scratch: Scratch, env: int, sbs: int) -> None:
    outcome, needs = world.outcome, scratch.needs[sbs]
    for start in range(0, len(needs), WIDTH):
        slot_bits = load(outcome.rate_bps[env, sbs], start, len(needs)) * world.video.slot_s
        left_bits = load(scratch.left_bits[sbs], start, len(needs))
        store(needs, start, len(needs), airtime_needed(left_bits, slot_bits))
    share_slot(needs, scratch.weights[sbs], outcome.airtime[env, sbs])
