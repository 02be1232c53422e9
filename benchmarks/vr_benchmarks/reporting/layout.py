"""Spreads panels over pairs of axes, and finds the room that each takes in a journal's column."""

from collections.abc import Sequence
from math import ceil
from textwrap import fill
from typing import NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from vr_benchmarks.reporting.panels import Line, Panel

COLUMN_INCHES = 3.48  # an IEEE column is 3.5 inches in name, and 3.487 in LaTeX
MOST_LINES = 9  # in one pair of axes; more agents are spread over several
FONTS = ["STIXGeneral", "DejaVu Sans"]  # the first is like Times; matplotlib ships both
LEGEND_POINTS = 7.5
LETTERS_A_LINE = 54

_AXES_INCHES, _TEXT_INCHES = 2.1, 0.135


class Block(NamedTuple):
    """One pair of axes: a panel, the lines that stand out in it, and the legend below."""

    panel: Panel
    lines: list[Line]
    names: list[str]

    @property
    def legend_columns(self) -> int:
        """As many as fit side by side."""
        handle = 0.5 if self.panel.joined else 0.27
        widths = np.array([handle + _text_inches(name) for name in self.names])
        for count in range(len(widths), 1, -1):
            if sum(column.max() for column in np.array_split(widths, count)) <= COLUMN_INCHES:
                return count
        return 1

    @property
    def inches(self) -> float:
        title = _TEXT_INCHES * len(wrapped(self.panel.title).splitlines())
        if self.panel.kind == "rows":
            tallest = max(len(row_name(line).splitlines()) for line in self.lines)
            return title + 0.8 + (0.02 + _TEXT_INCHES * tallest) * len(self.lines)
        texts = sum(len(name.splitlines()) for name in self.names)
        return title + _AXES_INCHES + _TEXT_INCHES * ceil(texts / self.legend_columns)


def lay_out(panels: Sequence[Panel], columns: int) -> list[list[Block]]:
    """Rows of up to `columns` blocks. In one column, neighbours share a legend if they can."""
    blocks = [block for panel in panels for block in _blocks(panel)]
    for index in range(len(blocks) - 1 if columns == 1 else 0):
        if blocks[index].names == blocks[index + 1].names:
            blocks[index] = blocks[index]._replace(names=[])
    return [blocks[start : start + columns] for start in range(0, len(blocks), columns)]


def row_name(line: Line) -> str:
    return fill(line.look.name, 28)


def wrapped(text: str) -> str:
    return "\n".join(fill(line, LETTERS_A_LINE) for line in text.splitlines())


def _blocks(panel: Panel) -> list[Block]:
    if panel.kind == "rows":
        return [Block(panel, panel.lines, [])]
    count, blocks = ceil(len(panel.lines) / MOST_LINES), []
    for first in range(count):
        lines = panel.lines[first::count]  # neighbours tend to be alike, and would overlap
        blocks.append(Block(panel, lines, [wrapped(line.look.name) for line in lines]))
        panel = panel._replace(title="")
    return blocks


def _text_inches(text: str) -> float:
    """Its width in a legend."""
    font = FontProperties(family=FONTS, size=LEGEND_POINTS)
    sizes = (
        text_to_path.get_text_width_height_descent(each, font, False) for each in text.split("\n")
    )
    return max(width for width, _, _ in sizes) / 72
