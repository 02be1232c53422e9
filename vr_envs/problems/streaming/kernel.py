"""One slot of VRStreaming."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import flat, keep_rolled, lowest_bit, unsigned
from vr_envs.jit.simd import WIDTH, load, store
from vr_envs.network.stages import ILLEGAL_ACTION, all_legal, fill, hand_out, total_infos
from vr_envs.problems.streaming.arrays import (
    DROPPED_BITS,
    ENERGY_J,
    HANDOVERS,
    NO_LEVEL,
    QOE,
    QUALITY,
    SENT_BITS,
    STALLED,
    STALLS,
    SWITCHING,
    Scratch,
    StreamingOutcome,
)
from vr_envs.problems.streaming.observation import World, observe
from vr_envs.problems.streaming.player import (
    PANORAMA,
    buffered_slots,
    draw_sizes,
    enter_next_segment,
    look,
    play,
    receive,
    store_panorama,
    take_up_download,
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
    events = 0
    for env in range(unsigned(start), unsigned(stop)):
        clear_outcome(world.outcome, env)
        choose_downloads(world, scratch, actions[env], env)
        if world.constants.has_radio:
            radio_rates(world, scratch, env)
        else:
            recorded_rates(world, env)
        share_airtime(world, scratch, env)
        play_and_receive(world, scratch, actions[env], env)
        observe(world, scratch, env, everything=False)
        total_infos(world.outcome, env)
        events += hand_out(world.network, env, observations)
    return events


@stage
def clear_outcome(outcome: StreamingOutcome, env: int) -> None:
    """For the sake of the empty places."""
    fill(outcome.sbs_infos[env], 0)
    for values in (outcome.qoe, outcome.quality, outcome.switching, outcome.buffer_s):
        fill(values[env], 0)
    for values in (outcome.coverage, outcome.rate_bps, outcome.received_bits):
        fill(values[env], 0)
    for levels in (outcome.level, outcome.patch_level, outcome.arrived_level):
        fill(levels[env], NO_LEVEL)
    fill(outcome.stalled[env], False)


@stage
def choose_downloads(world: World, scratch: Scratch, action: np.ndarray, env: int) -> None:
    """Who works, with what weight and on how many bits; and so which SBSs radiate."""
    network, state = world.network, world.state
    size = unsigned(network.candidates.shape[2])
    fill(scratch.weights, 0)
    fill(scratch.left_bits, 0)
    for sbs in range(len(action)):
        occupied, radiates = network.occupied[env, sbs], False
        while occupied:
            keep_rolled()
            place = unsigned(lowest_bit(occupied))
            occupied &= occupied - uint64(1)
            priority = action[sbs, place]
            if priority:
                user = unsigned(network.candidates[env, sbs, place])
                form, level = action[sbs, size + place], action[sbs, size + size + place]
                left_bits = take_up_download(
                    world.video, state.players[env, user], state.segments[env, user], form, level
                )
                scratch.left_bits[sbs, place] = left_bits
                scratch.weights[sbs, place] = PRIORITY_WEIGHTS[priority] if left_bits else ZERO
                radiates |= left_bits > 0
        state.powers[env, sbs] = action[sbs, size + size + size]
        scratch.radiated[sbs] = POWER_LEVELS[state.powers[env, sbs]] if radiates else ZERO


@stage
def radio_rates(world: World, scratch: Scratch, env: int) -> None:
    constants, outcome = world.constants, world.outcome
    for sbs in range(len(scratch.radiated)):
        power = POWER_LEVELS[world.state.powers[env, sbs]]
        link_snrs, rates_bps = world.state.link_snrs[env], outcome.rate_bps[env, sbs]
        cell_rates(link_snrs, scratch.radiated, sbs, power, constants.bandwidth_hz, rates_bps)
        outcome.sbs_infos[env, sbs, ENERGY_J] = scratch.radiated[sbs] * constants.full_energy_j


@stage
def recorded_rates(world: World, env: int) -> None:
    slot_s, rates_bps = world.constants.slot_s, flat(world.outcome.rate_bps[env])
    for place, user in enumerate(flat(world.network.candidates[env])):
        if user >= 0:
            link = world.state.links[env, user]
            start_s = link.trace_start_s + world.network.slots[env] * slot_s
            rates_bps[place] = mean_bps(world.recorded, link.trace_index, start_s, slot_s)


@stage
def share_airtime(world: World, scratch: Scratch, env: int) -> None:
    outcome, size = world.outcome, scratch.needs.shape[1]
    for sbs in range(len(scratch.needs)):
        for start in range(0, size, WIDTH):
            slot_bits = load(outcome.rate_bps[env, sbs], start, size) * world.video.slot_s
            needs = airtime_needed(load(scratch.left_bits[sbs], start, size), slot_bits)
            store(scratch.needs[sbs], start, size, needs)
    for sbs in range(len(scratch.needs)):
        share_slot(scratch.needs[sbs], scratch.weights[sbs], outcome.airtime[env, sbs])


@stage
def play_and_receive(world: World, scratch: Scratch, action: np.ndarray, env: int) -> None:
    """Each user plays from what it had before this slot, and only then gets the slot's bits."""
    network, state, outcome = world.network, world.state, world.outcome
    size = unsigned(network.candidates.shape[2])
    for sbs in range(len(action)):
        occupied, totals = network.occupied[env, sbs], outcome.sbs_infos[env, sbs]
        while occupied:
            keep_rolled()
            place = unsigned(lowest_bit(occupied))
            occupied &= occupied - uint64(1)
            user = unsigned(network.candidates[env, sbs, place])
            player = state.players[env, user]
            ends_segment = score_playing(world, player, env, sbs, place)
            deliver(world, scratch, action[sbs, size + place], user, env, sbs, place)
            if ends_segment:
                totals[DROPPED_BITS] += enter_next_segment(player, state.segments[env, user])
            look(world.video, player)
            buffer_s = float32(buffered_slots(world.video, player)) * world.video.slot_s
            outcome.buffer_s[env, sbs, place] = buffer_s
        totals[HANDOVERS], state.handovers[env, sbs] = state.handovers[env, sbs], 0


