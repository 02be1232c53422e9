"""A grid with a row for each SBS: who has its blocks, or what its cache holds."""

from typing import NamedTuple

import numpy as np

from vr_envs.problems.caching.arrays import PANORAMA, VISIBLE, Constants
from vr_envs.problems.caching.cache import item_bits
from vr_envs.rendering.canvas import FAINT, GREY, INK, PAPER, Canvas
from vr_envs.rendering.panel import LEFT, WIDTH
from vr_envs.rendering.scene import BLUE, Scene
from vr_envs.simulator import Simulator

MAX_ROWS, MAX_COLUMNS = 12, 40
_ROW_NAMES_WIDTH, _GAP = 42, 8


class Cell(NamedTuple):
    fill: str = FAINT
    text: str = ""
    level: float | None = None  # from 0 to 1: the length of a bar beneath it


class Grid(NamedTuple):
    title: str
    key: str
    groups: dict[str, list[list[Cell]]]  # side by side, each under its name


def read_grid(simulator: Simulator, row: int, scene: Scene) -> Grid:
    return _caches(simulator, row) if len(scene.uav_positions) else _blocks(simulator, row, scene)


def draw_grid(canvas: Canvas, grid: Grid, top: float, bottom: float) -> None:
    canvas.text((LEFT, top), grid.title)
    canvas.text((LEFT, top + 16), grid.key, 10, GREY)
    columns = sum(len(rows[0]) for rows in grid.groups.values())
    num_rows = len(next(iter(grid.groups.values())))
    width = min(26, (WIDTH - _ROW_NAMES_WIDTH - _GAP * (len(grid.groups) - 1)) / columns)
    height = min(24, (bottom - top - 44) / num_rows)
    left, top = float(LEFT + _ROW_NAMES_WIDTH), top + 44
    for sbs in range(num_rows):
        canvas.text((LEFT, top + (sbs + 0.45) * height), f"SBS {sbs}", 10)
    for name, rows in grid.groups.items():
        canvas.text((left, top - 9), name, 10)
        for sbs, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                _draw_cell(canvas, cell, left + column * width, top + sbs * height, width, height)
        left += max(len(rows[0]) * width, 56) + _GAP


def _draw_cell(canvas: Canvas, cell: Cell, x: float, y: float, width: float, height: float) -> None:
    width, height = 0.9 * width, 0.9 * height
    if cell.level is not None:
        if cell.level:
            canvas.box((x, y + 0.82 * height), (width * cell.level, 0.13 * height), GREY)
        height *= 0.72
    canvas.box((x, y), (width, height), cell.fill)
    if cell.text and width >= 6.5 * len(cell.text) and height >= 10:
        ink = PAPER if cell.fill in (BLUE, INK) else INK
        canvas.text((x + width / 2, y + height / 2), cell.text, 10, ink, "mm")


def _blocks(simulator: Simulator, row: int, scene: Scene) -> Grid:
    config, outcome = simulator.config, simulator.outcome
    down, up = config.num_downlink_blocks, config.num_uplink_blocks
    # Levels fall in equal steps of decibels to silence, so equal steps of length show them.
    lengths = np.linspace(1, 0, len(config.power_levels))

    def cell(sbs: int, block: int) -> Cell:
        if not scene.slot or simulator.last_actions is None:
            return Cell()
        action = simulator.last_actions[row, sbs]
        if not outcome.served[row, sbs, action[block]]:
            return Cell()
        user = outcome.user_ids[row, sbs, action[block]]
        level = lengths[action[down + up + block]] if len(lengths) > 1 and block < down else None
        return Cell(scene.user_marks[user].fill, str(user), level)

    sbss, most = range(min(config.num_sbs, MAX_ROWS)), MAX_COLUMNS // 2
    groups = {
        _part(name, count, most): [
            [cell(sbs, first + block) for block in range(min(count, most))] for sbs in sbss
        ]
        for name, first, count in (("downlink", 0, down), ("uplink", down, up))
    }
    key = "user's number and colour; pale: wasted" + "; bar: power" * (len(lengths) > 1)
    return Grid(f"Blocks of the {_part('SBSs', config.num_sbs, MAX_ROWS)}", key, groups)


def _caches(simulator: Simulator, row: int) -> Grid:
    config, state = simulator.config, simulator.problem.state
    entries = state.cache[row, :MAX_ROWS, :MAX_COLUMNS]
    levels = np.full(entries.shape, None)
    if config.cache_fill_s:
        users = simulator.outcome.served[row, :MAX_ROWS].sum(axis=1, keepdims=True)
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
    name = f"{_part('contents', config.num_contents, MAX_COLUMNS)}, {config.contents_per_uav} a UAV"
    return Grid(f"Caches of the {_part('SBSs', config.num_sbs, MAX_ROWS)}", key, {name: rows})


def _part(name: str, count: int, most: int) -> str:
    return name if count <= most else f"first {most} {name}"
