"""The tables of a summary, with a row for each agent in each condition."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from vr_benchmarks.intervals import Interval
from vr_benchmarks.reporting.columns import Metric
from vr_benchmarks.reporting.markup import TextTable, shown_name, shown_value
from vr_benchmarks.reporting.summary import interval_note
from vr_benchmarks.reporting.wording import decimals
from vr_benchmarks.storage.results import SIZES

_Cell = Callable[[dict[str, Any]], str]


def score_table(summary: pd.DataFrame, score: Metric) -> TextTable:
    varying = (name for name in SIZES if summary[name].nunique() > 1)
    cells = {
        name: _number(name, "d") for name in varying if name not in summary.attrs["conditions"]
    }
    cells["seeds"] = _number("seeds", "d")
    if summary["trainings"].any():
        cells["trainings"] = lambda row: str(row["trainings"] or "")
    if (summary["protocol"] == "holdout").any():
        trained = _number("steps", ",.0f", "unknown")
        cells["slots trained"] = lambda row: trained(row) if row["protocol"] == "holdout" else ""
    cells["score"] = _estimate(summary, "score")
    cells["final score"] = _estimate(summary, "final_score", like="score")
    note = f"{score.label()}, over the whole run and over its last tenth. "
    note += interval_note(summary["seeds"], summary["trainings"])
    if "share_of_bound" in summary:
        cells["bound"] = _estimate(summary, "bound", like="score")
        cells["share"] = _number("share_of_bound", ".1%")
        cells["final share"] = _number("final_share_of_bound", ".1%")
        note += " Shares are of the bound, which no policy's expected score can pass."
    for name in ("own_settings", "trained_at", "keep_best"):
        if name in summary:
            cells[name.replace("_", " ")] = _as_given(name)
    if "resumed" in summary and summary["resumed"].any():
        cells["resumed"] = lambda row: "yes" * row["resumed"]
    return _table("Scores", note, summary, cells)


def difference_table(summary: pd.DataFrame) -> TextTable | None:
    """None where no agent shares a condition with the baseline."""
    if "pairs" not in summary:
        return None
    cells = {
        "seeds": _number("pairs", ".0f"),
        "score": _difference(summary, "score"),
        "verdict": lambda row: row["score_verdict"],
        "final score": _difference(summary, "final_score"),
        "final verdict": lambda row: row["final_score_verdict"],
    }
    note = _pairing_note(summary)
    return _table("Paired differences", note, summary.dropna(subset="pairs"), cells)


def metric_table(summary: pd.DataFrame, metric: Metric) -> TextTable:
    """A metric that was asked for, with its paired differences."""
    name = metric.column
    cells = {"mean": _estimate(summary, name, metric.scale)}
    note = interval_note(summary["seeds"], summary["trainings"])
    if "pairs" in summary:
        cells["difference"] = _difference(summary, name, metric.scale)
        cells["verdict"] = lambda row: shown_value(row[f"{name}_verdict"])
        note += f" {_pairing_note(summary)}"
    if not metric.sense:
        note += f" To say which way is better, ask for {name}:min or {name}:max."
    return _table(metric.label(), note, summary, cells)


def user_table(summary: pd.DataFrame, measures: Sequence[Metric]) -> TextTable:
    cells = {each.column: _estimate(summary, each.column) for each in measures}
    cells["decision time (µs)"] = lambda row: f"{1e6 * row['decision_s']:,.1f}"
    average = "mean" if "decision_s_ci" in summary else "median"
    note = "".join(f"{each.column}: {each.label()}. " for each in measures)
    note += f"Decision time is for all SBSs in one slot, without learning: the {average} over runs."
    return _table("Users, and the cost of deciding", note, summary, cells)


def _pairing_note(summary: pd.DataFrame) -> str:
    return (
        f"A difference is an agent minus {summary.attrs['baseline']}, seed by seed, on the same "
        "deployments and random draws. It is significant where its 95% interval leaves out 0. "
        "Intervals are not widened for the number of comparisons."
    )


def _table(title: str, note: str, summary: pd.DataFrame, cells: dict[str, _Cell]) -> TextTable:
    conditions = summary.attrs["conditions"]
    rows = [
        [
            *(shown_value(row[name]) for name in conditions),
            shown_name(row["agent"], row["privileged"]),
            *(cell(row) for cell in cells.values()),
        ]
        for row in summary.to_dict("records")
    ]
    return TextTable(title, note, [*conditions, "agent", *cells], rows, len(conditions) + 1)


def _estimate(
    summary: pd.DataFrame, name: str, scale: float = 1, like: str = "", sign: str = ""
) -> _Cell:
    """With the decimals that the column `like` has in the same environment, or else its own."""
    places = {
        env: decimals(rows[like or name] / scale, rows[f"{like or name}_ci"] / scale)
        for env, rows in summary.groupby("env")
    }

    def cell(row: dict[str, Any]) -> str:
        estimate = Interval(row[name], row[f"{name}_ci"], row["seeds"]).over(scale)
        return estimate.text(f"{sign}z.{places[row['env']]}f")

    return cell


def _difference(summary: pd.DataFrame, name: str, scale: float = 1) -> _Cell:
    """With the decimals that the means themselves need, or more if the pairs are close."""
    narrow = summary.assign(**{f"{name}_ci": summary[f"{name}_difference_ci"]})
    estimate = _estimate(narrow, f"{name}_difference", scale, like=name, sign="+")
    return lambda row: "" if pd.isna(row["pairs"]) else estimate(row)


def _as_given(name: str) -> _Cell:
    return lambda row: shown_value(row[name])


def _number(name: str, spec: str, missing: str = "n/a") -> _Cell:
    return lambda row: missing if pd.isna(row[name]) else format(row[name], spec)
