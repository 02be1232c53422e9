"""The stages of a slot that every kernel shares."""

from typing import Any

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import stage
from vr_envs.jit.intrinsics import flat
from vr_envs.jit.simd import WIDTH, load, repeated, store
from vr_envs.network.arrays import SCORE, Network


@stage
def fill(array: np.ndarray, value: Any) -> None:
    cells = flat(array)
    for index in range(len(cells)):
        cells[index] = value


@stage
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Of 32-bit numbers."""
    for start in range(0, len(source), WIDTH):
        store(target, start, len(source), load(source, start, len(source)))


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
def advance(network: Network, env: int) -> bool:
    """End the slot, and say whether the simulator is due to act."""
    network.slots[env] += 1
    return network.slots[env] >= network.event_slots[env]
