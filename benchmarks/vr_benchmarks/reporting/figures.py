"""The report's figures: a panel a condition, and a line an agent with its 95% interval."""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.metrics.delays import upper_edges_s
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.reporting.colours import agent_colours
from vr_benchmarks.reporting.conditions import condition_columns, split_by
from vr_benchmarks.reporting.curves import bin_means
from vr_benchmarks.reporting.markup import shown_name, shown_value
from vr_benchmarks.reporting.plotting import SCORE_AXIS, draw_band, style_panel
from vr_benchmarks.storage.results import load_run

MAX_PANELS = 12
_CURVE_POINTS = 100
_LOG_AXIS_RATIO = 30  # swept values that span more than this get a logarithmic axis

_Draw = Callable[[Axes, pd.DataFrame, str], None]  # one agent's runs, in its colour


class Chart(NamedTuple):
    name: str  # of its files
    title: str
    note: str
    figure: Figure


class Charts:
    """Draws the figures of one frame of results."""

    def __init__(self, results: pd.DataFrame, folder: Path) -> None:
        self._results, self._folder = results, folder
        self._conditions = condition_columns(results)
        self._colours = agent_colours(results.attrs["labels"])

    def all(self) -> Iterator[Chart]:
        yield self.learning_curves()
        for name in self._conditions:
            if name in self._results.attrs["settings"]:
                others = [each for each in self._conditions if each != name]
                yield self._against(name, self._results, others)
        if "family" in self._results:
            yield from self._against_hyperparameters()
        yield self._chart(
            "user_success", "Success by user",
            "The share of users whose frames are on time at most this often, over the whole run.",
            "share of a user's frames on time", "share of users", self._draw_user_success,
        )  # fmt: skip
        yield self._chart(
            "delay", "Delay",
            "The share of the frames sent that took at most this long. The dotted line is the "
            "deadline. Users that nobody served are not counted.",
            "delay (ms)", "share of frames sent", self._draw_delay,
        )  # fmt: skip

    def learning_curves(self) -> Chart:
        note = "The mean over seeds, with its 95% interval."
        if (self._results["protocol"] == "holdout").any():
            note += " Under holdout it is of training, and an agent that is not trained is level."
        return self._chart(
            "learning_curves", "Learning curves", note, "slot", SCORE_AXIS, self._draw_curve
        )

    def _against(self, name: str, results: pd.DataFrame, panel_columns: list[str]) -> Chart:
        results = results.dropna(subset=name)
        note = "The whole run's mean over seeds, with its 95% interval."
        return self._chart(
            f"score_against_{name}", f"Score against {name}", note, name, SCORE_AXIS,
            partial(_draw_against, name), results, panel_columns,
        )  # fmt: skip

    def _against_hyperparameters(self) -> Iterator[Chart]:
        swept = self._results.dropna(subset="family")
        swept = swept.assign(agent=swept["family"])
        names = [
            name
            for name in swept.filter(regex=r"^param\.")
            if swept.groupby("agent")[name].nunique().max() > 1
        ]
        for name in names:
            others = [each for each in names if each != name]
            yield self._against(name, swept, self._conditions + others)

    def _chart(
        self,
        name: str,
        title: str,
        note: str,
        x_label: str,
        y_label: str,
        draw: _Draw,
        results: pd.DataFrame | None = None,
        panel_columns: list[str] | None = None,
    ) -> Chart:
        panels = split_by(
            self._results if results is None else results,
            self._conditions if panel_columns is None else panel_columns,
        )
        if len(panels) > MAX_PANELS:
            note += f" {MAX_PANELS} of the {len(panels)} conditions are drawn, evenly spaced."
            panels = [panels[i] for i in np.linspace(0, len(panels) - 1, MAX_PANELS, dtype=int)]
        columns = 2 if len(panels) == 4 else min(len(panels), 3)
        rows = ceil(len(panels) / columns)
        figure = Figure(layout="constrained")
        legend = {}
        for index, (panel_title, runs) in enumerate(panels):
            axes = figure.add_subplot(
                rows, columns, index + 1, sharey=figure.axes[0] if index else None
            )
            for label, agent_runs in runs.groupby("agent", sort=False):
                colour = self._colours[str(label)]
                draw(axes, agent_runs, colour)
                shown = shown_name(str(label), agent_runs["privileged"].iloc[0])
                legend[shown] = Line2D([], [], color=colour, linewidth=2.5)
            axes.set_title(fill(panel_title, 44), fontsize="medium", parse_math=False)
            axes.set_xlabel(x_label, parse_math=False)
            axes.set_ylabel(y_label if index % columns == 0 else "")
            style_panel(axes)
        width, height = (7.0, 4.0) if len(panels) == 1 else (3.7 * columns, 2.9 * rows)
        _add_legend(figure, legend, width, height)
        return Chart(name, title, note, figure)

    def _records(self, runs: pd.DataFrame) -> Iterator[Record]:
        return (load_run(self._folder, run) for run in runs["run"])

    def _draw_curve(self, axes: Axes, runs: pd.DataFrame, colour: str) -> None:
        if runs["protocol"].iloc[0] == "online":
            curves = [
                bin_means(each.arrays["curve"], _CURVE_POINTS) for each in self._records(runs)
            ]
        else:
            trainings = (each.arrays.get("training_curve") for each in self._records(runs))
            curves = [
                (each[:, 0], each[:, 1]) for each in trainings if each is not None and len(each)
            ]
        if not curves:
            axes.axhline(runs["score"].mean(), color=colour, linestyle="--")
            return
        slots = curves[0][0]
        draw_band(axes, slots, np.array([np.interp(slots, *each) for each in curves]), colour)

    def _draw_user_success(self, axes: Axes, runs: pd.DataFrame, colour: str) -> None:
        levels = np.linspace(0, 1, 201)
        shares = [
            np.mean(each.arrays["user_success"][:, None] <= levels, axis=0)
            for each in self._records(runs)
        ]
        draw_band(axes, levels, np.array(shares), colour)
        axes.set(xlim=(0, 1), ylim=(0, 1.02))

    def _draw_delay(self, axes: Axes, runs: pd.DataFrame, colour: str) -> None:
        records = [each for each in self._records(runs) if each.arrays["delay_counts"].any()]
        axes.set(xscale="log", ylim=(0, 1.02))
        if records:
            deadline_s = records[0].summary["config"]["deadline_s"]
            counts = np.cumsum([each.arrays["delay_counts"] for each in records], axis=1)
            shares = counts[:, :-1] / counts[:, -1:]
            draw_band(axes, 1e3 * upper_edges_s(deadline_s)[:-1], shares, colour)
            axes.axvline(1e3 * deadline_s, color="black", linestyle=":", linewidth=1)
            axes.set_xlim(1e3 * deadline_s / 25, 1e3 * deadline_s * 25)
            axes.xaxis.set_major_formatter("{x:g}")


