"""A quick estimate of a VRCorrelation action's score, from a BlockModel's fixed draws.

The score is a sum of each user's own chance, so all users can share the same few draws, and a
changed action costs only the blocks that it touches. That makes it hundreds of times cheaper than
playing the action. Delays are in deadlines.
"""

from typing import Any

import numpy as np
from numpy import float32, uint64

from vr_agents.planning.correlation.model import INTERFERING, NOBODY, SERVING, Workings
from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, bits_per_hertz
from vr_envs.jit.intrinsics import lowest_bit
from vr_envs.network.stages import fill

_UNKNOWN = -2
_LEAST_EFFICIENCY = float32(1e-9)


@stage
def bit(place: int) -> uint64:
    return uint64(1) << uint64(place)


@stage
def forget(work: Workings) -> None:
    """Make the next score start afresh, as it must once the cells or the draws have changed."""
    fill(work.served, 0)
    fill(work.values, 0)
    fill(work.listeners, _UNKNOWN)
    fill(work.talkers, _UNKNOWN)


@stage
def score(model: Any, actions: np.ndarray) -> float:
    """The weighted users on time, less costs, under native `actions`."""
    work = model.work
    _associate(model, actions)
    for block in range(work.listeners.shape[1]):
        _update_downlink(model, actions, block)
    for block in range(work.talkers.shape[1]):
        _update_uplink(model, actions, block)
    total = 0.0
    for sbs in range(len(actions)):
        served = work.served[sbs]
        while served:
            place = lowest_bit(served)
            served &= ~bit(place)
            if work.stale[sbs] & bit(place):
                work.values[sbs, place] = _value(model, sbs, place)
            total += work.values[sbs, place]
    return total


@stage
def _associate(model: Any, actions: np.ndarray) -> None:
    cells, work = model.cells, model.work
    num_down, num_up = work.listeners.shape[1], work.talkers.shape[1]
    for sbs in range(len(actions)):
        down, up = uint64(0), uint64(0)
        for block in range(num_down):
            down |= bit(actions[sbs, block])
        for block in range(num_up):
            up |= bit(actions[sbs, num_down + block])
        work.claims[sbs] = claims = down & up
        while claims:
            place = lowest_bit(claims)
            claims &= ~bit(place)
            user, snrs = cells.users[sbs, place], cells.downlink_snrs[sbs, place]
            rival = work.winners[max(user, 0), 0]
            if user == NOBODY or (rival != NOBODY and snrs[rival] >= snrs[sbs]):
                work.claims[sbs] &= ~bit(place)
                continue
            if rival != NOBODY:
                work.claims[rival] &= ~bit(work.winners[user, 1])
            work.winners[user, 0], work.winners[user, 1] = sbs, place
    for sbs in range(len(actions)):
        work.stale[sbs], won = 0, work.claims[sbs]
        while won:  # ready for the next association
            work.winners[cells.users[sbs, lowest_bit(won)], 0] = NOBODY
            won &= won - uint64(1)
        if work.claims[sbs] != work.served[sbs]:
            work.stale[sbs] = work.served[sbs] = work.claims[sbs]
            _share_backhaul(model, sbs)


@stage
def _share_backhaul(model: Any, sbs: int) -> None:
    """The viewports of n users of one content are taken to cover √n viewports."""
    needs, contents, waiting = model.needs, model.draws.contents[sbs], model.work.served[sbs]
    while waiting:
        place = lowest_bit(waiting)
        waiting &= ~bit(place)
        delays, own, others = (
            model.work.backhaul[sbs, place],
            contents[place],
            model.work.served[sbs],
        )
        fill(delays, 0)
        while others:
            theirs = contents[lowest_bit(others)]
            others &= others - uint64(1)
            for draw in range(len(delays)):
                delays[draw] += float32(own[draw] == theirs[draw])
        for draw in range(len(delays)):
            union = needs.viewport_backhaul * np.sqrt(delays[draw])
            delays[draw] = min(union, needs.panorama_backhaul) / delays[draw]


@stage
def _update_downlink(model: Any, actions: np.ndarray, block: int) -> None:
    work = model.work
    level_part = work.listeners.shape[1] + work.talkers.shape[1] + block
    powers_changed = False
    if level_part < actions.shape[1]:
        for sbs in range(len(actions)):
            powers_changed |= work.levels[sbs, block] != actions[sbs, level_part]
            work.levels[sbs, block] = actions[sbs, level_part]
    for sbs in range(len(actions)):
        changed = _assign(work, work.listeners, sbs, block, actions[sbs, block])
        place = work.listeners[sbs, block]
        if (changed or powers_changed) and place != NOBODY:
            work.stale[sbs] |= bit(place)
            _receive_downlink(model, sbs, place, block)


