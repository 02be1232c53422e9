"""Requests, deadlines and the fair reward, as the simulator sees them."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from vr_envs.inputs import validators
from vr_envs.inputs.user_code import as_function
from vr_envs.jit.decorators import BoundKernel
from vr_envs.network.arrays import Outcome
from vr_envs.network.observation_layout import CANDIDATE, Declared, find_offsets
from vr_envs.network.scoring import Delays, Measure, Scoring
from vr_envs.physics.requests import zipf_dirichlet
from vr_envs.problems.base import Problem
from vr_envs.problems.frames import observation
from vr_envs.problems.frames.arrays import FrameConstants, FrameOutcome, Requests
from vr_envs.problems.frames.config import FrameConfig
from vr_envs.problems.frames.fair_reward import observe_success, reward_fairly
from vr_envs.problems.frames.fairness import jain_fairness, satisfied_share
from vr_envs.problems.frames.readings import by_user

MEASURES = (
    Measure("jain_fairness", "Jain's fairness index", "on_time", jain_fairness),
    Measure(
        "satisfied_share", "Share of users with 99% of frames on time", "on_time", satisfied_share
    ),
)


class FrameProblem(Problem):
    """A problem whose score is the number of users whose frame is on time."""

    delay_parts: ClassVar[tuple[str, ...]]
    mean_infos: ClassVar[tuple[str, ...]]  # over the served users
    total_infos: ClassVar[tuple[str, ...]]
    lasting_features: ClassVar[tuple[str, ...]] = ("served", "on_time")

    def __init__(self, config: FrameConfig, num_envs: int, *extras: Any) -> None:
        super().__init__(config, num_envs, *extras)
        shape = (num_envs, config.num_users, config.num_contents)
        self.requests = Requests(*(np.zeros(shape, np.float32) for _ in Requests._fields))
        self.frames = FrameConstants(
            np.float32(config.deadline_s),
            np.float32(config.link_limit_s),
            len(self.delay_parts) + len(self.mean_infos),
            self.features["served"].slice.start,
        )
        offsets = find_offsets(observation.Offsets, self.features)
        self._prepare_frames = BoundKernel(
            observation.prepare_frames,
            self.network,
            self.requests,
            config.user_snr,
            config.sbs_antennas,
            offsets,
        )
        fair_users = config.num_users if config.reward == "fair" else 0
        self._success = np.zeros((num_envs, fair_users), np.float32)
        if fair_users:
            kept = np.float32(np.exp(-1 / (config.fairness_memory_s * config.frame_rate_hz)))
            offset = self.features["success"].slice.start
            self._reward_fairly = BoundKernel(reward_fairly, self.outcome, self._success, kept)
            self._observe_success = BoundKernel(
                observe_success, self.network, self._success, offset
            )

    def scoring(self) -> Scoring:
        delays = Delays(self.delay_parts, self.config.deadline_s)
        wording = "Users served on time per slot"
        user_wording = "Share of a user's frames on time"
        return Scoring(
            "on_time", wording, "users", measures=MEASURES, delays=delays, user_wording=user_wording
        )

    def other_infos(self) -> tuple[str, ...]:
        delays = (f"{part}_delay_s" for part in self.delay_parts)
        return ("served", *delays, *self.mean_infos, *self.total_infos)

    def extend_outcome(self, shared: Outcome) -> FrameOutcome:
        return FrameOutcome.extending(shared, len(self.delay_parts))

    def declare_features(self) -> Iterator[Declared]:
        yield from observation.features()
        yield from self.own_features()
        if self.config.reward == "fair":
            yield "success", CANDIDATE, "The user's running share of frames on time"

    @abstractmethod
    def own_features(self) -> Iterator[Declared]:
        """Those beyond the ones that both problems have."""

    def axis_sizes(self) -> dict[str, int]:
        return super().axis_sizes() | {"content": self.config.num_contents}

    def arrays(self) -> Iterator[np.ndarray]:
        yield from (*super().arrays(), *self.requests, self._success)

    def reward_slot(self) -> None:
        self._reward_fairly.call()
        self._observe_success.call()

    def draw_period(self, row: int, rng: np.random.Generator) -> None:
        self.requests.tastes[row] = draw_tastes(self.config, rng)

    def start_episode(self, rows: np.ndarray) -> None:
        super().start_episode(rows)
        self.outcome.contents[rows] = -1
        if self._success.size:
            self._success[rows] = 0

    def start_period(self, rows: np.ndarray) -> None:
        self.requests.probabilities[rows] = self.requests.tastes[rows]

    def reach_m(self) -> float:
        return np.inf if self.config.gains_without_places else self.config.coverage_radius_m

    def describe(self, rows: np.ndarray) -> None:
        self._prepare_frames.call(rows)
        if self._success.size:
            self._observe_success.call()

    def users(self, outcome: FrameOutcome) -> dict[str, np.ndarray]:
        return by_user(outcome, self.config.num_users, self.delay_parts)

    def critic_parts(self) -> list[np.ndarray]:
        return [*super().critic_parts(), self.requests.probabilities]


def draw_tastes(config: FrameConfig, rng: np.random.Generator) -> Any:
    shape = (config.num_users, config.num_contents)
    if config.request_model == "zipf":
        return zipf_dirichlet(*shape, rng, config.zipf_exponent, config.taste_concentration)
    if isinstance(config.request_model, tuple):
        return config.request_model
    tastes = as_function(config.request_model)(*shape, rng)
    return validators.probabilities(validators.checked_result("request_model", tastes, shape))
