"""set-ppo's network for UAVCaching: it claims users, and then rules on each content."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vr_agents.sb3.sets import (
    BARRED,
    Judgement,
    SetNetwork,
    head,
    judge_picks,
    pick,
    seen_features,
    together,
)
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
        return [requests @ self._contents(observations), requests.square().sum(2, keepdim=True)]

    def choose(self, observations: Tensor, embedded: Tensor, explore: bool) -> Tensor:
        claims = pick(self._claim_logits(observations, embedded).mT.numpy(), explore)
        logits = self._content_logits(observations, embedded, torch.from_numpy(claims))
        return torch.from_numpy(np.hstack([claims, pick(logits.numpy(), explore)]))

    def judge(self, observations: Tensor, embedded: Tensor, choices: Tensor) -> Judgement:
        claims, rulings = choices[:, : self.num_places], choices[:, self.num_places :]
        return together(
            judge_picks(self._claim_logits(observations, embedded), claims),
            judge_picks(self._content_logits(observations, embedded, claims).mT, rulings),
        )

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

    def _contents(self, observations: Tensor) -> Tensor:
        return self.stacked(observations, self.content_features)

    def _claim_logits(self, observations: Tensor, embedded: Tensor) -> Tensor:
        """(rows, leave or claim, candidates)."""
        empty = self.feature(observations, "present") == 0
        keenness = self.claims(embedded).squeeze(2).masked_fill(empty, BARRED)
        return torch.stack([torch.zeros_like(keenness), keenness], dim=1)

    def _content_logits(self, observations: Tensor, embedded: Tensor, claims: Tensor) -> Tensor:
        """(rows, contents, rulings)."""
        claimed = claims[:, None].float()
        demand = claimed @ self.feature(observations, "requests")
        inputs = torch.cat([self._contents(observations), demand.mT.add(0.01).log() / 2 + 1], dim=2)
        cell = torch.cat([claimed @ embedded / 4, claimed.sum(2, keepdim=True) / 2], dim=2)
        return self.rulings(self.embed_content(inputs).add_(self.from_claimed(cell)).relu_())
