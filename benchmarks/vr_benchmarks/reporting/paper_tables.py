"""The tables that go in a paper: a row a method, and a column for each value of a setting."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from vr_benchmarks.intervals import Interval, by_training, mean_interval, paired_interval
from vr_benchmarks.reporting.columns import Metric, split_along
from vr_benchmarks.reporting.conditions import (
    condition_columns,
    in_words,
    paired_seeds,
    split_by,
    swept_settings,
)
from vr_benchmarks.reporting.latex import Cell, PaperTable
from vr_benchmarks.reporting.markup import shown_name
from vr_benchmarks.reporting.summary import count_trainings, interval_note
from vr_benchmarks.reporting.wording import decimals, file_names

_BOLD = " Bold: the best, and those whose paired difference from it has 0 in its interval."


class _Column(NamedTuple):
    estimates: dict[str, Interval]  # by agent
    bold: set[str]


def paper_tables(
    results: pd.DataFrame, name: str, metrics: Sequence[Metric], baseline: str | None = None
) -> str:
    """LaTeX tables of the metrics, or of their paired differences from `baseline`.

    The setting with the most values makes the columns, and each other condition has its own table.
    """
    conditions = condition_columns(results)
    swept = swept_settings(results) or conditions
    across = max(swept, key=lambda each: results[each].nunique(), default=None)
    apart = [each for each in conditions if each != across]
    groups = split_by(results, apart)
    tables: list[PaperTable] = []
    for metric in metrics:
        stem = name if len(metrics) == 1 else f"{name}-{metric.column}"
        labels = file_names(stem, [condition for condition, _ in groups])
        for label, (_, rows) in zip(labels, groups, strict=True):
            tables += _table(label, in_words(rows, apart), rows, across, metric, baseline)
    return "\n".join(table.latex() for table in tables)


def _table(
    label: str,
    condition: str,
    rows: pd.DataFrame,
    across: str | None,
    metric: Metric,
    baseline: str | None,
) -> Iterator[PaperTable]:
    """One table, or none if it would be empty."""
    heading, headers, parts = "", ["Mean" if baseline is None else "Difference"], [rows]
    if across is not None and rows[across].notna().any():
        swept, parts = split_along(rows, across)
        heading, headers = swept.label, swept.texts
    columns = [_column(part, metric, baseline) for part in parts]
    estimates = [each for column in columns for each in column.estimates.values()]
    if not estimates:
        return
    means = rows.groupby("agent")[metric.column].mean() / metric.scale
    places = decimals(means, (each.half_width for each in estimates))
    spec = f"z.{places}f" if baseline is None else f"+z.{places}f"
    privileged = rows.groupby("agent", sort=False)["privileged"].any().to_dict()
    cells = {
        shown_name(agent, sees_deployment): [
            Cell(each.estimates[agent].text(spec), agent in each.bold)
            if agent in each.estimates
            else Cell("n/a")
            for each in columns
        ]
        for agent, sees_deployment in privileged.items()
        if any(agent in each.estimates for each in columns)
    }
    caption = metric.label(rows["env"].unique())
    trainings = (count_trainings(runs) for part in parts for _, runs in part.groupby("agent"))
    note = interval_note((each.seeds for each in estimates), trainings)
    if "trained_at" in rows:
        for agent, where in (
            rows.groupby("agent", sort=False)["trained_at"].first().dropna().items()
        ):
            note += f" {agent} was trained at {where}."
    if baseline is not None:
        caption += f": difference from {baseline}"
        note += " Differences are paired by deployment."
    elif metric.sense:
        note += _BOLD + " Privileged methods do not compete." * any(privileged.values())
    caption = "; ".join(filter(None, [caption, condition]))
    yield PaperTable(label, caption, note, heading, headers, cells)


def _column(rows: pd.DataFrame, metric: Metric, baseline: str | None) -> _Column:
    """One condition's estimates, and who is best in it or tied with the best."""
    agents = {str(agent): runs for agent, runs in rows.groupby("agent", sort=False)}
    values = {
        name: by_training(runs, metric.column) / metric.scale for name, runs in agents.items()
    }

    def difference(ours: str, theirs: str) -> Interval:
        seeds = paired_seeds(agents[ours], agents[theirs])
        return paired_interval(values[ours].loc[seeds], values[theirs])

    if baseline is None:
        found = {agent: mean_interval(table) for agent, table in values.items()}
    else:
        others = (agent for agent in agents if agent != baseline and baseline in agents)
        found = {agent: difference(agent, baseline) for agent in others}
    estimates = {agent: each for agent, each in found.items() if each.seeds}
    rivals = [agent for agent in estimates if not agents[agent]["privileged"].any()]
    if baseline is not None or not metric.sense or not rivals:
        return _Column(estimates, set())
    best = max(rivals, key=lambda agent: metric.sense * estimates[agent].mean)
    gaps = {agent: difference(agent, best) for agent in rivals if agent != best}
    return _Column(
        estimates, {best, *(name for name, gap in gaps.items() if gap.low <= 0 <= gap.high)}
    )
