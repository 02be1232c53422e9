"""The arrays that every slot kernel reads and writes."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.config import NetworkConfig
from vr_envs.jit.simd import WIDTH

SCORE = 0
ON_TIME, SERVED, FIRST_MEAN = 0, 1, 2  # columns of the infos; the delays' means come first


class Network(NamedTuple):
    """A row for each network of a batch."""

    keys: np.ndarray  # of the episode's random draws
    slots: np.ndarray  # played in the episode
    event_slots: np.ndarray  # when the simulator must next refresh, or end the episode
    mean_gains: np.ndarray  # (users, SBSs); the deployment's own array
    candidates: np.ndarray  # (SBSs, candidates): users, strongest first; -1 at an empty place
    occupied: np.ndarray  # (SBSs,): a bit for each place that holds a user
    claim_ranks: np.ndarray  # (SBSs, candidates): of those who claim a user, the highest wins
    request_cdf: np.ndarray  # (users, contents)
    observations: np.ndarray  # (SBSs, observation size)


class Outcome(NamedTuple):
    """The last slot, a row for each network. The next slot overwrites these arrays."""

    rewards: np.ndarray  # (SBSs,)
    infos: np.ndarray  # (infos,)
    sbs_infos: np.ndarray  # (SBSs, infos)
    user_ids: np.ndarray  # (SBSs, candidates), as are those below
    served: np.ndarray
    on_time: np.ndarray
    contents: np.ndarray  # -1 where not served
    delays_s: np.ndarray  # 0 where not served
    delay_parts_s: np.ndarray  # (SBSs, candidates, parts)


class Served(NamedTuple):
    """Scratch: the users served in the slot being played, SBS by SBS and strongest first."""

    claims: np.ndarray  # (SBSs,): a bit for each place that the SBS claims
    best_rank: np.ndarray  # (users,)
    first: np.ndarray  # (SBSs + 1,): where each SBS's users start in the lists below
    position: np.ndarray  # (SBSs, candidates): where a place is in them, or -1
    sbs: np.ndarray
    place: np.ndarray
    user: np.ndarray
    content: np.ndarray


class Rules(NamedTuple):
    """The constants of the shared stages."""

    deadline_s: float32
    num_means: int  # infos, from FIRST_MEAN on, that are means over the served users
    served_at: int  # in an observation; the on_time feature follows it


def allocate_network(
    config: NetworkConfig, mean_gains: np.ndarray, observation_size: int
) -> Network:
    num_envs = len(mean_gains)
    places = (num_envs, config.num_sbs, config.max_candidates)
    return Network(
        keys=np.zeros(num_envs, uint64),
        slots=np.zeros(num_envs, np.int64),
        event_slots=np.zeros(num_envs, np.int64),
        mean_gains=mean_gains,
        candidates=np.zeros(places, np.int32),
        occupied=np.zeros(places[:2], uint64),
        claim_ranks=np.zeros(places, np.uint16),
        request_cdf=np.zeros((num_envs, config.num_users, config.num_contents), float32),
        observations=np.zeros((*places[:2], observation_size), float32),
    )


def allocate_outcome(places: tuple[int, int, int], num_infos: int, num_parts: int) -> Outcome:
    return Outcome(
        rewards=np.zeros(places[:2], float32),
        infos=np.zeros((places[0], num_infos), float32),
        sbs_infos=np.zeros((*places[:2], num_infos), float32),
        user_ids=np.zeros(places, np.int32),
        served=np.zeros(places, bool),
        on_time=np.zeros(places, bool),
        contents=np.zeros(places, np.int32),
        delays_s=np.zeros(places, float32),
        delay_parts_s=np.zeros((*places, num_parts), float32),
    )


def allocate_served(config: NetworkConfig) -> Served:
    most = config.num_sbs * config.max_candidates
    return Served(
        np.zeros(config.num_sbs, uint64),
        np.zeros(config.num_users, np.uint16),
        np.zeros(config.num_sbs + 1, np.uint32),
        np.zeros((config.num_sbs, config.max_candidates), np.int32),
        *np.zeros((4, most + WIDTH), np.uint32),
    )