@stage
def _update_uplink(model: Any, actions: np.ndarray, block: int) -> None:
    work, changed = model.work, False
    for sbs in range(len(actions)):
        place = actions[sbs, work.listeners.shape[1] + block]
        changed |= _assign(work, work.talkers, sbs, block, place)
    for sbs in range(len(actions)):
        if changed and work.talkers[sbs, block] != NOBODY:
            work.stale[sbs] |= bit(work.talkers[sbs, block])
            _receive_uplink(model, sbs, block)


@stage
def _assign(work: Workings, holders: np.ndarray, sbs: int, block: int, place: int) -> bool:
    """Note who holds a block, and say whether that is new."""
    before, now = holders[sbs, block], place if work.served[sbs] & bit(place) else NOBODY
    holders[sbs, block] = now
    if before != now and before >= 0:
        work.stale[sbs] |= bit(before)
    return before != now


@stage
def _receive_downlink(model: Any, sbs: int, place: int, block: int) -> None:
    cells, draws, work = model.cells, model.draws, model.work
    signal, rest = work.downlink[sbs, block], work.sums[0]
    _start_link(signal, rest, draws.downlink_noise[block])
    for source in range(len(work.served)):
        level = model.needs.power_levels[work.levels[source, block]]
        snr = cells.downlink_snrs[sbs, place, source] * level
        target, role = (signal, SERVING) if source == sbs else (rest, INTERFERING)
        fading = draws.downlink_fading[role, source, block]
        report, renewed = cells.reports[sbs, place, source, block], draws.renewed[source, block]
        if report < 0:
            _add_scaled(target, snr, fading)
        else:
            for draw in range(len(target)):
                target[draw] += snr * (report + renewed[draw] * (fading[draw] - report))
    _finish_link(signal, rest)


@stage
def _receive_uplink(model: Any, sbs: int, block: int) -> None:
    draws, work = model.draws, model.work
    signal, rest = work.uplink[sbs, block], work.sums[0]
    _start_link(signal, rest, draws.uplink_noise[block])
    for cell in range(len(work.served)):
        if work.talkers[cell, block] != NOBODY:
            snr = model.cells.uplink_snrs[cell, work.talkers[cell, block], sbs]
            target, role = (signal, SERVING) if cell == sbs else (rest, INTERFERING)
            _add_scaled(target, snr, draws.uplink_fading[role, cell, block])
    _finish_link(signal, rest)


@stage
def _start_link(signal: np.ndarray, rest: np.ndarray, noise: np.ndarray) -> None:
    for draw in range(len(signal)):
        signal[draw], rest[draw] = ZERO, noise[draw]


@stage
def _finish_link(signal: np.ndarray, rest: np.ndarray) -> None:
    for draw in range(len(signal)):
        signal[draw] = bits_per_hertz(signal[draw] / rest[draw])


@stage
def _add_scaled(target: np.ndarray, factor: float32, values: np.ndarray) -> None:
    for draw in range(len(target)):
        target[draw] += factor * values[draw]


@stage
def _value(model: Any, sbs: int, place: int) -> float32:
    """A frame near the deadline counts in part, which smooths the steps between few draws."""
    needs, cells, work = model.needs, model.cells, model.work
    down, up, backhaul = work.sums[0], work.sums[1], work.backhaul[sbs, place]
    fill(work.sums, _LEAST_EFFICIENCY)
    for block in range(work.listeners.shape[1]):
        if work.listeners[sbs, block] == place:
            _add_scaled(down, ONE, work.downlink[sbs, block])
    cost = cells.prices[sbs, place]
    for block in range(work.talkers.shape[1]):
        if work.talkers[sbs, block] == place:
            cost += cells.tolls[sbs, place, block]
            _add_scaled(up, ONE, work.uplink[sbs, block])
    share = ONE
    for other in range(cells.users.shape[1]):
        if work.served[sbs] & bit(other):
            share = min(share, cells.tracking_shares[sbs, place, other])
    uplink_need, steepness = needs.uplink * share, np.sqrt(float32(len(down)))
    link_weight = ONE / needs.link_limit
    on_time = np.int32(0)  # in 1/1024 of a frame, since a sum of integers vectorises
    for draw in range(len(down)):
        downlink, uplink = needs.downlink / down[draw], uplink_need / up[draw]
        delay = max(downlink + uplink + backhaul[draw], max(downlink, uplink) * link_weight)
        counted = min(max(float32(0.5) + (ONE - delay) * steepness, ZERO), ONE)
        on_time = np.int32(on_time + np.int32(counted * float32(1024)))
    chance = float32(on_time) / float32(1024 * len(down))
    return chance * cells.weights[sbs, place] - cost
