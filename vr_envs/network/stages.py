"""The stages of a slot that every kernel shares."""

from typing import Any

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import flat, unsigned
from vr_envs.jit.simd import WIDTH, load, repeated, store
from vr_envs.network.arrays import SCORE, Network

ILLEGAL_ACTION = -1


@kernel
def all_legal(actions: np.ndarray, choices: np.ndarray, start: int, stop: int) -> bool:
    """Whether these rows' actions are all from 0 up to `choices`, one network's limits, flat."""
    signs = 0
    for env in range(start, stop):
        parts = flat(actions[unsigned(env)])
        for index in range(len(choices)):
            signs |= parts[index] | (choices[index] - 1 - parts[index])
    return signs >= 0


@stage
def fill(array: np.ndarray, value: Any) -> None:
    cells = flat(array)
    for index in range(len(cells)):
        cells[index] = value


@stage
def total_infos(outcome: Any, env: int) -> None:
    """Sum the SBSs' infos for the network, and pay out the scores as rewards."""
    num_sbs, num_infos = outcome.sbs_infos.shape[1:]
    for start in range(0, num_infos, WIDTH):
        totals = repeated(float32(0))
        for sbs in range(num_sbs):
            totals = totals + load(outcome.sbs_infos[env, sbs], start, num_infos)
            outcome.rewards[env, sbs] = outcome.sbs_infos[env, sbs, SCORE]
        store(outcome.infos[env], start, num_infos, totals)
    outcome.team_rewards[env] = outcome.infos[env, SCORE]


@stage
def hand_out(network: Network, env: int, observations: np.ndarray) -> bool:
    """End the slot: copy the observations out, and say whether the simulator is due to act."""
    source, target = flat(network.observations[env]), flat(observations[env])
    for index in range(len(source)):
        target[index] = source[index]
    network.slots[env] += 1
    return network.slots[env] >= network.event_slots[env]
