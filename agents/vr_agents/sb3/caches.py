"""set-ppo's network for UAVCaching: it claims users, and then rules on each content."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vr_agents.sb3.choosing import BARRED, Chooser, head, through
from vr_agents.sb3.sets import Encoded, SetNetwork, pool, seen_features
from vr_envs.problems.caching.arrays import VISIBLE, Constants
from vr_envs.problems.caching.cache import item_bits
from vr_envs.task import Task

EAGERNESS = 2.0  # the first logit for caching, since a cache that keeps changing never fills


class CacheNetwork(SetNetwork):
    """One small network judges every content, by its feed and the claimed users' demand for it."""

    def __init__(self, task: Task, hidden_size: int) -> None:
        content_features = seen_features(task, "content")
        super().__init__(task, hidden_size, len(content_features) + 1)
        self.content_features = content_features
        self.fills_slowly = bool(task.config.cache_fill_s)
        self.num_places = task.config.max_candidates
        content_size = (hidden_size + 1) // 2
        self.claims = head(hidden_size, 1)
        self.embed_content = nn.Linear(len(content_features) + 1, content_size, bias=False)
        self.from_claimed = nn.Linear(hidden_size + 1, content_size)
        self.rulings = head(content_size, int(task.native_action_space.nvec[-1]))
        self.constants = Constants.of(task.config)
        if task.config.action_mode == "cache":
            self.rulings.bias.data[VISIBLE] = EAGERNESS

    def sizes(self) -> dict[str, Any]:
        mode = self.task.config.action_mode
        return super().sizes() | {"content_features": self.content_features, "action_mode": mode}

    def summaries(self, observations: Tensor) -> list[Tensor]:
        """The features of the content that a candidate will want, and how set its tastes are."""
        requests = self.feature(observations, "requests")
        contents = self.stacked(observations, self.content_features)
        return [(requests * contents[:, None]).sum(dim=2), requests.square().sum(dim=1)[None]]

    def choose(self, encoded: Encoded, chooser: Chooser) -> None:
        claims = chooser.pick(self._claim_logits(encoded))
        chooser.pick(self._content_logits(encoded, claims.float()))

    def arrange(self, observations: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """Keep the most wanted entries that fit, since the cache would admit them by number."""
        config = self.task.config
        if config.action_mode == "format":
            return choices
        claims, entries = choices[:, : self.num_places], choices[:, self.num_places :]
        demand = claims[:, None].astype(np.float32) @ self.task.feature(observations, "requests")
        sizes_bits = item_bits(self.constants, entries, claims.sum(axis=1, keepdims=True))
        by_demand = np.arange(len(choices))[:, None], np.argsort(-demand[:, 0], kind="stable")
        fits = np.empty(entries.shape, bool)
        fits[by_demand] = sizes_bits[by_demand].cumsum(axis=1) <= config.cache_bits
        return np.hstack([claims, entries * fits])

    def _claim_logits(self, encoded: Encoded) -> Tensor:
        """(candidates, leave or claim, rows)."""
        empty = self.feature(encoded.observations, "present") == 0
        keenness = through(self.claims, encoded.embedded)[0].masked_fill(empty, BARRED)
        return torch.stack([torch.zeros_like(keenness), keenness], dim=1)

    def _content_logits(self, encoded: Encoded, claimed: Tensor) -> Tensor:
        """(contents, rulings, rows)."""
        demand = (claimed[:, None] * self.feature(encoded.observations, "requests")).sum(dim=0)
        contents = self.stacked(encoded.observations, self.content_features)
        inputs = torch.cat([contents, demand[None].add(0.01).log() / 2 + 1])
        cell = torch.cat([pool(encoded.embedded, claimed), claimed.sum(dim=0, keepdim=True) / 2])
        hidden = through(self.embed_content, inputs) + through(self.from_claimed, cell)[:, None]
        return through(self.rulings, hidden.relu_()).transpose(0, 1)
