"""A problem's grid of cells, beside the map."""

from vr_envs.network.picture import BLUE, GREY, INK, PAPER, Cell, Grid
from vr_envs.rendering.canvas import Canvas
from vr_envs.rendering.panel import LEFT, WIDTH

_ROW_NAMES_WIDTH, _GAP = 42, 8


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
