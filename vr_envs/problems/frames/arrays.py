"""The arrays that both papers' kernels read and write."""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.config import NetworkConfig
from vr_envs.jit.simd import WIDTH
from vr_envs.network.arrays import SCORE, Outcome, record

ON_TIME, SERVED, FIRST_MEAN = SCORE, 1, 2  # columns of the infos; the delays' means come first


class FrameOutcome(NamedTuple):
    """An `Outcome`, with what became of each candidate's frame."""

    rewards: np.ndarray
    team_rewards: np.ndarray
    infos: np.ndarray
    sbs_infos: np.ndarray
    user_ids: np.ndarray  # (SBSs, candidates), as are those below
    served: np.ndarray
    on_time: np.ndarray
    contents: np.ndarray  # -1 where not served
    delays_s: np.ndarray  # 0 where not served
    delay_parts_s: np.ndarray  # (SBSs, candidates, parts)

    @classmethod
    def extending(cls, shared: Outcome, num_parts: int) -> "FrameOutcome":
        places = shared.user_ids.shape
        return cls(
            *shared,
            served=np.zeros(places, bool),
            on_time=np.zeros(places, bool),
            contents=np.zeros(places, np.int32),
            delays_s=np.zeros(places, float32),
            delay_parts_s=np.zeros((*places, num_parts), float32),
        )


class Requests(NamedTuple):
    """A (users, contents) table for each network."""

    tastes: np.ndarray  # the period's request distributions
    probabilities: np.ndarray  # the tastes, after any drift or dwelling
    cdf: np.ndarray  # those, summed over the contents so far


class FrameConstants(NamedTuple):
    """The constants of the stages that both kernels share."""

    deadline_s: float32
    link_limit_s: float32
    num_means: int  # infos, from FIRST_MEAN on, that are means over the served users
    served_offset: int  # in an observation; the on_time feature follows it


CLAIM = record(sbs=np.uint32, place=np.uint32, user=np.uint32, rank=np.uint32)


class Served(NamedTuple):
    """Scratch: the users served in the slot being played, SBS by SBS and strongest first."""

    claims: np.ndarray  # (SBSs,): a bit for each place that the SBS claims
    claimed: np.ndarray  # of CLAIM: the same as a list
    best_rank: np.ndarray  # (users,)
    first: np.ndarray  # (SBSs + 1,): where each SBS's users start in the lists below
    position: np.ndarray  # (SBSs, candidates): where a place is in them, or -1
    sbs: np.ndarray
    place: np.ndarray
    user: np.ndarray
    content: np.ndarray


def allocate_served(config: NetworkConfig) -> Served:
    most = config.num_sbs * config.max_candidates
    return Served(
        np.zeros(config.num_sbs, uint64),
        np.zeros(most, CLAIM),
        np.zeros(config.num_users, np.uint16),
        np.zeros(config.num_sbs + 1, np.uint32),
        np.zeros((config.num_sbs, config.max_candidates), np.int32),
        *np.zeros((4, most + WIDTH), np.uint32),
    )
