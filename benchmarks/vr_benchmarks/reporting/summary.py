"""From a row a run to a row an agent and condition: means, intervals and paired differences."""

from typing import Any

import pandas as pd

from vr_benchmarks.intervals import Interval, mean_interval, paired_interval
from vr_benchmarks.reporting.conditions import condition_columns, paired_seeds, split_by
from vr_envs.errors import unknown_name

SCORES = ("score", "final_score")
MEASURES = (*SCORES, "jain_fairness", "satisfied_share")


def summarise(results: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each measure's mean, with its 95% half-width in the column of that name plus `_ci`."""
    if baseline not in set(results["agent"]):
        raise unknown_name("baseline", baseline, results["agent"].unique())
    columns = condition_columns(results)
    rows = []
    for _, condition in split_by(results, columns):
        agents = dict(list(condition.set_index("seed").groupby("agent", sort=False)))
        for label, runs in agents.items():
            names = dict.fromkeys(["env", "protocol", *columns, "agent", "privileged"])
            row: dict[str, Any] = {name: runs[name].iloc[0] for name in names}
            row["seeds"] = len(runs)
            for measure in MEASURES:
                row |= _columns(measure, mean_interval(runs[measure]))
            # A median, because the first run in each process also waits for compilation.
            row["decision_s"] = runs["decision_s"].median()
            if "bound" in runs:
                row |= _columns("bound", mean_interval(runs["bound"]))
                row |= _shares_of_bound(runs.dropna(subset="bound"))
            if label != baseline and baseline in agents:
                seeds = paired_seeds(runs.reset_index(), agents[baseline].reset_index())
                for score in SCORES:
                    difference = paired_interval(runs.loc[seeds, score], agents[baseline][score])
                    row |= _columns(f"{score}_difference", difference)
                    row |= {f"{score}_verdict": difference.verdict, "pairs": difference.seeds}
            rows.append(row)
    summary = pd.DataFrame(rows)
    summary.attrs = {"conditions": columns, "baseline": baseline}
    return summary


def _columns(name: str, interval: Interval) -> dict[str, float]:
    return {name: interval.mean, f"{name}_ci": interval.half_width}


def _shares_of_bound(runs: pd.DataFrame) -> dict[str, float]:
    """Ratios of means, which a deployment with a bound near 0 cannot upset."""
    pairs = {
        "share_of_bound": ("score", "bound"),
        "final_share_of_bound": ("final_score", "final_bound"),
    }
    return {
        name: runs[score].sum() / total
        for name, (score, bound) in pairs.items()
        if (total := runs[bound].sum()) > 0
    }
