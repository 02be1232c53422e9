"""An SBS's observation as a set of candidates and a set of contents, and a network over them."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vr_agents.sb3.choice_agent import ChoiceNetwork
from vr_agents.sb3.choosing import through
from vr_envs.settings import Unused
from vr_envs.task import Task

# Labels mean nothing on another network. The rest change with the last action, which makes a
# frozen policy flip between choices, or tempt a short-sighted one never to hand a user over.
UNSEEN = ("user", "content", "served", "on_time", "requested", "attached")
IN_DB = ("sinr", "uplink_sinr", "margin", "feed_snr", "feed_snr_ahead")
DB_SCALE = 3.0  # decisions turn within 10 dB, and observations are in units of 30


class Encoded(NamedTuple):
    """A batch of SBSs, as a SetNetwork sees them."""

    observations: Tensor  # (size, rows)
    embedded: Tensor  # (hidden size, candidates, rows)
    pooled: Tensor  # (hidden size, rows)


class SetNetwork(ChoiceNetwork):
    """Embeds each candidate beside the sum of all, so that neither order nor number matters.

    Choices have the shape of a native action, and `arrange` turns them into one.
    """

    goes_stale = False  # what it observes is out of date within a few slots
    fills_slowly = False  # a choice takes many slots to have its effect

    def __init__(self, task: Task, hidden_size: int, num_summaries: int) -> None:
        super().__init__()
        self.task = task
        self.candidate_features = seen_features(task, "candidate")
        self.cell_features = seen_features(task) + seen_features(task, "extra")
        cell_size = sum(
            np.prod(task.features[name].shape, dtype=int) for name in self.cell_features
        )
        size = len(self.candidate_features) + 1 + num_summaries + int(cell_size)
        self.embed = nn.Linear(size, hidden_size)
        self.from_itself = nn.Linear(hidden_size, hidden_size, bias=False)
        self.from_all = nn.Linear(hidden_size, hidden_size)
        self.critic = critic(hidden_size, hidden_size)

    def feature(self, observations: Tensor, name: str) -> Tensor:
        """(the feature's own axes, rows) from (size, rows) observations."""
        feature = self.task.features[name]
        return observations[feature.slice].view(*feature.shape, -1)

    def stacked(self, observations: Tensor, names: list[str]) -> Tensor:
        """(features, members, rows) from features that run over one set."""
        features = {name: self.feature(observations, name) for name in names}
        return torch.stack(
            [each * DB_SCALE if name in IN_DB else each for name, each in features.items()]
        )

    def encode(self, rows: Tensor) -> Encoded:
        observations = rows[:, : self.task.observation_space.shape[0]].T.contiguous()
        present = self.feature(observations, "present")
        embedded = through(self.embed, self._inputs(observations, present)).relu()
        pooled = pool(embedded, present)
        mixed = through(self.from_itself, embedded) + through(self.from_all, pooled)[:, None]
        return Encoded(observations, mixed.relu_(), pooled)

    def value(self, encoded: Encoded) -> Tensor:
        return self.critic(encoded.pooled.T)

    def sizes(self) -> dict[str, Any]:
        return {"features": self.candidate_features + self.cell_features}

    @staticmethod
    def unused_prices(config: Any) -> Iterator[Unused]:
        yield True, "where an SBS chooses no blocks", "uplink_price power_price"

    def airtime_costs(
        self, choices: np.ndarray, uplink_price: float, power_price: float
    ) -> np.ndarray:
        """What each row pays for the interference that it may cause."""
        return np.zeros(len(choices), np.float32)

    @abstractmethod
    def summaries(self, observations: Tensor) -> list[Tensor]:
        """(any, candidates, rows) digests of the features with a second axis, free of its order."""

    @abstractmethod
    def arrange(self, observations: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """Native actions, a row an SBS."""

    def _inputs(self, observations: Tensor, present: Tensor) -> Tensor:
        sinr = self.feature(observations, "sinr")
        stronger = pool((sinr - sinr[:, None]).sign_().relu_(), present)
        cell = [
            observations[self.task.features[name].slice, None].expand(-1, *present.shape)
            for name in self.cell_features
        ]
        own = self.stacked(observations, self.candidate_features)
        return torch.cat([own, stronger[None], *self.summaries(observations), *cell])


def pool(values: Tensor, members: Tensor) -> Tensor:
    """(any, candidates, rows) values summed over the members, in units of a usual cell's four."""
    return (values * (members / 4)).sum(dim=1)


def seen_features(task: Task, *axes: str) -> list[str]:
    """The names of the features that run over exactly these axes."""
    features = task.features.items()
    return [name for name, each in features if each.axes == axes and name not in UNSEEN]


def critic(input_size: int, hidden_size: int) -> nn.Module:
    return nn.Sequential(nn.Linear(input_size, hidden_size), nn.ReLU(), nn.Linear(hidden_size, 1))
