"""The kinds of panel in the papers' figures. An agent has one colour, and a variant one dash."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from vr_benchmarks.intervals import mean_band
from vr_benchmarks.reporting.colours import agent_colours
from vr_benchmarks.reporting.curves import bin_means
from vr_benchmarks.reporting.markup import shown_name
from vr_benchmarks.reporting.plotting import SCORE_AXIS, draw_band, style_panel
from vr_benchmarks.reproduction.claims import Claim
from vr_benchmarks.reproduction.runs import Runs

_CURVE_POINTS = 50
_DASHES = {
    "": "-",
    "no correlation": "--",
    "carried over": ":",
    "random cache": "--",
    "random format": ":",
    "κ = 1.25": "--",
    "κ = 5": ":",
}

Measure = Callable[[Runs, str], np.ndarray]  # an agent's value for each seed


class Finding(NamedTuple):
    """One of the papers' figures, drawn from our runs, and the claims that rest on it."""

    title: str
    figure: Figure
    claims: list[Claim]


def panels(count: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(4.6 + 1.9 * count, 4.6), layout="constrained")
    row = [figure.add_subplot(1, count, index + 1) for index in range(count)]
    for axes in row:
        style_panel(axes)
    return figure, row


def add_titles(figure: Figure, title: str, subtitle: str) -> None:
    figure.suptitle(f"{title}\n{subtitle}", fontsize="medium")
    lines = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        *lines, loc="outside lower center", ncols=3, frameon=False, fontsize="small", handlelength=3
    )


def styles(runs: Runs) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each agent's label, and how its lines look."""
    for spec in runs.sweep.agents:
        yield spec.name, {
            "color": agent_colours([spec.agent])[spec.agent],
            "linestyle": _DASHES[spec.name.partition(", ")[2]],
            "label": shown_name(spec.name, runs.privileged(spec.name)),
        }  # fmt: skip


def draw_points(axes: Axes, x: Sequence[float], samples: np.ndarray, style: dict[str, Any]) -> None:
    """Means with their 95% intervals, from samples (seeds, points)."""
    mean, half_width = mean_band(samples)
    axes.plot(x, mean, marker="o", markersize=3, lw=1.3, **style)
    # Each agent's bars stand a little to the right of the last one's, so that none is hidden.
    shifted = axes.transData + Affine2D().translate(1.5 * (len(axes.lines) - 3), 0)
    bars = axes.vlines(x, mean - half_width, mean + half_width, style["color"], lw=0.8, alpha=0.6)
    bars.set_transform(shifted)


def across(runs: Runs, label: str, measure: Measure) -> np.ndarray:
    """(seeds, points): a measure at each value of the swept setting."""
    return np.column_stack([measure(point, label) for point in runs.points])


def against_setting(
    runs: Runs,
    x_label: str,
    measures: Mapping[str, Measure] | None = None,
    x_unit: float = 1,
    x_scale: str = "linear",
) -> Figure:
    """A panel for each measure, keyed by its axis label; by default, the final score."""
    measures = measures or {SCORE_AXIS: Runs.final}
    figure, row = panels(len(measures))
    x = [value / x_unit for value in runs.xs]
    for axes, (y_label, measure) in zip(row, measures.items(), strict=True):
        for label, style in styles(runs):
            draw_points(axes, x, across(runs, label, measure), style)
        axes.set(xlabel=x_label, ylabel=y_label, xscale=x_scale)
        axes.set_xticks(x, [f"{value:g}" for value in x])
        axes.minorticks_off()
    return figure


def success_cdf(runs: Runs) -> Figure:
    figure, (axes,) = panels()
    levels = np.linspace(0, 1, 101)
    for label, style in styles(runs):
        shares = (runs.user_success(label)[..., None] <= levels).mean(axis=1)
        draw_band(axes, levels, shares, **style)
    axes.axvline(0.5, color="grey", lw=0.8)
    axes.set(xlabel="share of a user's frames on time", ylabel="share of users (CDF)", xlim=(0, 1))
    return figure


def learning_curves(runs: Runs, periods: Sequence[int] = (1,)) -> Figure:
    """A panel for each period."""
    figure, row = panels(len(periods))
    for axes, period in zip(row, periods, strict=True):
        for label, style in styles(runs):
            thinned = [bin_means(curve, _CURVE_POINTS) for curve in runs.curves(label, period)]
            draw_band(axes, thinned[0][0], np.array([means for _, means in thinned]), **style)
        x_label = f"slot of period {period}" if runs.num_periods > 1 else "slot"
        axes.set(xlabel=x_label, ylabel=SCORE_AXIS)
    for axes in row[1:]:
        axes.sharey(row[0])
    row[0].autoscale()
    return figure