def _draw_against(name: str, axes: Axes, runs: pd.DataFrame, colour: str) -> None:
    numeric = all(
        isinstance(x, int | float) and not isinstance(x, bool) for x in runs[name].tolist()
    )
    points = {
        x if numeric else fill(shown_value(x), 16): mean_interval(scores)
        for x, scores in runs.groupby(name, sort=numeric)["score"]
    }
    means, half_widths, _ = zip(*points.values(), strict=True)
    axes.errorbar(
        list(points), means, half_widths, color=colour, fmt="o-" if numeric else "o", capsize=3
    )
    if not numeric:
        for tick in axes.get_xticklabels():
            tick.set_parse_math(False)
    elif runs[name].max() > _LOG_AXIS_RATIO * runs[name].min() > 0:
        axes.set_xscale("log")
    elif (runs[name] % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6, steps=[1, 2, 5, 10]))


def _add_legend(figure: Figure, lines: dict[str, Line2D], width: float, height: float) -> None:
    """Below the panels, in as many columns as fit."""
    labels = [fill(label, 70) for label in lines]
    column_inches = 0.7 + 0.075 * min(70, max(map(len, labels)))
    columns = max(1, min(len(labels), int(width / column_inches)))
    figure.set_size_inches(width, height + 0.25 * ceil(len(labels) / columns))
    legend = figure.legend(
        lines.values(),
        ["."] * len(labels),
        loc="outside lower center",
        ncols=columns,
        frameon=False,
    )
    # Set afterwards, since matplotlib hides a label that starts with _, and reads $ as mathematics.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
