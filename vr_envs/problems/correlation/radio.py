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
from vr_envs.problems.correlation.arrays import BLOCK, CELL, POSITION, USER, Constants, Scratch
from vr_envs.problems.correlation.world import ENERGY_J, World
from vr_envs.problems.frames.arrays import Served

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
def draw_channels(
    gains: np.ndarray,
    fading: Fading,
    constants: Constants,
    scratch: Scratch,
    down: Links,
    up: Links,
) -> None:
    """The fading between these receivers and every cell: its SBS, or its user on that block."""
    (_, down_blocks, down_users), (up_cells, up_blocks, _) = down, up
    draws, num_sbs = scratch.draws, gains.shape[1]
    for cell in range(num_sbs):
        list_links(draws, cell, link_number(down_users, cell, DOWNLINK, down_blocks))
        talking = gather(scratch.talkers[cell], up_blocks)
        users = convert(max(talking, 0), np.uint32)
        list_links(draws, num_sbs + cell, link_number(users, up_cells, UPLINK, up_blocks))
        snrs = where(talking < 0, ZERO, constants.user_snr)
        store(scratch.heard[cell], 0, WIDTH, snrs * gather(flat(gains), users * num_sbs + up_cells))
    draw_fading(fading, draws.links, draws.powers)


@stage
def downlink_efficiency(
    gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch, links: Links
) -> Lanes:
    """(3), in bit/s/Hz on one block: every other SBS interferes, at its power on that block."""
    (cells, blocks, users), num_sbs = links, gains.shape[1]
    block_snrs, draws = scratch.block_snrs, scratch.draws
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
    cells, num_sbs, draws = links[0], gains.shape[1], scratch.draws
    signal, rest = repeated(ZERO), repeated(ONE)
    for cell in range(num_sbs):
        power = load(scratch.heard[cell], 0, WIDTH) * drawn(draws, num_sbs + cell)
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
def list_receivers(actions: np.ndarray, constants: Constants, scratch: Scratch) -> tuple[int, int]:
    """List the blocks that reach a served user, and return how many they are, down and up.

    The others are wasted, and draw no fading.
    """
    first_up, talkers = constants.num_downlink_blocks, scratch.receivers[UPLINK]
    num_down = _list(actions, 0, first_up, scratch.served, scratch.receivers[DOWNLINK])
    num_up = _list(actions, first_up, constants.num_uplink_blocks, scratch.served, talkers)
    fill(scratch.talkers, -1)
    for each in rolled(num_up):
        scratch.talkers[talkers[CELL, each], talkers[BLOCK, each]] = talkers[USER, each]
    return num_down, num_up


@stage
def rate_blocks(
    gains: np.ndarray,
    fading: Fading,
    constants: Constants,
    scratch: Scratch,
    counts: tuple[int, int],
) -> None:
    """Both directions side by side, so that the processor overlaps their work."""
    receivers, by_block = scratch.receivers, scratch.block_efficiencies
    for start in range(0, max(counts[DOWNLINK], counts[UPLINK]), WIDTH):
        down = _links(receivers[DOWNLINK], start, counts[DOWNLINK])
        up, stop = _links(receivers[UPLINK], start, counts[UPLINK]), start + WIDTH
        draw_channels(gains, fading, constants, scratch, down, up)
        store(
            by_block[DOWNLINK],
            start,
            stop,
            downlink_efficiency(gains, fading, constants, scratch, down),
        )
        store(
            by_block[UPLINK], start, stop, uplink_efficiency(gains, fading, constants, scratch, up)
        )


@stage
def sum_by_user(scratch: Scratch, counts: tuple[int, int]) -> None:
    for direction in (DOWNLINK, UPLINK):
        sums, positions = scratch.efficiencies[direction], scratch.receivers[direction, POSITION]
        for start in range(0, signed(scratch.served.first[-1]), WIDTH):
            store(sums, start, start + WIDTH, repeated(ZERO))
        for each in rolled(counts[direction]):
            sums[positions[each]] += scratch.block_efficiencies[direction, each]


@stage
def _list(
    actions: np.ndarray, first: int, num_blocks: int, served: Served, table: np.ndarray
) -> int:
    count = unsigned(0)
    for sbs in range(len(actions)):
        for block in rolled(num_blocks):
            index = served.position[sbs, actions[sbs, unsigned(first + block)]]
            table[CELL, count], table[BLOCK, count], table[POSITION, count] = sbs, block, index
            count += unsigned(index >= 0)
    for each in rolled(count):
        table[USER, each] = served.user[table[POSITION, each]]
    return signed(count)


@stage
def _links(table: np.ndarray, start: int, count: int) -> Links:
    cells, blocks = load(table[CELL], start, count), load(table[BLOCK], start, count)
    return cells, blocks, load(table[USER], start, count)
