"""Each SBS's candidates: by default, the strongest users within its reach."""

import numpy as np
from numpy import uint64

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment
from vr_envs.network.stages import fill


@kernel
def choose_strongest(
    deployment: Deployment, network: Network, reach_m: float, rows: np.ndarray
) -> None:
    for row in rows:
        for sbs in range(network.candidates.shape[1]):
            _choose_candidates(deployment, network, reach_m, unsigned(row), sbs)


@stage
def _choose_candidates(
    deployment: Deployment, network: Network, reach_m: float, env: int, sbs: int
) -> None:
    """The strongest users in coverage, by insertion; of equals, the lower number comes first."""
    gains, chosen = deployment.mean_gains[env], network.candidates[env, sbs]
    fill(chosen, -1)
    count = 0
    for user in range(len(gains)):
        east_m, north_m = offset_m(deployment, env, sbs, user)
        if east_m**2 + north_m**2 > reach_m**2 or gains[user, sbs] == 0:
            continue
        place = count
        while place > 0 and gains[unsigned(chosen[place - 1]), sbs] < gains[user, sbs]:
            if place < len(chosen):
                chosen[place] = chosen[place - 1]
            place -= 1
        if place < len(chosen):
            chosen[place] = user
            count = min(count + 1, len(chosen))
    network.occupied[env, sbs] = ~uint64(0) >> uint64(64 - count) if count else uint64(0)


@stage
def offset_m(deployment: Deployment, env: int, sbs: int, user: int) -> tuple[float, float]:
    return (
        deployment.user_positions[env, user, 0] - deployment.sbs_positions[env, sbs, 0],
        deployment.user_positions[env, user, 1] - deployment.sbs_positions[env, sbs, 1],
    )
