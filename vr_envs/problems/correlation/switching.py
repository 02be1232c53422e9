"""Users who stay with one content, until they switch to another."""

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel
from vr_envs.network.arrays import Network
from vr_envs.network.stages import fill
from vr_envs.physics.randomness import SWITCHING, stream_key, uniform
from vr_envs.problems.frames.arrays import Requests


@kernel
def switch_contents(network: Network, requests: Requests, rows: np.ndarray, chance: float) -> None:
    """With this chance, a user picks from its tastes the content that it will stay with."""
    for env in rows:
        key = stream_key(network.keys[env], SWITCHING, network.slots[env])
        for user, tastes in enumerate(requests.tastes[env]):
            if uniform(key, 2 * user) < float32(chance):
                draw, cumulative, picked = uniform(key, 2 * user + 1), float32(0), 0
                for taste in tastes[:-1]:
                    cumulative += taste
                    picked += int(cumulative <= draw)
                fill(requests.probabilities[env, user], 0)
                requests.probabilities[env, user, picked] = 1
