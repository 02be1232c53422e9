"""The kinds of panel that reports and the reproduction share, as data to be drawn."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from vr_benchmarks.intervals import Interval, mean_band
from vr_benchmarks.reporting.columns import Swept
from vr_benchmarks.reporting.looks import Look

_CDF_POINTS = 201
_LOG_AXIS_RATIO = 30  # swept values that span more than this get a logarithmic axis

Limits = tuple[float, float]


class Line(NamedTuple):
    """One agent's means, and the half-widths of their intervals."""

    look: Look
    x: np.ndarray
    y: np.ndarray
    y_error: np.ndarray | None = None
    x_error: np.ndarray | None = None


class Panel(NamedTuple):
    kind: Literal["curves", "joined", "points", "rows"]  # rows: an agent at each whole y, named
    x_label: str
    y_label: str
    lines: list[Line]
    title: str = ""
    ticks: Mapping[float, str] | None = None
    log_x: bool = False
    x_limits: Limits | None = None
    y_limits: Limits | None = None
    marks: tuple[float, ...] = ()  # each x at which to draw a dotted line

    @property
    def joined(self) -> bool:
        return self.kind in ("curves", "joined")


def bin_means(curve: np.ndarray, points: int) -> np.ndarray:
    """At most `points` nearly equal stretches: each one's middle slot, counted from 1, and mean."""
    edges = np.linspace(0, len(curve), min(points, len(curve)) + 1).round().astype(int)
    means = np.add.reduceat(curve, edges[:-1], dtype=float) / np.diff(edges)
    return np.column_stack([(edges[:-1] + 1 + edges[1:]) / 2, means])


def learning_curves(curves: Mapping[Look, np.ndarray], x_label: str, y_label: str) -> Panel:
    """From each agent's (seeds, points, 2) slots and scores, or (seeds, trainings, points, 2)."""
    lines = [
        Line(look, points[..., 0].reshape(-1, points.shape[-2])[0], *mean_band(points[..., 1]))
        for look, points in curves.items()
    ]
    return Panel("curves", x_label, y_label, lines)


def user_distribution(scores: Mapping[Look, np.ndarray], x_label: str) -> Panel:
    """The CDF of each agent's users' scores: (seeds, users), or (seeds, trainings, users)."""
    low = min(each.min() for each in scores.values())
    high = max(each.max() for each in scores.values())
    levels = np.linspace(low, high if high > low else low + 1, _CDF_POINTS)
    lines = []
    for look, users in scores.items():
        counts = np.apply_along_axis(np.searchsorted, -1, np.sort(users), levels, "right")
        lines.append(Line(look, levels, *mean_band(counts / users.shape[-1])))
    return Panel("curves", x_label, "Share of users (CDF)", lines, y_limits=(0, 1.02))


def against(swept: Swept, estimates: Mapping[Look, Sequence[Interval]], y_label: str) -> Panel:
    """Each agent's estimate at each swept value."""
    x = np.array(swept.positions)
    lines = [Line(look, x, *_means_and_errors(each)) for look, each in estimates.items()]
    return Panel(
        "joined" if swept.numeric else "points",
        swept.label,
        y_label,
        lines,
        ticks=dict(zip(swept.positions, swept.texts, strict=True)),
        log_x=swept.numeric and bool(x.max() > _LOG_AXIS_RATIO * x.min() > 0),
        x_limits=None if swept.numeric else (-0.5, len(x) - 0.5),
    )


def ranking(estimates: Mapping[Look, Interval], x_label: str, rising: bool) -> Panel:
    """A row for each agent, in order of its estimate."""
    ranked = sorted(estimates, key=lambda look: estimates[look].mean, reverse=not rising)
    lines = []
    for row, look in enumerate(ranked):
        mean, error = _means_and_errors([estimates[look]])
        lines.append(Line(look, mean, np.array([row]), x_error=error))
    return Panel("rows", x_label, "", lines, y_limits=(len(lines) - 0.5, -0.5))


def trade_off(
    estimates: Mapping[Look, tuple[Interval, Interval]], x_label: str, y_label: str
) -> Panel:
    """Each agent's estimates of two quantities, as one point."""
    lines = []
    for look, (across, up) in estimates.items():
        x, x_error = _means_and_errors([across])
        lines.append(Line(look, x, *_means_and_errors([up]), x_error))
    return Panel("points", x_label, y_label, lines)


def _means_and_errors(estimates: Sequence[Interval]) -> tuple[np.ndarray, np.ndarray]:
    means, half_widths, _ = np.array(estimates).T
    return means, half_widths
