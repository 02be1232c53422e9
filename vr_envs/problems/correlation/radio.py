"""Resource blocks: who claims whom, and the rates (3) and (5) that the blocks carry."""

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import stage
from vr_envs.jit.fastmath import ONE, ZERO, bits_per_hertz
from vr_envs.jit.intrinsics import flat, keep_rolled, signed, unsigned
from vr_envs.jit.simd import WIDTH, Lanes, convert, gather, load, repeated, store, where
from vr_envs.network.stages import fill
from vr_envs.physics.fading import DOWNLINK, UPLINK, Fading, fading_power, link_number, receive
from vr_envs.problems.correlation.arrays import Constants, Receivers, Scratch


@stage
def claim(actions: np.ndarray, constants: Constants, claims: np.ndarray) -> None:
    """An SBS claims the users to which it gives at least one block each way."""
    for sbs in range(len(claims)):
        down, up = uint64(0), uint64(0)
        for block in range(constants.num_downlink_blocks):
            keep_rolled()
            down |= uint64(1) << uint64(actions[sbs, block])
        for block in range(constants.num_uplink_blocks):
            keep_rolled()
            up |= uint64(1) << uint64(actions[sbs, unsigned(constants.num_downlink_blocks + block)])
        claims[sbs] = down & up


@stage
def set_powers(
    actions: np.ndarray, levels: np.ndarray, constants: Constants, scratch: Scratch, sbs: int
) -> float32:
    """Apply an SBS's power levels, where it has any. Returns the energy that it radiates, in J."""
    if not constants.power_control:
        return float32(constants.num_downlink_blocks) * constants.block_energy_j
    first = constants.num_downlink_blocks + constants.num_uplink_blocks
    total = float32(0)
    for block in range(constants.num_downlink_blocks):
        keep_rolled()
        level = levels[unsigned(actions[sbs, unsigned(first + block)])]
        scratch.block_snrs[sbs, block] = level * constants.sbs_snr
        total += level
    return total * constants.block_energy_j


@stage
def downlink_efficiencies(
    actions: np.ndarray, gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch
) -> None:
    """(3): every other SBS interferes, at the power that it gives the block."""
    receivers, num_sbs = scratch.receivers, len(actions)
    count = _list_receivers(actions, 0, constants.num_downlink_blocks, scratch)
    for start in range(0, count, WIDTH):
        cells, blocks, users = _receivers(receivers, start, count)
        signal, rest = repeated(ZERO), repeated(ONE)
        for sbs in range(num_sbs):
            snrs = repeated(constants.sbs_snr)
            if constants.power_control:
                snrs = gather(scratch.block_snrs[sbs], blocks)
            power = snrs * gather(flat(gains), users * num_sbs + sbs)
            power = power * fading_power(fading, link_number(users, sbs, DOWNLINK, blocks))
            signal, rest = receive(signal, rest, power, cells == sbs)
        store(receivers.efficiency, start, start + WIDTH, bits_per_hertz(signal / rest))
    _sum_by_user(scratch, count, DOWNLINK)


@stage
def uplink_efficiencies(
    actions: np.ndarray, gains: np.ndarray, fading: Fading, constants: Constants, scratch: Scratch
) -> None:
    """(5): the users that the other SBSs serve on the same block interfere."""
    receivers, num_sbs = scratch.receivers, len(actions)
    first = constants.num_downlink_blocks
    count = _list_receivers(actions, first, constants.num_uplink_blocks, scratch)
    fill(scratch.talkers, -1)
    for each in range(count):
        keep_rolled()
        scratch.talkers[receivers.cell[each], receivers.block[each]] = receivers.user[each]
    for start in range(0, count, WIDTH):
        cells, blocks, _ = _receivers(receivers, start, count)
        signal, rest = repeated(ZERO), repeated(ONE)
        for cell in range(num_sbs):
            talkers = gather(scratch.talkers[cell], blocks)
            users = convert(max(talkers, 0), np.uint32)
            snrs = where(talkers < 0, ZERO, constants.user_snr)
            power = snrs * gather(flat(gains), users * num_sbs + cells)
            power = power * fading_power(fading, link_number(users, cells, UPLINK, blocks))
            signal, rest = receive(signal, rest, power, cells == cell)
        store(receivers.efficiency, start, start + WIDTH, bits_per_hertz(signal / rest))
    _sum_by_user(scratch, count, UPLINK)


@stage
def _list_receivers(actions: np.ndarray, first: int, num_blocks: int, scratch: Scratch) -> int:
    """List the blocks that reach a served user. The others are wasted, and draw no fading."""
    served, receivers, count = scratch.served, scratch.receivers, unsigned(0)
    for sbs in range(len(actions)):
        for block in range(num_blocks):
            keep_rolled()
            index = served.position[sbs, unsigned(actions[sbs, unsigned(first + block)])]
            receivers.cell[count], receivers.block[count], receivers.position[count] = (
                sbs,
                block,
                index,
            )
            count += unsigned(index >= 0)
    for each in range(count):
        keep_rolled()
        receivers.user[each] = served.user[receivers.position[each]]
    return signed(count)


@stage
def _receivers(receivers: Receivers, start: int, count: int) -> tuple[Lanes, Lanes, Lanes]:
    cells, blocks = load(receivers.cell, start, count), load(receivers.block, start, count)
    return cells, blocks, load(receivers.user, start, count)


@stage
def _sum_by_user(scratch: Scratch, count: int, direction: int) -> None:
    sums, receivers = scratch.efficiencies[direction], scratch.receivers
    for start in range(0, signed(scratch.served.first[-1]), WIDTH):
        store(sums, start, start + WIDTH, repeated(ZERO))
    for each in range(count):
        keep_rolled()
        sums[receivers.position[each]] += receivers.efficiency[each]
