"""The report's tables, as plain text cells."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from vr_benchmarks.intervals import MIN_SEEDS, Interval
from vr_benchmarks.reporting.markup import TextTable, shown_name, shown_value

_Cell = Callable[[dict[str, Any]], str]


def score_table(summary: pd.DataFrame) -> TextTable:
    cells = {"score": _estimate("score"), "final score": _estimate("final_score")}
    note = (
        "Users served on time per slot, over the whole run and over its last tenth: "
        "the mean over seeds, with its 95% interval."
    )
    if "share_of_bound" in summary:
        cells["bound"] = _estimate("bound")
        cells["share"] = _number("share_of_bound", ".1%")
        cells["final share"] = _number("final_share_of_bound", ".1%")
        note += " Shares are of the bound, which no policy's expected score can pass."
    if summary["seeds"].min() < MIN_SEEDS:
        note += f" Fewer than {MIN_SEEDS} seeds are too few to tell agents apart."
    return _table("Scores", note, summary, {"seeds": _number("seeds", "d"), **cells})


def difference_table(summary: pd.DataFrame) -> TextTable | None:
    """None where no agent shares a condition with the baseline."""
    if "pairs" not in summary:
        return None
    cells = {
        "seeds": _number("pairs", ".0f"),
        "score": _estimate("score_difference", "+.2f"),
        "verdict": lambda row: row["score_verdict"],
        "final score": _estimate("final_score_difference", "+.2f"),
        "final verdict": lambda row: row["final_score_verdict"],
    }
    note = (
        f"Each agent minus {summary.attrs['baseline']}, seed by seed, on the same deployments, "
        "channels and requests. A difference is significant where its 95% interval leaves out 0. "
        "Intervals are not widened for the number of comparisons."
    )
    return _table("Paired differences", note, summary.dropna(subset="pairs"), cells)


def service_table(summary: pd.DataFrame) -> TextTable:
    cells = {
        "Jain's fairness": _estimate("jain_fairness", ".3f"),
        "satisfied users": _estimate("satisfied_share", ".1%"),
        "decision time (µs)": lambda row: f"{1e6 * row['decision_s']:,.1f}",
    }
    note = (
        "Fairness is over all users' shares of frames on time. A user is satisfied with 99% of its "
        "frames on time, which is 3GPP's XR measure. Decision time is for all SBSs in one slot, "
        "without learning: the median over seeds."
    )
    return _table("Fairness and cost", note, summary, cells)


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


def _estimate(name: str, spec: str = ".2f") -> _Cell:
    return lambda row: Interval(row[name], row[f"{name}_ci"], row["seeds"]).text(spec)


def _number(name: str, spec: str) -> _Cell:
    return lambda row: "n/a" if pd.isna(row[name]) else format(row[name], spec)
