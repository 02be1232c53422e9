"""What an SBS observes in VRCorrelation, beyond the shared features of its candidates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import count_bits, unsigned
from vr_envs.jit.simd import WIDTH, load, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment
from vr_envs.network.observation_layout import BOUND, CANDIDATE, Declared, bounded
from vr_envs.network.stages import fill
from vr_envs.physics.fading import DOWNLINK, Fading, fading_power, link_number, slot_fading
from vr_envs.problems.correlation.arrays import Constants, State
from vr_envs.problems.correlation.config import CorrelationConfig
from vr_envs.problems.correlation.tracking import Tracking, tracking_correlation
from vr_envs.problems.frames.arrays import Requests

REPORT_POWER_PER_UNIT = 2.0
NO_LINK = np.uint32(2**32 - 1)


def features(config: CorrelationConfig) -> Iterator[Declared]:
    yield "request_overlap", CANDIDATE, "Mean chance that another candidate wants the same content"
    yield "backhaul_load", (), "A lone viewport's time on the backhaul, over the deadline"
    if config.walking_speed_mps:
        yield (
            "user",
            CANDIDATE,
            "(User number + 1) / users: it stays with a user that changes place",
        )
        yield "velocity_x", CANDIDATE, "Eastward, over walking_speed_mps"
        yield "velocity_y", CANDIDATE, "Northward, over walking_speed_mps"
    if config.content_dwell_s:
        yield "content", CANDIDATE, "(Number of the content being watched + 1) / contents"
    if config.handover_s:
        yield "attached", CANDIDATE, "1 if this SBS can serve the user without a handover"
        yield "interrupted", CANDIDATE, "The share of a handover that the user has yet to wait"
    if config.coherence_time_s:
        yield "reports", ("candidate", "block"), "Last slot's downlink fading power, over 2"


class Offsets(NamedTuple):
    request_overlap: int
    backhaul_load: int
    user: int
    velocity_x: int
    velocity_y: int
    content: int
    attached: int
    interrupted: int
    reports: int


class Scales(NamedTuple):
    """The constants behind some features."""

    backhaul_load: float
    walking_speed_mps: float

    @classmethod
    def of(cls, config: CorrelationConfig) -> "Scales":
        lone_s = config.visible_bps / config.frame_rate_hz * config.num_users / config.backhaul_bps
        return cls(lone_s / config.deadline_s, config.walking_speed_mps)


@kernel
def prepare_cells(
    deployment: Deployment,
    requests: Requests,
    network: Network,
    state: State,
    constants: Constants,
    tracking: Tracking,
    scales: Scales,
    offsets: Offsets,
    rows: np.ndarray,
) -> None:
    """Tracking correlations and this problem's features, for the present candidates."""
    for row in rows:
        env = unsigned(row)
        fill(state.report_links[env], NO_LINK)
        for sbs in range(network.candidates.shape[1]):
            network.observations[env, sbs, offsets.backhaul_load] = bounded(scales.backhaul_load)
            _compare_candidates(deployment, requests, network, state, tracking, offsets, env, sbs)
            for place in range(network.candidates.shape[2]):
                if network.candidates[env, sbs, place] >= 0:
                    _describe_motion(requests, network, state, scales, offsets, env, sbs, place)
                    _list_report_links(network, state, env, sbs, place)
        slot = network.slots[env]
        last_fading = slot_fading(network.keys[env], slot - 1, constants.coherence_slots)
        observe_reports(network, state, offsets, env, last_fading)
        observe_handovers(network, state, constants, offsets, env, slot)


@stage
def observe_reports(
    network: Network, state: State, offsets: Offsets, env: int, fading: Fading
) -> None:
    if offsets.reports < 0:
        return
    for sbs in range(state.report_links.shape[1]):
        links, seen = (
            state.report_links[env, sbs],
            network.observations[env, sbs, offsets.reports :],
        )
        for start in range(0, len(links), WIDTH):
            numbers = load(links, start, len(links))
            power = fading_power(fading, numbers) * (1 / REPORT_POWER_PER_UNIT)
            store(seen, start, len(links), where(numbers == NO_LINK, 0, min(power, BOUND)))


@stage
def observe_handovers(
    network: Network, state: State, constants: Constants, offsets: Offsets, env: int, slot: int
) -> None:
    if offsets.attached < 0:
        return
    share_per_slot = float32(1 / constants.handover_slots)
    for sbs in range(network.candidates.shape[1]):
        seen = network.observations[env, sbs]
        for place in range(network.candidates.shape[2]):
            user = network.candidates[env, sbs, place]
            if user < 0:
                break
            waiting = max(state.resume_slots[env, unsigned(user)] - slot, 0)
            seen[unsigned(offsets.attached + place)] = state.anchors[env, unsigned(user)] == sbs
            seen[unsigned(offsets.interrupted + place)] = float32(waiting) * share_per_slot


@stage
def _compare_candidates(
    deployment: Deployment,
    requests: Requests,
    network: Network,
    state: State,
    tracking: Tracking,
    offsets: Offsets,
    env: int,
    sbs: int,
) -> None:
    users, seen = network.candidates[env, sbs], network.observations[env, sbs]
    positions, wishes = deployment.user_positions[env], requests.probabilities[env]
    correlations = state.tracking_correlations[env, sbs]
    count = count_bits(network.occupied[env, sbs])
    for place in range(count):
        for other_place in range(place):
            user, other = unsigned(users[place]), unsigned(users[other_place])
            east_m = positions[user, 0] - positions[other, 0]
            north_m = positions[user, 1] - positions[other, 1]
            correlation = tracking_correlation(tracking, east_m**2 + north_m**2)
            correlations[place, other_place] = correlations[other_place, place] = correlation
            overlap = float32(0)
            for content in range(wishes.shape[1]):
                overlap += wishes[user, content] * wishes[other, content]
            seen[offsets.request_overlap + place] += overlap / float32(count - 1)
            seen[offsets.request_overlap + other_place] += overlap / float32(count - 1)


@stage
def _describe_motion(
    requests: Requests,
    network: Network,
    state: State,
    scales: Scales,
    offsets: Offsets,
    env: int,
    sbs: int,
    place: int,
) -> None:
    user, seen = network.candidates[env, sbs, place], network.observations[env, sbs]
    num_users, num_contents = requests.probabilities.shape[1:]
    if offsets.user >= 0:
        mean, deviation = state.mean_velocities[env, user], state.velocity_deviations[env, user]
        seen[offsets.user + place] = (user + 1) / num_users
        seen[offsets.velocity_x + place] = bounded(
            (mean[0] + deviation[0]) / scales.walking_speed_mps
        )
        seen[offsets.velocity_y + place] = bounded(
            (mean[1] + deviation[1]) / scales.walking_speed_mps
        )
    if offsets.content >= 0:
        for content in range(num_contents):
            if requests.probabilities[env, user, content] > 0:
                seen[offsets.content + place] = (content + 1) / num_contents


@stage
def _list_report_links(network: Network, state: State, env: int, sbs: int, place: int) -> None:
    num_blocks = state.report_links.shape[2] // network.candidates.shape[2]
    for block in range(num_blocks):
        link = link_number(network.candidates[env, sbs, place], sbs, DOWNLINK, block)
        state.report_links[env, sbs, place * num_blocks + block] = link
