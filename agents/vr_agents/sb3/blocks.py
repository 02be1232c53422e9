"""set-ppo's network for VRCorrelation: it deals the blocks one at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from vr_agents.sb3.choosing import Chooser, head, through
from vr_agents.sb3.dealing import Deal, play_turns
from vr_agents.sb3.sets import Encoded, SetNetwork, pool
from vr_envs.settings import Unused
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
        self.goes_stale = has_reports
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
        reports = self.feature(observations, "reports").transpose(0, 1)
        return [(in_rising_order(reports) + FAINTEST_REPORT).log_() / 2 + 0.5]

    def choose(self, encoded: Encoded, chooser: Chooser) -> None:
        present = self.feature(encoded.observations, "present")
        bids, likings = self._bids(encoded.embedded, present)
        picks, bid_numbers, bars = self._deal(present, bids, likings, chooser)
        chooser.note((likings + bars).add_(bids.gather(0, bid_numbers)), picks)
        if self.num_levels:
            chooser.pick(self._power_logits(encoded.embedded, picks, bid_numbers))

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

    @staticmethod
    def unused_prices(config: Any) -> Iterator[Unused]:
        yield not config.power_step_db, "without power levels", "power_price"

    def airtime_costs(
        self, choices: np.ndarray, uplink_price: float, power_price: float
    ) -> np.ndarray:
        """A price is for all the blocks."""
        _, talkers, levels = self._parts(choices)
        costs = uplink_price * (talkers != self.nobody).mean(axis=1)
        if self.num_levels:
            costs += power_price * np.sqrt(self.task.config.power_levels)[levels].mean(axis=1)
        return costs

    def _parts(self, choices: np.ndarray) -> list[np.ndarray]:
        """Views of the downlink picks, the uplink picks and the power levels."""
        return np.hsplit(choices, [self.down, self.down + self.up])

    def _bids(self, embedded: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Two (turns, places, rows) terms of a logit: by blocks held, and by the block on offer.

        With the second, cells can agree on which uplink blocks are for their fragile users.
        """
        silence = pad(through(self.silence, pool(embedded, present)), (0, 0, self.down, 0))
        outputs = torch.cat([through(self.bids, embedded), silence[:, None]], dim=1)
        bids, likings = outputs.split([self.down + self.up, self.up])
        return bids, pad(likings, (0, 0, 0, 0, self.down, 0))

    def _deal(
        self, present: Tensor, bids: Tensor, likings: Tensor, chooser: Chooser
    ) -> Iterator[Tensor]:
        """The arrays of a Deal. With Gumbel noise, the largest logit is a draw from the softmax."""
        deal = Deal.empty(*bids.shape)
        given = chooser.given(len(bids))
        if given is not None:
            deal.picks[:] = given.cpu().numpy()
        if chooser.explore:
            likings = likings - torch.rand_like(likings).clamp_(min=1e-30).log_().neg_().log_()
        seen, bid, bonuses = (each.detach().cpu().numpy() for each in (present, bids, likings))
        held = np.empty((2, self.nobody + 1), np.int64)
        play_turns(deal, seen, self.down, bid, bonuses, given is not None, held)
        return (torch.as_tensor(each, device=bids.device) for each in deal)

    def _power_logits(self, embedded: Tensor, picks: Tensor, bid_numbers: Tensor) -> Tensor:
        """(downlink picks, levels, rows), by the holder and by how many blocks it already has."""
        holders = picks[: self.down, None]
        held = bid_numbers[: self.down].gather(1, holders)
        levels = torch.arange(self.num_levels, device=picks.device)[:, None]
        outputs = (held * self.num_levels + levels) * self.nobody + holders
        logits = through(self.powers, embedded).flatten(0, 1).gather(0, outputs.flatten(0, 1))
        return logits.view(outputs.shape)


def in_rising_order(values: Tensor) -> Tensor:
    """Sorted along the first axis. NumPy is much the quicker at many short sorts."""
    return torch.as_tensor(np.sort(values.cpu().numpy(), axis=0), device=values.device)
