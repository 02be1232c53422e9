"""What an SBS observes in UAVCaching, beyond the shared features of its candidates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import count_bits, unsigned
from vr_envs.jit.simd import WIDTH, load, repeated, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment
from vr_envs.network.observation_layout import DB_PER_UNIT, Declared, bounded
from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Constants, State
from vr_envs.problems.caching.cache import item_bits
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.caching.feed import AirLinks, mean_feed_snr_db, sight_and_distance
from vr_envs.problems.frames.arrays import Requests, Served

CONTENT = ("content",)
REQUESTS_PER_UNIT = 4.0


def features(config: CachingConfig) -> Iterator[Declared]:
    source = "Recent shares of" if config.drifting else "Chances of"
    yield "requests", ("candidate", "content"), f"{source} each candidate's requests"
    yield "feed_snr", CONTENT, "Mean SNR from the content's UAV, in units of 30 dB"
    if config.uav_speed_mps:
        yield "feed_snr_ahead", CONTENT, "The same, feed_forecast_s from now"
    if not config.static:
        yield "requested", CONTENT, "This SBS's users who asked for it in the last slot, over 4"
    if config.cache_fill_s:
        yield "cached_visible", CONTENT, "The share that has arrived of a visible entry"
        yield "cached_360", CONTENT, "The share that has arrived of a 360° entry"


class Offsets(NamedTuple):
    requests: int
    feed_snr: int
    feed_snr_ahead: int
    requested: int
    cached_visible: int
    cached_360: int


@kernel
def describe_contents(
    deployment: Deployment,
    requests: Requests,
    network: Network,
    state: State,
    air: AirLinks,
    offsets: Offsets,
    rows: np.ndarray,
    uavs_ahead: np.ndarray,
) -> None:
    num_contents, num_uavs = state.cache.shape[2], state.uav_positions.shape[1]
    per_uav = num_contents // num_uavs
    for row in range(len(rows)):
        env = unsigned(rows[row])
        for sbs in range(network.candidates.shape[1]):
            seen = network.observations[env, sbs]
            for place in range(count_bits(network.occupied[env, sbs])):
                user, start = (
                    network.candidates[env, sbs, place],
                    offsets.requests + place * num_contents,
                )
                _describe_requests(requests, state, env, user, seen[start : start + num_contents])
            for uav in range(num_uavs):
                first, snr_db = uav * per_uav, state.feed_snrs_db[env, sbs, uav]
                seen[offsets.feed_snr + first : offsets.feed_snr + first + per_uav] = bounded(
                    snr_db / DB_PER_UNIT
                )
                if offsets.feed_snr_ahead >= 0:
                    ends = deployment.sbs_positions[env, sbs], uavs_ahead[row, uav]
                    ahead_db = mean_feed_snr_db(air, *sight_and_distance(air, *ends))
                    start = offsets.feed_snr_ahead + first
                    seen[start : start + per_uav] = bounded(ahead_db / DB_PER_UNIT)


@stage
def _describe_requests(
    requests: Requests, state: State, env: int, user: int, seen: np.ndarray
) -> None:
    """The true distribution if it stands still; else counts, with a prior worth one request."""
    counts, total = state.request_counts[env, user], float32(1)
    for content in range(len(counts)):
        total += counts[content]
    for content in range(len(counts)):
        seen[content] = (counts[content] + float32(1 / len(seen))) / total
    for content in range(len(counts), len(seen)):
        seen[content] = requests.probabilities[env, user, content]


@stage
def observe_requests(
    network: Network, state: State, offsets: Offsets, env: int, served: Served, count: int
) -> None:
    if offsets.requested < 0:
        return
    for sbs in range(state.cache.shape[1]):
        stop = offsets.requested + state.cache.shape[2]
        for start in range(offsets.requested, stop, WIDTH):
            store(network.observations[env, sbs], start, stop, repeated(float32(0)))
    for index in range(count):
        seen, content = network.observations[env, served.sbs[index]], served.content[index]
        feature = unsigned(offsets.requested + content)
        seen[feature] = bounded(seen[feature] + float32(1 / REQUESTS_PER_UNIT))
        if state.request_counts.shape[2]:
            state.request_counts[env, served.user[index], content] += 1


@stage
def observe_cache(
    seen: np.ndarray,
    cache: np.ndarray,
    loaded_bits: np.ndarray,
    constants: Constants,
    offsets: Offsets,
    num_users: int,
) -> None:
    """`loaded_bits` are in single precision here."""
    per_visible_bit = float32(1 / item_bits(constants, VISIBLE, max(num_users, 1)))
    per_360_bit = float32(1 / constants.panorama_item_bits)
    visible, panoramas = seen[offsets.cached_visible :], seen[offsets.cached_360 :]
    for start in range(0, len(cache), WIDTH):
        entries, bits = load(cache, start, len(cache)), load(loaded_bits, start, len(cache))
        store(visible, start, len(cache), where(entries == VISIBLE, bits * per_visible_bit, 0))
        store(panoramas, start, len(cache), where(entries == PANORAMA, bits * per_360_bit, 0))
