"""Chooses a report's figures: one a condition, with every agent's mean and 95% interval."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from vr_benchmarks.intervals import Interval, by_training, mean_interval
from vr_benchmarks.reporting import panels
from vr_benchmarks.reporting.columns import Metric, split_along
from vr_benchmarks.reporting.conditions import condition_columns, in_words, split_by, swept_settings
from vr_benchmarks.reporting.looks import Look, agent_colours, agent_looks
from vr_benchmarks.reporting.panels import Panel
from vr_benchmarks.reporting.stored_arrays import StoredArrays
from vr_benchmarks.reporting.wording import file_names

MAX_CONDITIONS, MAX_AGENTS = 12, 36

_MEANS = "The mean over seeds, with its 95% interval."

_Agents = dict[Look, pd.DataFrame]  # each one's runs


class Chart(NamedTuple):
    """One kind of figure, with a panel for each condition that has it."""

    title: str
    note: str
    panels: dict[str, Panel]  # by the name of its files


class Charts:
    """The figures of one frame of results."""

    def __init__(self, results: pd.DataFrame, folder: str | Path) -> None:
        self._results, self._stored = results, StoredArrays(folder, results.attrs["scoring"])
        self._conditions = condition_columns(results)
        self._colours = agent_colours([*results.attrs["labels"], *results["agent"]])

    def all(self, metrics: Sequence[Metric] = ()) -> list[Chart]:
        """Those of every report, and those of the metrics that were asked for."""
        score = Metric.of(self._results, "score")
        shown = {metric.column: metric for metric in (score, *metrics)}
        first, *others = metrics if len(metrics) > 1 else shown.values()
        charts = [
            *(chart for metric in shown.values() for chart in self._comparisons(metric)),
            *(self._trade_off(first, other) for other in others),
            self.learning_curves(),
            self._chart(
                "user_success", "Users' scores",
                "The share of users who scored at most this much, over the whole run.",
                self._stored.user_distribution,
            ),
            self._chart(
                "delay", "Delay",
                "The share of the frames sent that took at most this long. The dotted line is the "
                "deadline. Users that nobody served are not counted.",
                self._stored.delay_distribution,
            ),
        ]  # fmt: skip
        return [chart for chart in charts if chart.panels]

    def learning_curves(self) -> Chart:
        note = _MEANS
        if (self._results["protocol"] == "holdout").any():
            note += " Under holdout it is the mean over trainings, of the agents that were trained."
        return self._chart("learning_curves", "Learning curves", note, self._stored.learning_curves)

    def _comparisons(self, metric: Metric) -> Iterator[Chart]:
        """Against each swept setting or, with none, agent by agent; and against hyperparameters."""
        results = self._results
        swept = swept_settings(results)
        for name in swept:
            yield self._against(metric, name, results, self._conditions)
        if not swept:
            title = f"{metric.column} by agent"
            yield self._chart(f"{metric.column}_by_agent", title, _MEANS, partial(_ranking, metric))
        if "family" in results:
            families = results.dropna(subset="family").assign(agent=lambda rows: rows["family"])
            varied = families.filter(regex=r"^param\.").groupby(families["agent"]).nunique().max()
            names = list(varied.index[varied > 1])
            for name in names:
                yield self._against(metric, name, families, self._conditions + names)

    def _against(self, metric: Metric, name: str, results: pd.DataFrame, apart: list[str]) -> Chart:
        return self._chart(
            f"{metric.column}_against_{name}", f"{metric.column} against {name}", _MEANS,
            partial(_against, metric, name),
            results.dropna(subset=name), [each for each in apart if each != name],
        )  # fmt: skip

    def _trade_off(self, up: Metric, across: Metric) -> Chart:
        name = f"{up.column}_against_{across.column}"
        title = f"Trade-off of {up.column} and {across.column}"
        note = "Each agent's means over seeds, with their 95% intervals."
        return self._chart(name, title, note, partial(_trade_off, up, across))

    def _chart(
        self,
        name: str,
        title: str,
        note: str,
        panel_of: Callable[[_Agents], Panel | None],
        results: pd.DataFrame | None = None,
        apart: list[str] | None = None,
    ) -> Chart:
        results = self._results if results is None else results
        privileged = results.groupby("agent", sort=False)["privileged"].any()
        looks = agent_looks(privileged.to_dict(), self._colours)
        apart = self._conditions if apart is None else apart
        conditions = split_by(results, apart)
        files = file_names(name, [condition for condition, _ in conditions])
        drawn = np.linspace(0, len(files) - 1, min(len(files), MAX_CONDITIONS), dtype=int)
        if len(files) > MAX_CONDITIONS:
            note += f" {MAX_CONDITIONS} of the {len(files)} conditions are drawn, evenly spaced."
        found, crowded = {}, False
        for index in drawn:
            _, rows = conditions[index]
            agents = {looks[str(label)]: runs for label, runs in rows.groupby("agent", sort=False)}
            if (panel := panel_of(agents)) and panel.lines:
                crowded |= len(panel.lines) > MAX_AGENTS
                found[files[index]] = panel._replace(
                    title=in_words(rows, apart), lines=panel.lines[:MAX_AGENTS]
                )
        return Chart(
            title, note + f" Only the first {MAX_AGENTS} agents are drawn." * crowded, found
        )


def _estimate(metric: Metric, runs: pd.DataFrame) -> Interval:
    return mean_interval(by_training(runs, metric.column)).over(metric.scale)


def _label(metric: Metric, agents: _Agents) -> str:
    return metric.label(env for runs in agents.values() for env in runs["env"].unique())


def _ranking(metric: Metric, agents: _Agents) -> Panel:
    estimates = {look: _estimate(metric, runs) for look, runs in agents.items()}
    measured = {look: each for look, each in estimates.items() if each.seeds}
    return panels.ranking(measured, _label(metric, agents), rising=metric.sense < 0)


def _against(metric: Metric, name: str, agents: _Agents) -> Panel | None:
    swept, groups = split_along(pd.concat(agents.values()), name)
    if len(groups) < 2:
        return None
    estimates = {
        look: [_estimate(metric, runs[runs.index.isin(group.index)]) for group in groups]
        for look, runs in agents.items()
        if runs[metric.column].notna().any()
    }
    return panels.against(swept, estimates, _label(metric, agents))


def _trade_off(up: Metric, across: Metric, agents: _Agents) -> Panel:
    pairs = {look: (_estimate(across, runs), _estimate(up, runs)) for look, runs in agents.items()}
    measured = {look: (x, y) for look, (x, y) in pairs.items() if x.seeds and y.seeds}
    return panels.trade_off(measured, _label(across, agents), _label(up, agents))
