"""The arrays that every slot kernel reads and writes."""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32, uint64

from vr_envs.config import NetworkConfig

SCORE = 0  # the column of the infos that holds it


def record(**fields: type | np.dtype) -> np.dtype:
    """A dtype whose fields are attributes, in compiled code and out of it."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


class Network(NamedTuple):
    """A row for each network of a batch."""

    keys: np.ndarray  # of the episode's random draws
    slots: np.ndarray  # played in the episode
    event_slots: np.ndarray  # when the simulator must next refresh, or end the episode
    mean_gains: np.ndarray  # (users, SBSs); the deployment's own array
    candidates: np.ndarray  # (SBSs, candidates): users; -1 at an empty place
    occupied: np.ndarray  # (SBSs,): a bit for each place that holds a user
    claim_ranks: np.ndarray  # (SBSs, candidates): of those who claim a user, the highest wins
    observations: np.ndarray  # (SBSs, observation size)


class Outcome(NamedTuple):
    """The last slot, a row for each network. The next slot overwrites these arrays.

    A problem's own named tuple starts with these fields, and adds (SBSs, candidates, ...) arrays.
    """

    rewards: np.ndarray  # (SBSs,)
    team_rewards: np.ndarray  # (): what one controller of all the SBSs earns
    infos: np.ndarray  # (infos,)
    sbs_infos: np.ndarray  # (SBSs, infos)
    user_ids: np.ndarray  # (SBSs, candidates)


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
        observations=np.zeros((*places[:2], observation_size), float32),
    )


def allocate_outcome(network: Network, num_infos: int) -> Outcome:
    places = network.candidates.shape
    return Outcome(
        rewards=np.zeros(places[:2], float32),
        team_rewards=np.zeros(places[0], float32),
        infos=np.zeros((places[0], num_infos), float32),
        sbs_infos=np.zeros((*places[:2], num_infos), float32),
        user_ids=np.zeros(places, np.int32),
    )


def by_place(outcome: Any) -> dict[str, np.ndarray]:
    """The arrays that a problem has added to its outcome."""
    return {name: getattr(outcome, name) for name in outcome._fields[len(Outcome._fields) :]}
