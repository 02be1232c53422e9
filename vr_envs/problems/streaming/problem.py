"""VRStreaming as the simulator sees it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import float32

from vr_envs.inputs.user_code import as_function
from vr_envs.jit.decorators import BoundKernel
from vr_envs.network import shared_features
from vr_envs.network.arrays import Outcome, by_place
from vr_envs.network.catalogue import Catalogue
from vr_envs.network.deployment import Stream, update_gains
from vr_envs.network.observation_layout import Declared
from vr_envs.network.picture import Picture
from vr_envs.network.scoring import Measure, Scoring
from vr_envs.network.walking import Walkers
from vr_envs.problems.base import Problem
from vr_envs.problems.head_traces import head_traces_of
from vr_envs.problems.streaming import attachment, catalogue, features, picture, shadowing, viewing
from vr_envs.problems.streaming.arrays import (
    INFOS,
    SIZES_AHEAD,
    Constants,
    Scratch,
    State,
    StreamingOutcome,
    Video,
)
from vr_envs.problems.streaming.config import StreamingConfig
from vr_envs.problems.streaming.heads import head_poses
from vr_envs.problems.streaming.kernel import play_slot
from vr_envs.problems.streaming.observation import World
from vr_envs.problems.streaming.radio import POWER_LEVELS
from vr_envs.problems.streaming.refresh import Refresh, describe_cells
from vr_envs.problems.streaming.sharing import PRIORITY_WEIGHTS
from vr_envs.problems.streaming.throughput import Recorded, deal_traces


def worst_twentieth(user_scores: np.ndarray) -> float:
    """The mean score of the worst 5% of the users, rounded up to whole users."""
    return float(np.sort(user_scores)[: math.ceil(len(user_scores) / 20)].mean())


def share_at_zero(user_means: np.ndarray) -> float:
    return float(np.mean(user_means == 0))


MEASURES = (
    Measure("worst_5_percent", "Mean QoE of the worst 5% of users", "qoe", worst_twentieth),
    Measure("never_stalled_share", "Share of users who never stall", "stalled", share_at_zero),
)


class StreamingProblem(Problem):
    """Airtime, formats, levels and power for users who watch 360° video from a buffer."""

    config: StreamingConfig
    state: State

    def __init__(self, config: StreamingConfig, num_envs: int, *extras: Any) -> None:
        super().__init__(config, num_envs, *extras)
        traces, self.recordings = head_traces_of(config.head_traces)
        predictor = as_function(config.viewport_predictor)
        self.heads = head_poses(traces, config.slot_s, config.segment_slots, predictor)
        self.video = Video.of(config, self.heads.poses)
        self.state = State.allocate(config, num_envs)
        self.walkers = Walkers(config, self.deployment, self.network)
        self.world = World(
            self.network,
            self.outcome,
            self.state,
            self.video,
            Recorded.of(config.throughput_traces),
            Constants.of(config),
            features.Units.of(config),
            features.offsets(self.features),
        )
        queues = attachment.Queues.allocate(config.num_sbs, config.max_candidates)
        link_scratch = np.zeros((3, *self.state.sights.shape[1:]), float32)
        self._attach = BoundKernel(attachment.attach, self.network, self.state, queues)
        self._start_links = BoundKernel(shadowing.start_links, self.deployment, self.state)
        self._follow_users = BoundKernel(
            shadowing.follow_users, self.deployment, self.network, self.state, link_scratch
        )
        self._fill_buffers = BoundKernel(
            viewing.fill_buffers, self.video, self.network.keys, self.state, 1 + config.stagger
        )
        self._describe_cells = BoundKernel(
            describe_cells, self.world, Scratch.allocate(config), Refresh.of(config)
        )

    def scoring(self) -> Scoring:
        per_second = self.config.slots_per_second
        return Scoring(
            INFOS[0],
            "Quality of experience (QoE) per user and second",
            "QoE",
            network_scale=per_second / self.config.num_users,
            user_scale=per_second,
            measures=MEASURES,
            user_wording="A user's QoE per second",
        )

    def other_infos(self) -> tuple[str, ...]:
        return INFOS[1:]

    def extend_outcome(self, shared: Outcome) -> StreamingOutcome:
        return StreamingOutcome.extending(shared)

    def declare_features(self) -> Iterator[Declared]:
        yield from shared_features.FEATURES
        yield from features.declared(self.config)

    def axis_sizes(self) -> dict[str, int]:
        levels = len(self.config.level_bps)
        return super().axis_sizes() | {"segment": SIZES_AHEAD, "level": levels, "power": 3}

    def arrays(self) -> Iterator[np.ndarray]:
        yield from (*super().arrays(), *self.walkers.arrays())

    def choices(self) -> list[int]:
        config = self.config
        parts = len(PRIORITY_WEIGHTS), 1 + len(config.patch_widths_deg), len(config.level_bps)
        powers = len(POWER_LEVELS) if config.has_radio else 1
        return [*np.repeat(parts, config.max_candidates).tolist(), powers]

    def useful_choices(self, present: np.ndarray) -> np.ndarray:
        """At an empty place, only each part's 0."""
        choices = np.array(self.choices())
        parts = np.concatenate((*[present] * 3, np.ones_like(present[..., :1])), axis=-1)
        useful = parts.repeat(choices, axis=-1)
        useful[..., choices.cumsum() - choices] = True
        return useful

    def catalogue(self) -> Catalogue:
        rule = catalogue.Rule.of(self.config, self.world.offsets)
        members, size = np.zeros((len(rule.settings), 0), bool), len(self.choices())
        return Catalogue(members, self.observation_size, size, catalogue.catalogue_actions, rule)

    def slot_kernel(self) -> BoundKernel:
        return BoundKernel(play_slot, self.world, Scratch.allocate(self.config))

    def draw_episode(self, row: int, stream: Stream) -> None:
        super().draw_episode(row, stream)
        config, state = self.config, self.state
        viewing.draw_viewings(
            self.heads, self.video, config.stagger, state.players[row], stream("viewings")
        )
        if not config.has_radio:
            deal_traces(
                config.throughput_traces, config.stagger, state.links[row], stream("traces")
            )

    def start_episode(self, rows: np.ndarray) -> None:
        self._fill_buffers.call(rows)
        if self.config.has_radio:
            self.walkers.start(rows)
            super().start_episode(rows)
            self._start_links.call(rows)
            self.network.candidates[rows] = self.state.links["sbs"][rows] = attachment.NOBODY
        else:
            attachment.deal_evenly(self.network, self.config.num_users, rows)

    def move(self, rows: np.ndarray, elapsed_s: float) -> None:
        self.walkers.move(rows, elapsed_s)
        if self.config.links_follow:
            self._follow_users.call(rows)
        update_gains(self.config, self.deployment, rows)

    def redraw_future(self) -> None:
        rng = np.random.default_rng(self.network.keys)
        viewing.redraw_viewings(self.heads, self.video, self.state.players, rng)
        for links in () if self.config.has_radio else self.state.links:
            deal_traces(self.config.throughput_traces, True, links, rng)

    def choose_candidates(self, rows: np.ndarray) -> None:
        if self.config.has_radio:
            self._attach.call(rows)

    def describe(self, rows: np.ndarray) -> None:
        if not self.config.has_radio:
            for name, _, _ in shared_features.FEATURES[1:]:
                self.network.observations[rows, :, self.features[name].slice] = 0
        self._describe_cells.call(rows)

    def users(self, outcome: StreamingOutcome) -> dict[str, np.ndarray]:
        """Every user is in exactly one place."""
        ids = outcome.user_ids.reshape(len(outcome.user_ids), -1)
        places = np.argsort(ids, axis=1)[:, -self.config.num_users :]
        return {"sbs": places // self.config.max_candidates} | {
            name: np.take_along_axis(values.reshape(ids.shape), places, axis=1)
            for name, values in by_place(outcome).items()
        }

    def picture(self, row: int, actions: np.ndarray | None) -> Picture:
        users = self.users(StreamingOutcome._make(each[row : row + 1] for each in self.outcome))
        return picture.draw(
            self.config,
            self.video,
            {name: values[0] for name, values in users.items()},
            self.state.players[row],
            self.state.segments[row],
        )