@stage
def score_playing(world: World, player: np.record, env: int, sbs: int, place: int) -> bool:
    """Play a slot and record its quality of experience. Returns whether it ended a segment."""
    outcome, totals, patch = world.outcome, world.outcome.sbs_infos[env, sbs], player.shown_patch
    played = play(world.video, player)
    earned = played.quality * world.video.slot_s
    stalling = world.constants.stall_cost if played.stalled else ZERO
    switching = world.constants.switch_cost * played.quality_change
    outcome.qoe[env, sbs, place] = earned - stalling - switching
    outcome.quality[env, sbs, place] = played.quality
    outcome.switching[env, sbs, place] = switching
    outcome.stalled[env, sbs, place] = played.stalled
    outcome.coverage[env, sbs, place] = player.coverage
    outcome.level[env, sbs, place] = player.level
    patched = (patch.width > 0) & (not played.stalled)
    outcome.patch_level[env, sbs, place] = patch.level if patched else NO_LEVEL
    totals[QOE] += earned - stalling - switching
    totals[QUALITY] += earned
    totals[STALLS] -= stalling
    totals[SWITCHING] -= switching
    totals[STALLED] += float32(played.stalled)
    return played.ends_segment


@stage
def deliver(
    world: World, scratch: Scratch, form: int, user: int, env: int, sbs: int, place: int
) -> None:
    outcome, video, player = world.outcome, world.video, world.state.players[env, user]
    player.airtime, player.rate_bps = (
        outcome.airtime[env, sbs, place],
        outcome.rate_bps[env, sbs, place],
    )
    player.finished = 0
    if scratch.weights[sbs, place] == 0:
        return
    download = player.panorama if form == PANORAMA else player.patch
    completes = player.airtime == scratch.needs[sbs, place]
    bits = download.left_bits if completes else player.airtime * player.rate_bps * video.slot_s
    outcome.received_bits[env, sbs, place] = bits
    outcome.sbs_infos[env, sbs, SENT_BITS] += bits
    if receive(video, player, download, bits):
        player.finished = 1 if form == PANORAMA else -1
        if form == PANORAMA:
            segments = world.state.segments[env, user]
            outcome.arrived_level[env, sbs, place] = download.level
            store_panorama(video, player, segments, download.level)
            draw_sizes(video, world.network.keys[env], user, player, segments)
