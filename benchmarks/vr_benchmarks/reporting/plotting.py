"""Draws panels at the width of a journal's column, to be read in colour or in greyscale."""

import io
from collections.abc import Mapping, Sequence
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from vr_benchmarks.reporting.layout import (
    COLUMN_INCHES,
    FONTS,
    LEGEND_POINTS,
    LETTERS_A_LINE,
    MOST_LINES,
    Block,
    lay_out,
    row_name,
    wrapped,
)
from vr_benchmarks.reporting.looks import Look
from vr_benchmarks.reporting.panels import Line, Panel

_STYLE: dict[str, Any] = {
    "font.family": FONTS,
    "font.size": 8,
    "axes.titlesize": 8,
    "legend.fontsize": LEGEND_POINTS,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "text.parse_math": False,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.0,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
    "savefig.dpi": 200,
}
_MARKERS_A_CURVE = 5
_PALEST, _GREY_WEIGHTS = 0.5, (0.3, 0.59, 0.11)  # a paler line is darkened, to show in greyscale


def images(
    panels: Sequence[Panel], formats: Sequence[str] = ("png", "pdf"), columns: int = 1
) -> dict[str, bytes]:
    """The panels as one figure, in each file format."""
    figure, files = draw(panels, columns), {}
    with matplotlib.style.context(["default", _STYLE]):
        for file_format in formats:
            undated = {"CreationDate": None} if file_format == "pdf" else None
            figure.savefig(stream := io.BytesIO(), format=file_format, metadata=undated)
            figure.set_layout_engine("none")  # laid out once: it is most of the cost
            files[file_format] = stream.getvalue()
    return files


def draw(panels: Sequence[Panel], columns: int = 1) -> Figure:
    """The panels one below the other, or in up to `columns` columns."""
    rows = lay_out(panels, columns)
    blocks, columns = [block for row in rows for block in row], len(rows[0])
    heights = [max(block.inches for block in row) for row in rows]
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure((COLUMN_INCHES * columns, sum(heights)), layout="constrained")
        parts = figure.subfigures(len(rows), columns, squeeze=False, height_ratios=heights)
        same_x: dict[int, Axes] = {}  # the blocks of one panel
        same_y: dict[str, Axes] = {}  # all that show one quantity
        for part, block in zip(parts.flat, blocks, strict=False):
            lines, y_label = id(block.panel.lines), block.panel.y_label
            axes = part.add_subplot(sharex=same_x.get(lines), sharey=same_y.get(y_label))
            same_x[lines] = same_y[y_label] = axes
            _draw_block(axes, block)
            if block.names:
                _add_legend(part, block)
    return figure


def _draw_block(axes: Axes, block: Block) -> None:
    panel = block.panel
    if len(panel.lines) > len(block.lines):  # every agent, faintly, behind those that stand out
        x, y = (np.hstack([(*getattr(line, xy), np.nan) for line in panel.lines]) for xy in "xy")
        axes.plot(x, y, "-" if panel.joined else ".", color="0.82", linewidth=0.6, zorder=1.6)
    for index, line in enumerate(block.lines):
        place = (index + 0.5) / len(block.lines)
        if panel.kind == "curves":
            _draw_curve(axes, line, place)
        else:
            _draw_points(axes, panel, line, place)
    for mark in panel.marks:
        axes.axvline(mark, color="black", linestyle=":", linewidth=0.8)
    _label_axes(axes, panel)


def _add_legend(part: SubFigure, block: Block) -> None:
    joined = block.panel.joined
    legend = part.legend(
        [Line2D([], [], **_style(line.look, joined)) for line in block.lines],
        ["."] * len(block.lines),
        loc="outside lower center", ncols=block.legend_columns, frameon=False, borderpad=0,
        borderaxespad=0.2, labelspacing=0.25, columnspacing=1, handletextpad=0.5,
        handlelength=3.2 if joined else 1,
    )  # fmt: skip
    # Set afterwards, since matplotlib hides a label that starts with _.
    for text, name in zip(legend.get_texts(), block.names, strict=True):
        text.set_text(name)


def _draw_curve(axes: Axes, line: Line, place: float) -> None:
    """`place`, from 0 to 1, staggers the agents' markers."""
    every = ceil(len(line.x) / _MARKERS_A_CURVE)
    axes.plot(line.x, line.y, markevery=(int(place * every), every), **_style(line.look, True))
    if line.y_error is not None:
        low, high = line.y - line.y_error, line.y + line.y_error
        axes.fill_between(line.x, low, high, color=line.look.colour, alpha=0.12, linewidth=0)


def _draw_points(axes: Axes, panel: Panel, line: Line, place: float) -> None:
    """At a swept value the agents stand side by side, by `place`, so that no bar hides another."""
    known = np.isfinite(line.y)
    up, across = (None if each is None else each[known] for each in (line.y_error, line.x_error))
    style = _style(line.look, panel.joined)
    drawn = axes.errorbar(line.x[known], line.y[known], up, across, elinewidth=0.6, **style)
    if panel.ticks:
        spread = min(len(panel.lines), MOST_LINES) * (0.014 if panel.joined else 0.05)
        inches = min(spread, 1.5 / len(panel.ticks)) * (place - 0.5)
        shift = ScaledTranslation(inches, 0, axes.figure.dpi_scale_trans)
        for artist in drawn.get_children():
            artist.set_transform(axes.transData + shift)


def _style(look: Look, joined: bool) -> dict[str, Any]:
    colour = np.array(to_rgb(look.colour))
    ink = colour * _PALEST / max(_PALEST, colour @ _GREY_WEIGHTS)
    return {
        "color": tuple(ink),
        "marker": look.marker,
        "markerfacecolor": "white" if look.hollow else look.colour,
        "linestyle": (0, look.dashes) if joined else "none",
    }


def _label_axes(axes: Axes, panel: Panel) -> None:
    if panel.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    if panel.ticks:
        axes.set_xticks(list(panel.ticks), _tick_texts(panel.ticks, panel))
    if panel.kind == "rows":
        axes.set_yticks(range(len(panel.lines)), list(map(row_name, panel.lines)))
    x_label = fill(panel.x_label, 38 if panel.kind == "rows" else LETTERS_A_LINE)
    axes.set(title=wrapped(panel.title), xlabel=x_label, ylabel=fill(panel.y_label, 33))
    axes.set(xlim=panel.x_limits, ylim=panel.y_limits)


def _tick_texts(ticks: Mapping[float, str], panel: Panel) -> list[str]:
    """Words are wrapped to their share of the axis, and a number that has no room is left out."""
    if panel.kind == "points":
        return [fill(text, max(4, LETTERS_A_LINE // len(ticks) - 1)) for text in ticks.values()]
    along = np.log(list(ticks)) if panel.log_x else np.array(list(ticks))
    letters = (LETTERS_A_LINE - 10) * (along - along.min()) / (np.ptp(along) or 1)
    texts, taken = [], -np.inf
    for middle, text in zip(letters, ticks.values(), strict=True):
        fits = middle - len(text) / 2 > taken
        texts.append(text.replace("-", "\N{MINUS SIGN}") if fits else "")
        taken = middle + len(text) / 2 + 0.5 if fits else taken
    return texts
