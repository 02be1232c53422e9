"""VRCorrelation's picture: who has each SBS's blocks."""

import numpy as np

from vr_envs.network.picture import MAX_COLUMNS, MAX_ROWS, Cell, Grid, Mark, first_of
from vr_envs.problems.correlation.config import CorrelationConfig
from vr_envs.problems.frames.arrays import FrameOutcome


def block_grid(
    config: CorrelationConfig,
    outcome: FrameOutcome,
    row: int,
    actions: np.ndarray | None,
    user_marks: list[Mark],
) -> Grid:
    down, up = config.num_downlink_blocks, config.num_uplink_blocks
    # Levels fall in equal steps of decibels to silence, so equal steps of length show them.
    lengths = np.linspace(1, 0, len(config.power_levels))

    def cell(sbs: int, block: int) -> Cell:
        if actions is None or not outcome.served[row, sbs, actions[sbs, block]]:
            return Cell()
        user = outcome.user_ids[row, sbs, actions[sbs, block]]
        has_power = len(lengths) > 1 and block < down
        level = lengths[actions[sbs, down + up + block]] if has_power else None
        return Cell(user_marks[user].fill, str(user), level)

    sbss, most = range(min(config.num_sbs, MAX_ROWS)), MAX_COLUMNS // 2
    groups = {
        first_of(name, count, most): [
            [cell(sbs, first + block) for block in range(min(count, most))] for sbs in sbss
        ]
        for name, first, count in (("downlink", 0, down), ("uplink", down, up))
    }
    key = "user's number and colour; pale: wasted" + "; bar: power" * (len(lengths) > 1)
    return Grid(f"Blocks of the {first_of('SBSs', config.num_sbs, MAX_ROWS)}", key, groups)
