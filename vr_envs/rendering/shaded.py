"""A problem's stacks and insets, beside the map, on one scale of colours."""

from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex

from vr_envs.network.picture import FAINT, GREY, PAPER, VERMILION, Box, Insets, Stacks
from vr_envs.rendering.canvas import Canvas
from vr_envs.rendering.panel import LEFT, WIDTH

_AXIS_WIDTH, _MAX_KEYS, _MAX_LABELS = 26, 7, 14
_INSET_WIDTH, _INSET_HEIGHT, _INSETS_ACROSS = 98, 49, 3


@cache
def colour(shade: float) -> str:
    """Viridis, which runs from dark to light for every kind of colour vision."""
    return to_hex(colormaps["viridis"](float(shade)))


def draw_stacks(canvas: Canvas, stacks: Stacks, top: float, bottom: float) -> None:
    canvas.text((LEFT, top), stacks.title)
    keys = list(stacks.key.items())[:: -(-len(stacks.key) // _MAX_KEYS)]
    for index, (name, shade) in enumerate(keys):
        x = LEFT + _AXIS_WIDTH + index * (WIDTH - _AXIS_WIDTH) / max(len(keys), 6)
        canvas.box((x, top + 12), (10, 10), colour(shade))
        canvas.text((x + 13, top + 17), name, 10)
    left, top, bottom = LEFT + _AXIS_WIDTH, top + 30, bottom - 10
    step = min((WIDTH - _AXIS_WIDTH) / len(stacks.columns), 30)
    canvas.box((left, top), (WIDTH - _AXIS_WIDTH, bottom - top), None, FAINT)
    for name, y in (("0", bottom), (stacks.top, top)):
        canvas.text((left - 3, y), name, 10, GREY, "rm")
    labelled_every = 1 if len(stacks.columns) <= _MAX_LABELS else 5
    for number, blocks in enumerate(stacks.columns):
        x, y = left + (number + 0.1) * step, bottom
        for share, shade in blocks:
            height = min(share * (bottom - top), y - top)
            y = max(y - height, top)
            canvas.box((x, y), (0.8 * step, max(height - 1, 0)), colour(shade))
        if number % labelled_every == 0:
            canvas.text((x + 0.4 * step, bottom + 8), str(number), 9, GREY, "mm")


def draw_insets(canvas: Canvas, insets: Insets, top: float) -> None:
    canvas.text((LEFT, top), insets.title)
    gap = (WIDTH - _INSETS_ACROSS * _INSET_WIDTH) / (_INSETS_ACROSS - 1)
    for index, inset in enumerate(insets.frames):
        row, column = divmod(index, _INSETS_ACROSS)
        x, y = LEFT + column * (_INSET_WIDTH + gap), top + 12 + row * (_INSET_HEIGHT + 18)
        canvas.box((x, y), (_INSET_WIDTH, _INSET_HEIGHT), FAINT)
        for box in inset.boxes:
            _draw_box(canvas, box, x, y)
        canvas.text((x, y + _INSET_HEIGHT + 8), inset.name, 10, GREY)


def _draw_box(canvas: Canvas, box: Box, x: float, y: float) -> None:
    right, size = box.left + box.width, np.array([_INSET_WIDTH, _INSET_HEIGHT])
    for start, stop in ((box.left, min(right, 1)), (0, right - 1)):
        if stop - start > 1e-6:
            corner = (x, y) + size * (start, 1 - box.bottom - box.height)
            extent = size * (stop - start, box.height)
            if box.shade is None:
                canvas.box(corner, extent, None, VERMILION)
                canvas.box(corner + 1, np.maximum(extent - 2, 0), None, PAPER)
            else:
                canvas.box(corner, extent, colour(box.shade))
