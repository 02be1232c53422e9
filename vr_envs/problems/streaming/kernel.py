"""One slot of VRStreaming. The `fetch_` stages are hints to the processor, and change nothing."""

import numpy as np
from numpy import uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import flat, rolled, unsigned
from vr_envs.jit.simd import WIDTH, as_bits, load, store, where
from vr_envs.network.hints import following
from vr_envs.network.stages import advance, fill, total_infos
from vr_envs.problems.streaming.arrays import (
    ENERGY_J,
    NO_LEVEL,
    Scratch,
)
from vr_envs.problems.streaming.delivery import play_and_receive
from vr_envs.problems.streaming.observation import (
    World,
    observe_links,
    observe_players,
)
from vr_envs.problems.streaming.player import (
    PANORAMA,
    begin,
    can_begin,
    look,
)
from vr_envs.problems.streaming.prefetching import (
    fetch_cells,
    fetch_observation,
    fetch_outcome,
    fetch_poses,
    fetch_segments,
    fetch_users,
)
from vr_envs.problems.streaming.radio import POWER_LEVELS, cell_rates
from vr_envs.problems.streaming.sharing import PRIORITY_WEIGHTS, airtime_needed, share_slots
from vr_envs.problems.streaming.throughput import mean_bps


@kernel
def play_slot(world: World, scratch: Scratch, actions: np.ndarray, start: int, stop: int) -> int:
    events, num_sbs = 0, unsigned(len(scratch.radiated))
    for env in range(unsigned(start), unsigned(stop)):
        outcome, ahead = world.outcome, following(env, stop)
        fetch_poses(world, env)
        clear_outcome(world, env)
        choose_downloads(world, scratch, actions[env], env)
        fetch_cells(world, actions, ahead)
        for sbs in rolled(num_sbs):
            fetch_segments(world, ahead, sbs)
            set_power(world, scratch, actions[env, sbs], env, sbs)
        for sbs in rolled(num_sbs):
            fetch_users(world, ahead, sbs)
            find_rates(world, scratch, env, sbs)
        fetch_outcome(outcome, ahead)
        share_airtime(world, scratch, env)
        for sbs in rolled(num_sbs):
            fetch_observation(world, ahead, sbs, world.offsets.rate)
            play_and_receive(world, scratch, actions[env, sbs], env, sbs)
        for player in world.state.players[env]:
            look(world.video, player)
        observe_players(world, env)
        observe_links(world, scratch, outcome.rate_bps[env], outcome.airtime[env], env)
        total_infos(outcome, env)
        events += advance(world.network, env)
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
def choose_downloads(world: World, scratch: Scratch, actions: np.ndarray, env: int) -> None:
    """Who works, with what weight and on how many bits."""
    state, size = world.state, unsigned(scratch.weights.shape[1])
    fill(scratch.weights, 0)
    fill(scratch.left_bits, 0)
    for seat in state.seats[env]:
        action, place, player = (
            actions[seat.sbs],
            unsigned(seat.place),
            state.players[env, seat.user],
        )
        weight, form, level = (
            PRIORITY_WEIGHTS[action[place]],
            action[size + place],
            action[size + size + place],
        )
        if (weight > 0) & can_begin(world.video, player, form):
            begin(world.video, player, state.segments[env, seat.user], form, level)
        left_bits = where(form == PANORAMA, player.panorama.left_bits, player.patch.left_bits)
        scratch.left_bits[seat.sbs, place] = where(weight > 0, left_bits, ZERO)
        scratch.weights[seat.sbs, place] = where(left_bits > 0, weight, ZERO)


@stage
def set_power(world: World, scratch: Scratch, action: np.ndarray, env: int, sbs: int) -> None:
    """An SBS radiates only if somebody works."""
    weights, working = scratch.weights[sbs], uint64(0)
    for start in range(0, len(weights), WIDTH):
        working |= as_bits(load(weights, start, len(weights)) > ZERO)
    world.state.powers[env, sbs] = action[-1]
    scratch.radiated[sbs] = where(working > 0, POWER_LEVELS[action[-1]], ZERO)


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
def share_airtime(world: World, scratch: Scratch, env: int) -> None:
    rates_bps, needs = flat(world.outcome.rate_bps[env]), flat(scratch.needs)
    for start in range(0, len(needs), WIDTH):
        slot_bits = load(rates_bps, start, len(needs)) * world.video.slot_s
        left_bits = load(flat(scratch.left_bits), start, len(needs))
        store(needs, start, len(needs), airtime_needed(left_bits, slot_bits))
    share_slots(scratch.needs, scratch.weights, scratch.per_weight, world.outcome.airtime[env])
