"""What a problem gives the simulator: its arrays, its kernel, and how its deployment changes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from vr_envs.config import NetworkConfig
from vr_envs.jit.decorators import BoundKernel
from vr_envs.network import candidates
from vr_envs.network.arrays import Rules, allocate_network, allocate_outcome
from vr_envs.network.catalogue import Catalogue
from vr_envs.network.deployment import (
    Stream,
    allocate_deployment,
    draw_places,
    draw_tastes,
    update_gains,
)
from vr_envs.network.observation_layout import Axis, find_offsets, lay_out
from vr_envs.physics.randomness import batch_draws

Declared = tuple[str, tuple[Axis, ...], str]


class Problem(ABC):
    """A batch of networks of one kind. Methods that take `rows` work on all of those at once."""

    delay_parts: ClassVar[tuple[str, ...]]
    mean_infos: ClassVar[tuple[str, ...]]  # over the served users
    total_infos: ClassVar[tuple[str, ...]]

    state: Any  # a named tuple of the problem's own arrays, a row for each network

    def __init__(
        self,
        config: Any,
        num_envs: int,
        num_extra_features: int = 0,
        extra_infos: tuple[str, ...] = (),
    ) -> None:
        self.config = config
        means = (*(f"{part}_delay_s" for part in self.delay_parts), *self.mean_infos)
        self.info_names = ("on_time", "served", *means, *self.total_infos, *extra_infos)
        sizes = self.axis_sizes()
        sizes["extra"] = num_extra_features
        declared = [*candidates.FEATURES, *self.own_features(), *_optional_features(config)]
        self.features = lay_out(declared, sizes)
        self.observation_size = max(feature.slice.stop for feature in self.features.values())

        self.deployment = allocate_deployment(config, num_envs)
        self.network = allocate_network(config, self.deployment.mean_gains, self.observation_size)
        places = (num_envs, config.num_sbs, config.max_candidates)
        self.outcome = allocate_outcome(places, len(self.info_names), len(self.delay_parts))
        served_at = self.features["served"].slice.start
        self.rules = Rules(np.float32(config.deadline_s), len(means), served_at)
        self._prepare_networks = BoundKernel(
            candidates.prepare_networks,
            self.deployment,
            self.network,
            self.outcome,
            candidates.Radio.of(config),
            find_offsets(candidates.Offsets, self.features),
        )

    def arrays(self) -> Iterator[np.ndarray]:
        """Every array that has a row for each network."""
        for group in (self.deployment, self.network, self.outcome, self.state):
            yield from group

    def axis_sizes(self) -> dict[Axis, int]:
        return {"candidate": self.config.max_candidates, "content": self.config.num_contents}

    def draw_episode(self, row: int, stream: Stream) -> None:
        draw_places(self.config, self.deployment, row, stream)

    def draw_period(self, row: int, rng: np.random.Generator) -> None:
        self.deployment.tastes[row] = draw_tastes(self.config, rng)

    def start_episode(self, rows: np.ndarray) -> None:
        update_gains(self.config, self.deployment, rows)

    def start_period(self, rows: np.ndarray) -> None:
        self.deployment.request_probabilities[rows] = self.deployment.tastes[rows]

    def prepare(self, rows: np.ndarray) -> None:
        """Make all that the kernel reads, and the observations, follow the deployment."""
        self._prepare_networks.call(rows)

    @abstractmethod
    def move(self, rows: np.ndarray, elapsed_s: float) -> None:
        """Advance whatever moves."""

    @abstractmethod
    def own_features(self) -> Iterator[Declared]:
        """(name, axes, description) of each feature beyond the shared ones."""

    @abstractmethod
    def choices(self) -> list[int]:
        """How many values each part of an SBS's native action has."""

    @abstractmethod
    def useful_choices(self, present: np.ndarray) -> np.ndarray:
        """Occupied places (..., candidates) -> a mask (..., sum of choices)."""

    @abstractmethod
    def catalogue(self) -> Catalogue: ...

    @abstractmethod
    def score_decoder(self) -> tuple[int, BoundKernel]:
        """An SBS's number of scores, and a kernel of (scores, observations, actions) in rows."""

    @abstractmethod
    def slot_kernel(self) -> BoundKernel:
        """A kernel of (actions, observations out, first row, end row), with scratch of its own.

        It returns how many rows reached their event slot, or ILLEGAL_ACTION with nothing changed.
        """

    def draws(self, rows: np.ndarray, purpose: int, count: int, normal: bool = False) -> np.ndarray:
        """(rows, count) uniform or normal draws that belong to these networks' present slots."""
        keys, slots = self.network.keys[rows], self.network.slots[rows]
        return batch_draws(keys, slots, purpose, count, normal)

    def network_choices(self) -> np.ndarray:
        return np.tile(self.choices(), self.config.num_sbs)


def _optional_features(config: NetworkConfig) -> Iterator[Declared]:
    if config.reward == "fair":
        yield "success", ("candidate",), "The user's running share of frames on time"
    if config.extra_observations is not None:
        yield "extra", ("extra",), "What extra_observations returns"
