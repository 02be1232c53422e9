"""set-ppo's network for VRCorrelation: it deals the blocks one at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from vr_agents.sb3.sets import BARRED, Judgement, SetNetwork, head, judge_picks, pick, together
from vr_envs.task import Task

FAINTEST_REPORT = 0.02


class BlockNetwork(SetNetwork):
    """Each candidate bids for its first block, its second and so on, and a softmax picks a bid.

    A bid depends on what its candidate already holds, so even the likeliest choice can share
    blocks out. Every holder of a downlink block gets an uplink one. Spare uplink blocks go to
    them too, or to `nobody`, a place after the last candidate, and then stay silent.
    """

    def __init__(self, task: Task, hidden_size: int) -> None:
        config = task.config
        down, up = config.num_downlink_blocks, config.num_uplink_blocks
        has_reports = "reports" in task.features
        super().__init__(task, hidden_size, down * has_reports)
        self.down, self.up, self.has_reports = down, up, has_reports
        self.nobody = config.max_candidates
        self.num_levels = len(config.power_levels) if config.power_step_db else 0
        self.bids = head(hidden_size, down + 2 * up)
        self.silence = head(hidden_size, 2 * up)
        if self.num_levels:
            self.powers = head(hidden_size, down * self.num_levels)

    def sizes(self) -> dict[str, Any]:
        blocks = {"num_downlink_blocks": self.down, "num_uplink_blocks": self.up}
        return super().sizes() | blocks | {"num_power_levels": self.num_levels}

    def summaries(self, observations: Tensor) -> list[Tensor]:
        if not self.has_reports:
            return []
        ordered = np.sort(self.feature(observations, "reports").numpy())
        return [torch.from_numpy(np.log(ordered + FAINTEST_REPORT) / 2 + 0.5)]

    def choose(self, observations: Tensor, embedded: Tensor, explore: bool) -> Tensor:
        bids, likings = (each.numpy() for each in self._bids(observations, embedded))
        rows, places, width = bids.shape
        starts = np.arange(0, bids.size, width).reshape(rows, places)
        picks = np.empty((rows, self.down + self.up), np.int64)
        for turn, (columns, offered) in enumerate(self._offers(observations, picks)):
            logits = bids.take(starts + columns.T) + likings[..., turn]
            picks[:, turn] = pick(np.where(offered.T, logits, np.float32(BARRED)), explore)
        if not self.num_levels:
            return torch.from_numpy(picks)
        levels = pick(self._power_logits(embedded, torch.from_numpy(picks)).numpy(), explore)
        return torch.from_numpy(np.hstack([picks, levels]))

    def judge(self, observations: Tensor, embedded: Tensor, choices: Tensor) -> Judgement:
        picks, levels = choices[:, : self.down + self.up], choices[:, self.down + self.up :]
        offers = zip(*self._offers(observations, picks.numpy()), strict=True)
        columns, offered = (torch.from_numpy(np.array(each)).permute(2, 1, 0) for each in offers)
        bids, likings = self._bids(observations, embedded)
        logits = (bids.gather(2, columns.long()) + likings).masked_fill(~offered, BARRED)
        dealing = judge_picks(logits, picks)
        if not self.num_levels:
            return dealing
        return together(dealing, judge_picks(self._power_logits(embedded, picks).mT, levels))

    def arrange(self, observations: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """The loudest downlink picks first, each takes the free block where its user did best."""
        holders, talkers, levels = self._parts(choices)
        served = (holders[..., None] == np.arange(self.nobody)).any(axis=1)
        actions = choices.copy()
        new_holders, new_talkers, new_levels = self._parts(actions)
        # A user without a downlink block has nothing to send.
        np.copyto(new_talkers, served.argmin(axis=1)[:, None], where=talkers == self.nobody)
        if not self.has_reports:
            return actions
        rows = np.arange(len(choices))
        reports = self.task.feature(observations, "reports")[rows[:, None], holders]
        for turn in levels.argsort(kind="stable").T if self.num_levels else range(self.down):
            block = reports[rows, turn].argmax(axis=1)
            reports[rows, :, block] = -1
            new_holders[rows, block] = holders[rows, turn]
            if self.num_levels:
                new_levels[rows, block] = levels[rows, turn]
        return actions

    def airtime_costs(
        self, choices: np.ndarray, uplink_price: float, power_price: float
    ) -> np.ndarray:
        """What each row pays for the interference that it may cause. A price is for all blocks."""
        _, talkers, levels = self._parts(choices)
        costs = uplink_price * (talkers != self.nobody).mean(axis=1)
        if self.num_levels:
            costs += power_price * np.sqrt(self.task.config.power_levels)[levels].mean(axis=1)
        return costs

    def _parts(self, choices: np.ndarray) -> list[np.ndarray]:
        """Views of the downlink picks, the uplink picks and the power levels."""
        return np.hsplit(choices, [self.down, self.down + self.up])

    def _bids(self, observations: Tensor, embedded: Tensor) -> tuple[Tensor, Tensor]:
        """Two (rows, places, turns) terms of a logit: by blocks held, and by the block on offer.

        With the second, cells can agree on which uplink blocks are for their fragile users.
        """
        pooled = self.feature(observations, "present")[:, None] / 4 @ embedded
        outputs = torch.cat([self.bids(embedded), pad(self.silence(pooled), (self.down, 0))], dim=1)
        bids, likings = outputs.split([self.down + self.up, self.up], dim=2)
        return bids.contiguous(), pad(likings, (self.down, 0))

    def _offers(self, observations: Tensor, picks: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """For each turn, (places, rows) arrays: which bid counts, and who may win.

        It reads a turn's `picks` only when asked for the next turn.
        """
        present = np.zeros((self.nobody + 1, len(picks)), bool)
        present[: self.nobody] = self.feature(observations, "present").numpy().T > 0
        present[0] |= ~present.any(axis=0)  # an SBS with nobody in reach must still choose
        places = np.arange(len(present))[:, None]
        held = np.zeros(present.shape, np.int16)
        for turn in range(self.down):
            has_room = turn < self.up or (held > 0).sum(axis=0) < self.up
            yield held, present & ((held > 0) | has_room)
            held = held + (places == picks[:, turn])
        served, held = held > 0, np.zeros_like(held)
        takers = served.copy()
        takers[self.nobody] = ~served[: self.nobody].all(axis=0)  # `arrange` needs an idle place
        for turn in range(self.up):
            waiting = served & (held == 0)
            has_spare = waiting.sum(axis=0) < self.up - turn
            yield self.down + held, waiting | (takers & has_spare)
            held = held + (places == picks[:, self.down + turn])

    def _power_logits(self, embedded: Tensor, picks: Tensor) -> Tensor:
        """(rows, downlink picks, levels), by the holder and by how many blocks it already has."""
        holders = picks[:, : self.down]
        held = (holders[:, :, None] == holders[:, None]).tril(-1).sum(dim=2)
        logits = self.powers(embedded).view(len(picks), -1, self.num_levels)
        return logits.gather(
            1, (holders * self.down + held)[..., None].expand(-1, -1, self.num_levels)
        )
