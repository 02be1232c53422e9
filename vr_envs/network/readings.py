"""Figures that are worked out from a simulator's arrays only when somebody asks."""

import numpy as np

from vr_envs.network.arrays import Outcome
from vr_envs.network.observation_layout import BOUND, DB_PER_UNIT
from vr_envs.problems.base import Problem


def by_user(
    outcome: Outcome, num_users: int, delay_parts: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """(networks, users) arrays. Where a user was not served, numbers are -1 and delays NaN."""
    served = envs, sbs, _ = np.nonzero(outcome.served)
    users = outcome.user_ids[served]

    def spread(values: np.ndarray, elsewhere: float) -> np.ndarray:
        result = np.full((len(outcome.served), num_users), elsewhere, values.dtype)
        result[envs, users] = values
        return result

    parts_s = zip(delay_parts, outcome.delay_parts_s[served].T, strict=True)
    return {
        "sbs": spread(sbs, -1),
        "served": spread(outcome.served[served], False),
        "on_time": spread(outcome.on_time[served], False),
        "content": spread(outcome.contents[served], -1),
        "delay_s": spread(outcome.delays_s[served], np.nan),
        **{f"{name}_delay_s": spread(values, np.nan) for name, values in parts_s},
    }


def state(problem: Problem) -> np.ndarray:
    snr = np.maximum(problem.deployment.mean_gains * np.float32(problem.config.sbs_snr), 1e-30)
    snr_units = np.clip(np.log10(snr) * (10 / DB_PER_UNIT), -BOUND, BOUND)
    parts = (problem.network.observations, snr_units, problem.deployment.request_probabilities)
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)


def cross_gains(problem: Problem) -> np.ndarray:
    """(networks, SBSs, candidates, SBSs): each candidate's mean gain to every SBS; 0 if empty."""
    candidates = problem.network.candidates
    envs = np.arange(len(candidates))[:, None, None]
    return problem.deployment.mean_gains[envs, candidates] * (candidates >= 0)[..., None]
