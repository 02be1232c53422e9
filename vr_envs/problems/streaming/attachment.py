"""Which SBS each user is attached to, and at which of its places."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE
from vr_envs.jit.intrinsics import lowest_bit, rolled, unsigned
from vr_envs.jit.simd import where
from vr_envs.network.arrays import Network
from vr_envs.network.hints import following_row
from vr_envs.network.stages import fill
from vr_envs.problems.streaming.arrays import State
from vr_envs.problems.streaming.prefetching import fetch_links

HYSTERESIS = float32(2)  # 3 dB
NOBODY = -1


class Queues(NamedTuple):
    """Scratch: each SBS's users so far, in no order."""

    users: np.ndarray  # (SBSs, places)
    strengths: np.ndarray
    weakest: np.ndarray  # (SBSs,): the first free position, or else the weakest user's

    @classmethod
    def allocate(cls, num_sbs: int, num_places: int) -> "Queues":
        users, strengths = (np.zeros((num_sbs, num_places), kind) for kind in (np.int32, float32))
        return cls(users, strengths, np.zeros(num_sbs, np.uintp))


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
    for index in range(len(rows)):
        env = unsigned(rows[index])
        gains, links = network.mean_gains[env], state.links[env]
        fetch_links(network, state, following_row(rows, index))
        fill(queues.users, NOBODY)
        fill(queues.strengths, -1)
        fill(queues.weakest, 0)
        for newcomer in range(len(links)):
            user = newcomer
            while user != NOBODY:
                sbs, strength = _best_open(gains[unsigned(user)], links[user].sbs, user, queues)
                user = _join(queues, unsigned(sbs), user, strength)
        for sbs in range(len(queues.users)):
            for user in queues.users[sbs]:
                if user != NOBODY and links[user].sbs != sbs:
                    state.handovers[env, sbs] += links[user].sbs != NOBODY
                    links[user].sbs, links[user].placed = sbs, False
        for sbs in range(len(queues.users)):
            network.occupied[env, sbs] = _take_places(
                network.candidates[env, sbs], queues, links, sbs
            )


@stage
def _outranks(user: int, strength: float32, rival: int, rivals_strength: float32) -> bool:
    return (strength > rivals_strength) | ((strength == rivals_strength) & (user < rival))


@stage
def _best_open(gains: np.ndarray, present: int, user: int, queues: Queues) -> tuple[int, float32]:
    """Nearly always the strongest of all, so the queues are consulted only if that one refuses."""
    best, best_strength = 0, float32(-1)
    for sbs in rolled(len(gains)):
        strength = _strength(gains, present, sbs)
        best, best_strength = (
            where(strength > best_strength, sbs, best),
            max(strength, best_strength),
        )
    if _is_open(queues, best, user, best_strength):
        return best, best_strength
    best, best_strength = 0, float32(-1)
    for sbs in rolled(len(gains)):
        strength = _strength(gains, present, sbs)
        if strength > best_strength and _is_open(queues, sbs, user, strength):
            best, best_strength = sbs, strength
    return best, best_strength


@stage
def _strength(gains: np.ndarray, present: int, sbs: int) -> float32:
    return gains[sbs] * where(sbs == present, HYSTERESIS, ONE)


@stage
def _is_open(queues: Queues, sbs: int, user: int, strength: float32) -> bool:
    weakest = unsigned(sbs), queues.weakest[unsigned(sbs)]
    return _outranks(user, strength, queues.users[weakest], queues.strengths[weakest])


@stage
def _join(queues: Queues, sbs: int, user: int, strength: float32) -> int:
    """Take a free position, or the weakest user's. Returns whom that pushes out, if anybody."""
    users, strengths, position = queues.users[sbs], queues.strengths[sbs], queues.weakest[sbs]
    pushed_out = users[position]
    users[position], strengths[position] = user, strength
    if users[-1] == NOBODY:
        position += unsigned(1)
    else:
        for other in rolled(unsigned(len(users))):
            weaker = _outranks(users[position], strengths[position], users[other], strengths[other])
            position = where(weaker, other, position)
    queues.weakest[sbs] = position
    return int(pushed_out)


@stage
def _take_places(places: np.ndarray, queues: Queues, links: np.ndarray, sbs: int) -> uint64:
    """Stayers keep their places, and newcomers take the lowest free. Returns `occupied`."""
    occupied, waiting = uint64(0), 0
    for place in rolled(len(places)):
        link = links[unsigned(max(places[place], 0))]
        stays = (places[place] != NOBODY) & (link.sbs == sbs) & link.placed
        places[place] = where(stays, places[place], NOBODY)
        occupied |= uint64(stays) << uint64(place)
        waiting += int(queues.users[sbs, place] != NOBODY) - int(stays)
    for _ in range(waiting):
        user, free = _strongest_unplaced(queues, links, sbs), lowest_bit(~occupied)
        places[free], links[user].placed = user, True
        occupied |= uint64(1) << uint64(free)
    return occupied


@stage
def _strongest_unplaced(queues: Queues, links: np.ndarray, sbs: int) -> int:
    best, best_strength = NOBODY, float32(-1)
    for position, user in enumerate(queues.users[sbs]):
        strength = queues.strengths[sbs, position]
        if (
            user != NOBODY
            and not links[user].placed
            and _outranks(user, strength, best, best_strength)
        ):
            best, best_strength = user, strength
    return best
