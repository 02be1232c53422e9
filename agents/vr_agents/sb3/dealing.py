"""The rules by which set-ppo deals an SBS's blocks, one at a time: who may win each, and who does.

The turns are the downlink blocks and then the uplink ones. The last place is `nobody`.
"""

from typing import NamedTuple

import numpy as np

from vr_agents.sb3.choosing import BARRED
from vr_envs.jit.decorators import kernel, stage


class Deal(NamedTuple):
    """What happened in each turn of each row."""

    picks: np.ndarray  # (turns, rows)
    bid_numbers: np.ndarray  # (turns, places, rows): which of a place's bids counted
    bars: np.ndarray  # (turns, places, rows): 0 for those who could win, and else BARRED

    @classmethod
    def empty(cls, num_turns: int, num_places: int, num_rows: int) -> "Deal":
        shape = num_turns, num_places, num_rows
        picks = np.zeros((num_turns, num_rows), np.int64)
        return cls(picks, np.zeros(shape, np.int64), np.full(shape, BARRED, np.float32))


@kernel
def play_turns(
    deal: Deal,
    present: np.ndarray,
    num_down: int,
    bids: np.ndarray,
    bonuses: np.ndarray,
    picks_given: bool,
    held: np.ndarray,
) -> None:
    """Fill `deal`. A turn goes to the largest bid plus bonus on offer, unless `picks_given`.

    `held` is scratch for each place's downlink and uplink blocks: (2, places).
    """
    num_turns, _, num_rows = deal.bars.shape
    num_up = num_turns - num_down
    for row in range(num_rows):
        for place in range(held.shape[1]):
            held[0, place] = held[1, place] = 0
        for turn in range(num_turns):
            if turn < num_down:
                _offer_downlink(deal, turn, row, present, held, num_up)
            else:
                _offer_uplink(deal, turn, row, num_down, held)
            if not picks_given:
                deal.picks[turn, row] = _winner(deal, turn, row, bids, bonuses)
            held[int(turn >= num_down), deal.picks[turn, row]] += 1


@stage
def _offer_downlink(
    deal: Deal, turn: int, row: int, present: np.ndarray, held: np.ndarray, num_up: int
) -> None:
    """To those present, but to no more of them than there are uplink blocks."""
    num_served = num_present = 0
    for place in range(len(present)):
        num_served += held[0, place] > 0
        num_present += present[place, row] > 0
    for place in range(len(present)):
        # An SBS with nobody in reach must still choose.
        eligible = (present[place, row] > 0) | (num_present + place == 0)
        deal.bars[turn, place, row] = _bar(
            eligible & ((held[0, place] > 0) | (num_served < num_up))
        )
        deal.bid_numbers[turn, place, row] = held[0, place]


@stage
def _offer_uplink(deal: Deal, turn: int, row: int, num_down: int, held: np.ndarray) -> None:
    """To the served who have none, and if there is one to spare to all the served and to nobody."""
    nobody = held.shape[1] - 1
    num_served = num_waiting = 0
    for place in range(nobody):
        num_served += held[0, place] > 0
        num_waiting += (held[0, place] > 0) & (held[1, place] == 0)
    has_spare = num_waiting < len(deal.picks) - turn
    for place in range(nobody):
        deal.bars[turn, place, row] = _bar(
            (held[0, place] > 0) & (has_spare | (held[1, place] == 0))
        )
        deal.bid_numbers[turn, place, row] = num_down + held[1, place]
    # A silent block is given to a place that is not served, so there must be one.
    deal.bars[turn, nobody, row] = _bar(has_spare & (num_served < nobody))
    deal.bid_numbers[turn, nobody, row] = num_down + held[1, nobody]


@stage
def _bar(may_win: bool) -> float:
    return 0.0 if may_win else BARRED


@stage
def _winner(deal: Deal, turn: int, row: int, bids: np.ndarray, bonuses: np.ndarray) -> int:
    winner, best = 0, np.float32(-np.inf)
    for place in range(bids.shape[1]):
        total = bids[deal.bid_numbers[turn, place, row], place, row] + bonuses[turn, place, row]
        total += deal.bars[turn, place, row]
        if total > best:
            winner, best = place, total
    return winner
