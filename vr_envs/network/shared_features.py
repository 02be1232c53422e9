"""The features that every problem observes, and what a refresh does to all the others."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ZERO
from vr_envs.jit.intrinsics import prefetch, rolled, unsigned
from vr_envs.jit.simd import WIDTH, load, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.candidates import offset_m
from vr_envs.network.deployment import Deployment
from vr_envs.network.hints import fetch_deployment, following_row
from vr_envs.network.observation_layout import (
    CANDIDATE,
    METRES_PER_UNIT,
    Declared,
    Feature,
    bounded,
    in_db_units,
)
from vr_envs.network.stages import copy, fill

FEATURES: list[Declared] = [
    ("present", CANDIDATE, "1 where the place holds a user; all else is 0 where it does not"),
    ("snr", CANDIDATE, "Mean downlink SNR, in units of 30 dB"),
    ("sinr", CANDIDATE, "Mean downlink SINR with every SBS at full power, in units of 30 dB"),
    ("margin", CANDIDATE, "Gain over the strongest other SBS's, in units of 30 dB"),
    ("x", CANDIDATE, "East of the SBS, in units of 500 m"),
    ("y", CANDIDATE, "North of the SBS, in units of 500 m"),
]


class Offsets(NamedTuple):
    present: int
    snr: int
    sinr: int
    margin: int
    x: int
    y: int


class Lasting(NamedTuple):
    """The features that a refresh keeps."""

    spans: np.ndarray  # (features, 3): its offset, its size, and its values a candidate or 0
    before: np.ndarray  # scratch: an SBS's observation

    @classmethod
    def of(cls, features: Iterable[Feature], observation_size: int) -> "Lasting":
        spans = []
        for feature in features:
            size = feature.slice.stop - feature.slice.start
            by_candidate = feature.axes[:1] == CANDIDATE
            spans.append(
                (feature.slice.start, size, size // feature.shape[0] if by_candidate else 0)
            )
        return cls(np.array(spans, np.int64).reshape(-1, 3), np.zeros(observation_size, np.float32))


@kernel
def renew_observations(
    deployment: Deployment,
    network: Network,
    last_candidates: np.ndarray,
    lasting: Lasting,
    sbs_snr: float,
    offsets: Offsets,
    rows: np.ndarray,
) -> None:
    """Start these networks' observations afresh, from the lasting features and the shared ones."""
    for index in range(len(rows)):
        env, ahead = unsigned(rows[index]), following_row(rows, index)
        fetch_deployment(deployment, network, ahead)
        for sbs in range(network.candidates.shape[1]):
            prefetch(network.observations[ahead, sbs])
            _keep_only_lasting(network, last_candidates[env, sbs], lasting, env, sbs)
            for place in range(network.candidates.shape[2]):
                if network.candidates[env, sbs, place] >= 0:
                    _describe_radio(network, sbs_snr, offsets, env, sbs, place)
                    _describe_place(deployment, network, offsets, env, sbs, place)
        for sbs in range(network.candidates.shape[1]):
            for offset in (offsets.snr, offsets.sinr, offsets.margin):
                _to_db_units(network.candidates[env, sbs], network.observations[env, sbs, offset:])


@stage
def _keep_only_lasting(
    network: Network, last_users: np.ndarray, lasting: Lasting, env: int, sbs: int
) -> None:
    """A candidate's values follow it to its new place at the same SBS."""
    users, seen = network.candidates[env, sbs], network.observations[env, sbs]
    if len(lasting.spans):
        copy(seen, lasting.before)
    fill(seen, 0)
    for feature in range(len(lasting.spans) if network.slots[env] else 0):
        span = lasting.spans[feature]
        start, size, width = span[0], span[1], span[2]
        if not width:
            _copy(lasting.before, start, seen, start, size)
            continue
        for place in range(len(users)):
            for last_place in range(len(users)):
                if users[place] == last_users[last_place] and users[place] >= 0:
                    _copy(
                        lasting.before,
                        start + last_place * width,
                        seen,
                        start + place * width,
                        width,
                    )


@stage
def _copy(
    source: np.ndarray, start: int, target: np.ndarray, target_start: int, count: int
) -> None:
    for index in range(count):
        target[unsigned(target_start + index)] = source[unsigned(start + index)]


@stage
def _describe_radio(
    network: Network, sbs_snr: float, offsets: Offsets, env: int, sbs: int, place: int
) -> None:
    """Its rank among the SBSs, and its three power ratios, which are not yet in dB."""
    gains = network.mean_gains[env, unsigned(network.candidates[env, sbs, place])]
    gain, seen = gains[sbs], network.observations[env, sbs]
    rank, strongest_other, other_gains = 1, 0.0, 0.0
    for other in rolled(len(gains)):
        rival = where(other == sbs, ZERO, gains[other])
        rank += (gains[other] < gain) | ((gains[other] == gain) & (other > sbs))
        strongest_other = max(strongest_other, rival)
        other_gains += rival
    network.claim_ranks[env, sbs, place] = rank
    signal = gain * sbs_snr
    seen[offsets.snr + place] = signal
    seen[offsets.sinr + place] = signal / (1 + other_gains * sbs_snr)
    seen[offsets.margin + place] = gain / strongest_other


@stage
def _to_db_units(users: np.ndarray, ratios: np.ndarray) -> None:
    for start in range(0, len(users), WIDTH):
        observed = in_db_units(load(ratios, start, len(users)))
        store(ratios, start, len(users), where(load(users, start, len(users)) < 0, 0, observed))


@stage
def _describe_place(
    deployment: Deployment, network: Network, offsets: Offsets, env: int, sbs: int, place: int
) -> None:
    user, seen = network.candidates[env, sbs, place], network.observations[env, sbs]
    east_m, north_m = offset_m(deployment, env, sbs, user)
    seen[offsets.present + place] = 1
    seen[offsets.x + place] = bounded(east_m / METRES_PER_UNIT)
    seen[offsets.y + place] = bounded(north_m / METRES_PER_UNIT)
