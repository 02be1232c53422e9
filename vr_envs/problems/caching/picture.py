"""UAVCaching's picture: the UAVs with their feeds, and what each cache holds."""

import numpy as np

from vr_envs.network.picture import (
    INK,
    MAX_COLUMNS,
    MAX_ROWS,
    SKY,
    Cell,
    Grid,
    Mark,
    Stations,
    first_of,
)
from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Constants, State
from vr_envs.problems.caching.cache import item_bits
from vr_envs.problems.caching.config import CachingConfig
from vr_envs.problems.frames.arrays import FrameOutcome


def uav_stations(
    config: CachingConfig, state: State, users: dict[str, np.ndarray], row: int
) -> Stations:
    fed = users["feed_delay_s"][row] > 0
    uavs = users["content"][row, fed] // config.contents_per_uav
    feeds = sorted(set(zip(uavs.tolist(), users["sbs"][row, fed].tolist(), strict=True)))
    return Stations(
        "UAV", Mark("hexagon", SKY), state.uav_positions[row, :, :2], "feed in use", feeds
    )


def cache_grid(config: CachingConfig, state: State, outcome: FrameOutcome, row: int) -> Grid:
    entries = state.cache[row, :MAX_ROWS, :MAX_COLUMNS]
    levels = np.full(entries.shape, None)
    if config.cache_fill_s:
        users = outcome.served[row, :MAX_ROWS].sum(axis=1, keepdims=True)
        sizes_bits = item_bits(Constants.of(config), entries, users)
        loaded_bits = state.loaded_bits[row, :MAX_ROWS, :MAX_COLUMNS]
        levels = np.minimum(1, loaded_bits / np.maximum(sizes_bits, 1))
    looks = {VISIBLE: Cell("#a8a8a8", "V"), PANORAMA: Cell(INK, "P")}
    rows = [
        [
            looks[entry]._replace(level=level) if entry else Cell()
            for entry, level in zip(*each, strict=True)
        ]
        for each in zip(entries.tolist(), levels.tolist(), strict=True)
    ]
    key = "grey V: visible; black P: 360°" + "; bar: share loaded" * bool(config.cache_fill_s)
    contents = first_of("contents", config.num_contents, MAX_COLUMNS)
    title = f"Caches of the {first_of('SBSs', config.num_sbs, MAX_ROWS)}"
    return Grid(title, key, {f"{contents}, {config.contents_per_uav} a UAV": rows})
