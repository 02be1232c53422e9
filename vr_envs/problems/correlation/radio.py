"""Resource blocks: who claims whom, and the rates (3) and (5) that the blocks carry."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, bits_per_hertz
from vr_envs.jit.intrinsics import flat, rolled, signed, unsigned
from vr_envs.jit.simd import WIDTH, Lanes, convert, gather, load, repeated, store, where
from vr_envs.network.stages import fill
from vr_envs.physics.fading import (
    DOWNLINK,
    UPLINK,
    Draws,
    Fading,
    draw_fading,
    drawn,
    is_shaped,
    link_number,
    list_links,
    receive,
    shaped_powers,
)
from vr_envs.problems.correlation.arrays import Constants, Receivers, Scratch
from vr_envs.problems.correlation.world import ENERGY_J, World

Links = tuple[Lanes, Lanes, Lanes]  # each one's SBS, block and user


@stage
def claim(actions: np.ndarray, constants: Constants, claims: np.ndarray) -> None:
    """An SBS claims the users to which it gives at least one block each way."""
    for sbs in range(len(claims)):
        down, up = uint64(0), uint64(0)
        for block in rolled(constants.num_downlink_blocks):
            down |= uint64(1) << uint64(actions[sbs, block])
        for block in rolled(constants.num_uplink_blocks):
            up |= uint64(1) << uint64(actions[sbs, unsigned(constants.num_downlink_blocks + block)])
        claims[sbs] = down & up


@stage
def set_powers(world: World, scratch: Scratch, env: int, actions: np.ndarray) -> None:
    """Apply each SBS's power levels, where it has any, and count the energy that it radiates."""
    constants = world.constants
    first = constants.num_downlink_blocks + constants.num_uplink_blocks
    for sbs in rolled(len(actions)):
        full_blocks = float32(constants.num_downlink_blocks)
        if constants.power_control:
            full_blocks = ZERO
            for block in rolled(constants.num_downlink_blocks):
                level = world.power_levels[unsigned(actions[sbs, unsigned(first + block)])]
                scratch.block_snrs[sbs, block] = level * constants.sbs_snr
                full_blocks += level
        world.outcome.sbs_infos[env, sbs, ENERGY_J] = full_blocks * constants.block_energy_j


@stage
def downlink_efficiency(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, links: Links
) -> Lanes:
    """(3), in bit/s/Hz on one block: every other SBS interferes, at its power on that block."""
    (cells, blocks, users), num_sbs = links, gains.shape[1]
    block_snrs, draws = scratch.block_snrs, scratch.draws
    for sbs in range(num_sbs):
        list_links(draws, sbs, link_number(users, sbs, DOWNLINK, blocks))
    draw_fading(fading, draws.links, draws.powers)
    signal, rest = repeated(ZERO), repeated(ONE)
    for sbs in range(num_sbs):
        snrs = repeated(constants.sbs_snr)
        if constants.power_control:
            snrs = gather(block_snrs[sbs], blocks)
        power = snrs * gather(flat(gains), users * num_sbs + sbs) * drawn(draws, sbs)
        signal, rest = receive(signal, rest, power, cells == sbs)
    if is_shaped(fading):
        snrs = gather(flat(block_snrs), cells * block_snrs.shape[1] + blocks)
        signal = snrs * _shaped_gains(gains, fading, draws, links, DOWNLINK)
    return bits_per_hertz(signal / rest)


@stage
def uplink_efficiency(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, links: Links
) -> Lanes:
    """(5), in bit/s/Hz on one block: the users that the other SBSs serve on it interfere."""
    (cells, blocks, _), num_sbs, draws = links, gains.shape[1], scratch.draws
    for cell in range(num_sbs):
        talking = gather(scratch.talkers[cell], blocks)
        users = convert(max(talking, 0), np.uint32)
        snrs = where(talking < 0, ZERO, constants.user_snr)
        store(scratch.heard[cell], 0, WIDTH, snrs * gather(flat(gains), users * num_sbs + cells))
        list_links(draws, cell, link_number(users, cells, UPLINK, blocks))
    draw_fading(fading, draws.links, draws.powers)
    signal, rest = repeated(ZERO), repeated(ONE)
    for cell in range(num_sbs):
        power = load(scratch.heard[cell], 0, WIDTH) * drawn(draws, cell)
        signal, rest = receive(signal, rest, power, cells == cell)
    if is_shaped(fading):
        signal = constants.user_snr * _shaped_gains(gains, fading, draws, links, UPLINK)
    return bits_per_hertz(signal / rest)


@stage
def _shaped_gains(
    gains: np.ndarray, fading: Fading, draws: Draws, links: Links, direction: int
) -> Lanes:
    cells, blocks, users = links
    powers = shaped_powers(fading, link_number(users, cells, direction, blocks), draws)
    return gather(flat(gains), users * gains.shape[1] + cells) * powers


@stage
def send_downlink(
    actions: np.ndarray, gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch
) -> None:
    receivers = scratch.receivers
    count = _list_receivers(actions, 0, constants.num_downlink_blocks, scratch)
    for start in range(0, count, WIDTH):
        links = _links(receivers, start, count)
        efficiency = downlink_efficiency(gains, fading, constants, scratch, links)
        store(receivers.efficiency, start, start + WIDTH, efficiency)
    _sum_by_user(scratch, count, DOWNLINK)


@stage
def send_uplink(
    actions: np.ndarray, gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch
) -> None:
    receivers, first = scratch.receivers, constants.num_downlink_blocks
    count = _list_receivers(actions, first, constants.num_uplink_blocks, scratch)
    fill(scratch.talkers, -1)
    for each in rolled(count):
        scratch.talkers[receivers.cell[each], receivers.block[each]] = receivers.user[each]
    for start in range(0, count, WIDTH):
        links = _links(receivers, start, count)
        efficiency = uplink_efficiency(gains, fading, constants, scratch, links)
        store(receivers.efficiency, start, start + WIDTH, efficiency)
    _sum_by_user(scratch, count, UPLINK)


@stage
def _list_receivers(actions: np.ndarray, first: int, num_blocks: int, scratch: Scratch) -> int:
    """List the blocks that reach a served user. The others are wasted, and draw no fading."""
    served, receivers, count = scratch.served, scratch.receivers, unsigned(0)
    for sbs in range(len(actions)):
        for block in rolled(num_blocks):
            index = served.position[sbs, unsigned(actions[sbs, unsigned(first + block)])]
            receivers.cell[count], receivers.block[count], receivers.position[count] = (
                sbs,
                block,
                index,
            )
            count += unsigned(index >= 0)
    for each in rolled(count):
        receivers.user[each] = served.user[receivers.position[each]]
    return signed(count)


@stage
def _links(receivers: Receivers, start: int, count: int) -> Links:
    cells, blocks = load(receivers.cell, start, count), load(receivers.block, start, count)
    return cells, blocks, load(receivers.user, start, count)


@stage
def _sum_by_user(scratch: Scratch, count: int, direction: int) -> None:
    sums, receivers = scratch.efficiencies[direction], scratch.receivers
    for start in range(0, signed(scratch.served.first[-1]), WIDTH):
        store(sums, start, start + WIDTH, repeated(ZERO))
    for each in rolled(count):
        sums[receivers.position[each]] += receivers.efficiency[each]
