"""Each SBS's candidates, and the features of them that every problem observes."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from vr_envs.config import NetworkConfig
from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import unsigned
from vr_envs.network.arrays import Network, Outcome
from vr_envs.network.deployment import Deployment
from vr_envs.network.observation_layout import METRES_PER_UNIT, Axis, bounded, in_db_units
from vr_envs.network.stages import fill
from vr_envs.physics.requests import accumulate

CANDIDATE: tuple[Axis, ...] = ("candidate",)
FEATURES = [
    ("present", CANDIDATE, "1 where the place holds a user; all else is 0 where it does not"),
    ("snr", CANDIDATE, "Mean downlink SNR, in units of 30 dB"),
    ("sinr", CANDIDATE, "Mean downlink SINR with every SBS at full power, in 30 dB"),
    (
        "uplink_sinr",
        CANDIDATE,
        "Mean uplink SINR against the other SBSs' strongest users, in 30 dB",
    ),
    ("margin", CANDIDATE, "Gain over the strongest other SBS's, in 30 dB; above 0 wins any claim"),
    ("x", CANDIDATE, "East of the SBS, in units of 500 m"),
    ("y", CANDIDATE, "North of the SBS, in units of 500 m"),
    ("served", CANDIDATE, "1 if this SBS served the user in the last slot"),
    ("on_time", CANDIDATE, "1 if that frame was on time"),
]


class Offsets(NamedTuple):
    present: int
    snr: int
    sinr: int
    uplink_sinr: int
    margin: int
    x: int
    y: int
    served: int
    on_time: int


class Radio(NamedTuple):
    sbs_snr: float
    user_snr: float
    coverage_radius_m: float

    @classmethod
    def of(cls, config: NetworkConfig) -> "Radio":
        radius_m = np.inf if config.gains_without_places else config.coverage_radius_m
        return cls(config.sbs_snr, config.user_snr, radius_m)


@kernel
def prepare_networks(
    deployment: Deployment,
    network: Network,
    outcome: Outcome,
    radio: Radio,
    offsets: Offsets,
    rows: np.ndarray,
) -> None:
    """Bring these networks' candidates, request tables and observations up to their deployments."""
    num_users, num_sbs = deployment.mean_gains.shape[1:]
    for row in rows:
        env = unsigned(row)
        for user in range(num_users):
            accumulate(deployment.request_probabilities[env, user], network.request_cdf[env, user])
        for sbs in range(num_sbs):
            _choose_candidates(deployment, network, radio, env, sbs)
        fill(network.observations[env], 0)
        for sbs in range(num_sbs):
            for place in range(network.candidates.shape[2]):
                if network.candidates[env, sbs, place] >= 0:
                    _describe_radio(network, radio, offsets, env, sbs, place)
                    _describe_user(deployment, network, outcome, offsets, env, sbs, place)


@stage
def _choose_candidates(
    deployment: Deployment, network: Network, radio: Radio, env: int, sbs: int
) -> None:
    """The strongest users in coverage, by insertion; of equals, the lower number comes first."""
    gains, chosen = deployment.mean_gains[env], network.candidates[env, sbs]
    fill(chosen, -1)
    count = 0
    for user in range(len(gains)):
        east_m, north_m = _offset_m(deployment, env, sbs, user)
        if east_m**2 + north_m**2 > radio.coverage_radius_m**2 or gains[user, sbs] == 0:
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
def _describe_radio(
    network: Network, radio: Radio, offsets: Offsets, env: int, sbs: int, place: int
) -> None:
    gains, seen = network.mean_gains[env], network.observations[env, sbs]
    user = unsigned(network.candidates[env, sbs, place])
    gain = gains[user, sbs]
    rank, strongest_other, other_sbs_gains, other_user_gains = 1, 0.0, 0.0, 0.0
    for other in range(gains.shape[1]):
        if other != sbs:
            rival = gains[user, other]
            rank += (rival < gain) | ((rival == gain) & (other > sbs))
            strongest_other = max(strongest_other, rival)
            other_sbs_gains += rival
            talker = network.candidates[env, other, 0]
            if talker >= 0 and talker != network.candidates[env, sbs, place]:
                other_user_gains += gains[talker, sbs]
    network.claim_ranks[env, sbs, place] = rank
    signal, uplink_signal = gain * radio.sbs_snr, gain * radio.user_snr
    seen[offsets.snr + place] = in_db_units(signal)
    seen[offsets.sinr + place] = in_db_units(signal / (1 + other_sbs_gains * radio.sbs_snr))
    seen[offsets.uplink_sinr + place] = in_db_units(
        uplink_signal / (1 + other_user_gains * radio.user_snr)
    )
    seen[offsets.margin + place] = in_db_units(gain / strongest_other)


@stage
def _describe_user(
    deployment: Deployment,
    network: Network,
    outcome: Outcome,
    offsets: Offsets,
    env: int,
    sbs: int,
    place: int,
) -> None:
    user, seen = network.candidates[env, sbs, place], network.observations[env, sbs]
    east_m, north_m = _offset_m(deployment, env, sbs, user)
    seen[offsets.present + place] = 1
    seen[offsets.x + place] = bounded(east_m / METRES_PER_UNIT)
    seen[offsets.y + place] = bounded(north_m / METRES_PER_UNIT)
    for last_place in range(outcome.user_ids.shape[2]):  # a user's last slot follows it
        if outcome.served[env, sbs, last_place] and outcome.user_ids[env, sbs, last_place] == user:
            seen[offsets.served + place] = 1
            seen[offsets.on_time + place] = outcome.on_time[env, sbs, last_place]


@stage
def _offset_m(deployment: Deployment, env: int, sbs: int, user: int) -> tuple[float, float]:
    return (
        deployment.user_positions[env, user, 0] - deployment.sbs_positions[env, sbs, 0],
        deployment.user_positions[env, user, 1] - deployment.sbs_positions[env, sbs, 1],
    )
