"""The features that both papers' problems add to the shared ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import count_bits, unsigned
from vr_envs.network import shared_features
from vr_envs.network.arrays import Network
from vr_envs.network.observation_layout import CANDIDATE, Declared, bounded, in_db_units
from vr_envs.physics.requests import accumulate
from vr_envs.problems.frames.arrays import Requests


def features() -> Iterator[Declared]:
    present, snr, sinr, *place = shared_features.FEATURES
    yield from (present, snr, sinr)
    uplink = "Mean uplink SINR against the other SBSs' strongest users, in units of 30 dB"
    yield "uplink_sinr", CANDIDATE, uplink
    yield from place
    yield "served", CANDIDATE, "1 if this SBS served the user in the last slot"
    yield "on_time", CANDIDATE, "1 if that frame was on time"


class Offsets(NamedTuple):
    snr: int
    sinr: int
    uplink_sinr: int


@kernel
def prepare_frames(
    network: Network,
    requests: Requests,
    user_snr: float,
    antennas: int,
    offsets: Offsets,
    rows: np.ndarray,
) -> None:
    """Bring these networks' request tables and SINRs, beams included, up to date."""
    beam = in_db_units(antennas)
    for row in rows:
        env = unsigned(row)
        for user in range(requests.cdf.shape[1]):
            accumulate(requests.probabilities[env, user], requests.cdf[env, user])
        for sbs in range(network.candidates.shape[1]):
            users, seen = network.candidates[env, sbs], network.observations[env, sbs]
            for place in range(count_bits(network.occupied[env, sbs])):
                sinr = _uplink_sinr(network, user_snr, env, sbs, users[place])
                seen[offsets.uplink_sinr + place] = in_db_units(sinr * antennas)
                for offset in (offsets.snr, offsets.sinr):
                    seen[offset + place] = bounded(seen[offset + place] + beam)


@stage
def _uplink_sinr(network: Network, user_snr: float, env: int, sbs: int, user: int) -> float:
    gains, other_gains = network.mean_gains[env], 0.0
    for other in range(gains.shape[1]):
        talker = network.candidates[env, other, 0]
        if other != sbs and talker >= 0 and talker != user:
            other_gains += gains[talker, sbs]
    return gains[user, sbs] * user_snr / (1 + other_gains * user_snr)
