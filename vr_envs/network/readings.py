"""Figures that are worked out from a simulator's arrays only when somebody asks."""

from typing import Any

import numpy as np

from vr_envs.network.arrays import Network, by_place
from vr_envs.network.observation_layout import BOUND, DB_PER_UNIT


def sums_by_user(outcome: Any, num_users: int) -> dict[str, np.ndarray]:
    """Each of a problem's own outcome arrays, summed over a user's places: (networks, users)."""
    occupied = envs, _, _ = np.nonzero(outcome.user_ids >= 0)
    sums = {}
    for name, values in by_place(outcome).items():
        sums[name] = np.zeros((len(values), num_users, *values.shape[3:]), values.dtype)
        np.add.at(sums[name], (envs, outcome.user_ids[occupied]), values[occupied])
    return sums


def link_snrs(network: Network, sbs_snr: float) -> np.ndarray:
    """(networks, users, SBSs): every link's mean SNR, in an observation's units."""
    snr = np.maximum(network.mean_gains * np.float32(sbs_snr), 1e-30)
    return np.clip(np.log10(snr) * (10 / DB_PER_UNIT), -BOUND, BOUND)


def cross_gains(network: Network) -> np.ndarray:
    """(networks, SBSs, candidates, SBSs): each candidate's mean gain to every SBS; 0 if empty."""
    envs = np.arange(len(network.candidates))[:, None, None]
    return network.mean_gains[envs, network.candidates] * (network.candidates >= 0)[..., None]
