"""What an SBS observes in VRCorrelation, beyond the shared features of its candidates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import float32

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.fastmath import ONE, ZERO
from vr_envs.jit.intrinsics import count_bits, unsigned
from vr_envs.jit.simd import WIDTH, convert, counting, gather, load, store, where
from vr_envs.network.arrays import Network
from vr_envs.network.deployment import Deployment
from vr_envs.network.observation_layout import CANDIDATE, Declared, bounded
from vr_envs.network.walking import Walkers
from vr_envs.physics.fading import FadingLaw, slot_fading
from vr_envs.problems.correlation.arrays import REPORT_POWER_PER_UNIT, Constants, State
from vr_envs.problems.correlation.config import CorrelationConfig
from vr_envs.problems.correlation.reports import draw_reports, list_report_links, observe_reports
from vr_envs.problems.correlation.tracking import Tracking, squared_distance, tracking_correlation
from vr_envs.problems.frames.arrays import Requests


def features(config: CorrelationConfig) -> Iterator[Declared]:
    yield "request_overlap", CANDIDATE, "Mean chance that another candidate wants the same content"
    yield "backhaul_load", (), "A lone viewport's time on the backhaul, over the deadline"
    if config.walking or config.observe_velocity:
        yield (
            "user",
            CANDIDATE,
            "(User number + 1) / users: it stays with a user that changes place",
        )
        yield "velocity_x", CANDIDATE, "Eastward, over the users' typical speed"
        yield "velocity_y", CANDIDATE, "Northward, over the users' typical speed"
    if config.content_dwell_s:
        yield "content", CANDIDATE, "(Number of the content being watched + 1) / contents"
    if config.handover_s:
        yield "attached", CANDIDATE, "1 if this SBS can serve the user without a handover"
        yield "interrupted", CANDIDATE, "The share of a handover that the user has yet to wait"
    if config.coherence_time_s:
        yield (
            "reports",
            ("candidate", "block"),
            f"Last slot's downlink power, over {REPORT_POWER_PER_UNIT:g} times its mean",
        )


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


class Sources(NamedTuple):
    """What some features are made from."""

    backhaul_load: float
    typical_speed_mps: float
    mean_velocities: np.ndarray
    velocity_deviations: np.ndarray

    @classmethod
    def of(cls, config: CorrelationConfig, walkers: Walkers) -> "Sources":
        lone_s = config.visible_bps / config.frame_rate_hz * config.num_users / config.backhaul_bps
        velocities = walkers.mean_velocities, walkers.velocity_deviations
        return cls(lone_s / config.deadline_s, config.typical_speed_mps(), *velocities)


@kernel
def prepare_cells(
    deployment: Deployment,
    requests: Requests,
    network: Network,
    state: State,
    constants: Constants,
    fading_law: FadingLaw,
    tracking: Tracking,
    sources: Sources,
    offsets: Offsets,
    reported: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Tracking correlations and this problem's features, for the present candidates."""
    for row in rows:
        env = unsigned(row)
        for sbs in range(network.candidates.shape[1]):
            network.observations[env, sbs, offsets.backhaul_load] = bounded(sources.backhaul_load)
            _compare_candidates(deployment, requests, network, state, tracking, offsets, env, sbs)
            for place in range(network.candidates.shape[2]):
                if network.candidates[env, sbs, place] >= 0:
                    _describe_motion(requests, network, sources, offsets, env, sbs, place)
        slot = network.slots[env]
        last_fading = slot_fading(fading_law, network.keys[env], slot - 1)
        list_report_links(network, state, env)
        draw_reports(state, env, last_fading, reported)
        observe_reports(network, state, constants, offsets.reports, env, slot - 1, reported)
        observe_handovers(network, state, constants, offsets, env, slot)


@stage
def observe_handovers(
    network: Network, state: State, constants: Constants, offsets: Offsets, env: int, slot: int
) -> None:
    if offsets.attached < 0:
        return
    share_per_slot = float32(1 / constants.handover_slots)
    for sbs in range(network.candidates.shape[1]):
        seen, size = network.observations[env, sbs], network.candidates.shape[2]
        for start in range(0, size, WIDTH):
            places = load(network.candidates[env, sbs], start, size)
            users = max(places, 0)
            attached = where(gather(state.anchors[env], users) == sbs, ONE, ZERO)
            waiting = max(gather(state.resume_slots[env], users) - slot, 0)
            interrupted = convert(waiting, float32) * share_per_slot
            store(seen[offsets.attached :], start, size, where(places < 0, 0, attached))
            store(seen[offsets.interrupted :], start, size, where(places < 0, 0, interrupted))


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
            squared = squared_distance(tracking, east_m**2 + north_m**2)
            correlations[place, other_place] = correlations[other_place, place] = squared
            overlap = float32(0)
            for content in range(wishes.shape[1]):
                overlap += wishes[user, content] * wishes[other, content]
            seen[offsets.request_overlap + place] += overlap / float32(count - 1)
            seen[offsets.request_overlap + other_place] += overlap / float32(count - 1)
    for place in range(count):
        for start in range(0, count, WIDTH):
            correlation = tracking_correlation(tracking, load(correlations[place], start, count))
            store(
                correlations[place], start, count, where(counting(start) == place, 0, correlation)
            )


@stage
def _describe_motion(
    requests: Requests,
    network: Network,
    sources: Sources,
    offsets: Offsets,
    env: int,
    sbs: int,
    place: int,
) -> None:
    user, seen = network.candidates[env, sbs, place], network.observations[env, sbs]
    num_users, num_contents = requests.probabilities.shape[1:]
    if offsets.user >= 0:
        seen[offsets.user + place] = (user + 1) / num_users
    speed_mps = sources.typical_speed_mps
    if speed_mps:
        mean, deviation = sources.mean_velocities[env, user], sources.velocity_deviations[env, user]
        seen[offsets.velocity_x + place] = bounded((mean[0] + deviation[0]) / speed_mps)
        seen[offsets.velocity_y + place] = bounded((mean[1] + deviation[1]) / speed_mps)
    if offsets.content >= 0:
        for content in range(num_contents):
            if requests.probabilities[env, user, content] > 0:
                seen[offsets.content + place] = (content + 1) / num_contents
