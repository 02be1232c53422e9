"""The end of a slot: users play, their quality of experience is scored, and their bits arrive."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import keep_rolled, lowest_bit, unsigned
from vr_envs.jit.simd import where
from vr_envs.problems.streaming.arrays import (
    DROPPED_BITS,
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
    observe_segments,
)
from vr_envs.problems.streaming.player import (
    PANORAMA,
    buffered_slots,
    download_of,
    draw_sizes,
    enter_next_segment,
    play,
    store_panorama,
)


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
        buffer_s = float32(buffered_slots(video, player)) * video.slot_s
        world.outcome.buffer_s[env, sbs, place] = buffer_s
    totals[HANDOVERS], state.handovers[env, sbs] = state.handovers[env, sbs], 0


@stage
def score_playing(world: World, player: np.record, env: int, sbs: int, place: int) -> bool:
    """Play a slot and record its quality of experience. Returns whether it ended a segment."""
    outcome, totals, patch = world.outcome, world.outcome.sbs_infos[env, sbs], player.shown_patch
    played = play(world.video, player)
    earned = played.quality * world.video.slot_s
    stalling = where(played.stalled, world.constants.stall_cost, ZERO)
    switching = world.constants.switch_cost * played.quality_change
    outcome.qoe[env, sbs, place] = earned - stalling - switching
    outcome.quality[env, sbs, place] = played.quality
    outcome.switching[env, sbs, place] = switching
    outcome.stalled[env, sbs, place] = played.stalled
    outcome.coverage[env, sbs, place] = player.coverage
    outcome.level[env, sbs, place] = player.level
    patched = (patch.width > 0) & (not played.stalled)
    outcome.patch_level[env, sbs, place] = where(patched, patch.level, NO_LEVEL)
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
    bits = where(completes, download.left_bits, airtime * rate_bps * video.slot_s)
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
