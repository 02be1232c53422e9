"""One slot of VRStreaming."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import keep_rolled, lowest_bit, rolled, unsigned
from vr_envs.jit.simd import WIDTH, load, repeated, store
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
)
from vr_envs.problems.streaming.observation import (
    World,
    observe_links,
    observe_player,
    observe_segments,
)
from vr_envs.problems.streaming.player import (
    PANORAMA,
    begin,
    buffered_slots,
    can_begin,
    download_of,
    draw_sizes,
    enter_next_segment,
    look,
    play,
    store_panorama,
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


@stage
def play_and_receive(
    world: World, scratch: Scratch, action: np.ndarray, env: int, sbs: int
) -> None:
    """Each user plays from what it had before this slot, and only then gets the slot's bits."""
    users, seen = world.network.candidates[env, sbs], world.network.observations[env, sbs]
    state, video, totals = world.state, world.video, world.outcome.sbs_infos[env, sbs]
    occupied = world.network.occupied[env, sbs]
    while occupied:
        keep_rolled()
        place = unsigned(lowest_bit(occupied))
        occupied &= occupied - uint64(1)
        user, form = unsigned(users[place]), action[unsigned(len(users)) + place]
        player, segments = state.players[env, user], state.segments[env, user]
        ends_segment = score_playing(world, player, env, sbs, place)
        completes = deliver(world, scratch, form, user, env, sbs, place)
        if ends_segment:
            totals[DROPPED_BITS] += enter_next_segment(player, segments)
        if ends_segment | completes:
            observe_segments(world, player, segments, seen, place)
        look(video, player)
        observe_player(world, player, seen, place)
        buffer_s = float32(buffered_slots(video, player)) * video.slot_s
        world.outcome.buffer_s[env, sbs, place] = buffer_s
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
) -> bool:
    """Give a user the slot's bits. Returns whether they complete its download."""
    outcome, video, player = world.outcome, world.video, world.state.players[env, user]
    airtime, rate_bps = outcome.airtime[env, sbs, place], outcome.rate_bps[env, sbs, place]
    download, works = download_of(player, form), scratch.weights[sbs, place] > 0
    completes = works & (airtime == scratch.needs[sbs, place])
    bits = download.left_bits if completes else airtime * rate_bps * video.slot_s
    download.left_bits -= bits
    download.slots += works
    player.airtime, player.rate_bps, player.finished = airtime, rate_bps, 0
    outcome.received_bits[env, sbs, place], outcome.arrived_level[env, sbs, place] = bits, NO_LEVEL
    outcome.sbs_infos[env, sbs, SENT_BITS] += bits
    if completes:
        player.throughput_bps = download.size_bits / (float32(download.slots) * video.slot_s)
        player.finished = 1 if form == PANORAMA else -1
        if form == PANORAMA:
            segments = world.state.segments[env, user]
            outcome.arrived_level[env, sbs, place] = download.level
            store_panorama(video, player, segments, download.level)
            draw_sizes(video, world.network.keys[env], user, player, segments)
    return completes
