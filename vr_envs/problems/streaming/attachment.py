"""Which SBS each user is attached to, and at which of its places."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.stages import fill
from vr_envs.problems.streaming.arrays import State

HYSTERESIS = float32(2)  # 3 dB
NOBODY = -1


class Queues(NamedTuple):
    """Scratch: each SBS's users so far, strongest first."""

    users: np.ndarray  # (SBSs, places)
    strengths: np.ndarray

    @classmethod
    def allocate(cls, num_sbs: int, num_places: int) -> "Queues":
        return cls(*(np.zeros((num_sbs, num_places), kind) for kind in (np.int32, float32)))


def deal_evenly(network: Network, num_users: int, rows: np.ndarray) -> None:
    """Without a radio, users go to the SBSs in turn."""
    num_sbs, num_places = network.candidates.shape[1:]
    users = np.arange(num_sbs * num_places).reshape(num_places, num_sbs).T
    network.candidates[rows] = np.where(users < num_users, users, NOBODY)
    network.occupied[rows] = (users < num_users) @ (1 << np.arange(num_places, dtype=uint64))


@kernel
def attach(network: Network, state: State, queues: Queues, rows: np.ndarray) -> None:
    """As if all user-SBS pairs were taken from the strongest down, but without sorting them.

    Each user joins the strongest SBS that has room or a weaker user, who then looks again. Of equal
    pairs, the lower user comes first, and then the lower SBS.
    """
    for row in rows:
        env = unsigned(row)
        gains, links = network.mean_gains[env], state.links[env]
        fill(queues.users, NOBODY)
        fill(queues.strengths, -1)
        for newcomer in range(len(links)):
            user = newcomer
            while user != NOBODY:
                sbs, strength = _best_open(gains[unsigned(user)], links[user].sbs, user, queues)
                user = _join(queues.users[sbs], queues.strengths[sbs], user, strength)
        for sbs in range(len(queues.users)):
            for user in queues.users[sbs]:
                if user != NOBODY and links[user].sbs != sbs:
                    state.handovers[env, sbs] += links[user].sbs != NOBODY
                    links[user].sbs, links[user].placed = sbs, False
        for sbs in range(len(queues.users)):
            places = network.candidates[env, sbs]
            network.occupied[env, sbs] = _take_places(places, queues.users[sbs], links, sbs)


@stage
def _outranks(user: int, strength: float32, rival: int, rivals_strength: float32) -> bool:
    return (strength > rivals_strength) | ((strength == rivals_strength) & (user < rival))


@stage
def _best_open(gains: np.ndarray, present: int, user: int, queues: Queues) -> tuple[int, float32]:
    best, best_strength, last = 0, float32(-1), unsigned(queues.users.shape[1] - 1)
    for sbs in range(len(gains)):
        strength = gains[sbs] * HYSTERESIS if sbs == present else gains[sbs]
        is_open = _outranks(user, strength, queues.users[sbs, last], queues.strengths[sbs, last])
        better = is_open & (strength > best_strength)
        best, best_strength = (sbs if better else best), (strength if better else best_strength)
    return best, best_strength


@stage
def _join(users: np.ndarray, strengths: np.ndarray, user: int, strength: float32) -> int:
    """Insert a user in order. Returns whom that pushes out, if anybody."""
    place = len(users) - 1
    pushed_out = users[place]
    while place and _outranks(user, strength, users[place - 1], strengths[place - 1]):
        users[place], strengths[place] = users[place - 1], strengths[place - 1]
        place -= 1
    users[place], strengths[place] = user, strength
    return int(pushed_out)


@stage
def _take_places(places: np.ndarray, queue: np.ndarray, links: np.ndarray, sbs: int) -> uint64:
    """Stayers keep their places, and newcomers take the lowest free. Returns `occupied`."""
    occupied = uint64(0)
    for place in range(len(places)):
        user = places[place]
        if user != NOBODY and links[user].sbs == sbs and links[user].placed:
            occupied |= uint64(1) << uint64(place)
        else:
            places[place] = NOBODY
    free = 0
    for user in queue:
        if user != NOBODY and not links[user].placed:
            while places[free] != NOBODY:
                free += 1
            places[free], links[user].placed = user, True
            occupied |= uint64(1) << uint64(free)
    return occupied
