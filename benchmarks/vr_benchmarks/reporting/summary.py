"""From a row a run to a row an agent and condition: means, intervals and paired differences."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from vr_benchmarks.intervals import MIN_SEEDS, Interval, by_training, mean_interval, paired_interval
from vr_benchmarks.reporting.columns import SCORES, Metric, user_measures
from vr_benchmarks.reporting.conditions import condition_columns, paired_seeds, split_by
from vr_benchmarks.storage.results import SIZES
from vr_envs.errors import unknown_name

_DESCRIBING = ("agent", "privileged", *SIZES, "own_settings", "trained_at", "keep_best")


def summarise(results: pd.DataFrame, baseline: str, metrics: Sequence[Metric] = ()) -> pd.DataFrame:
    """Each measure's mean, with its 95% half-width in the column of that name plus `_ci`.

    The scores and the `metrics` also get their paired differences from the baseline.
    """
    if baseline not in set(results["agent"]):
        raise unknown_name("baseline", baseline, results["agent"].unique())
    conditions = condition_columns(results)
    names = [name for name in ("env", "protocol", *conditions, *_DESCRIBING) if name in results]
    scores = [Metric.of(results, name) for name in SCORES]
    compared = {metric.column: metric for metric in (*scores, *metrics)}
    measured = dict.fromkeys([*compared, *(each.column for each in user_measures(results))])
    rows = []
    for _, condition in split_by(results, conditions):
        agents = dict(list(condition.groupby("agent", sort=False)))
        for label, runs in agents.items():
            row = {name: runs[name].iloc[0] for name in names} | _means(runs, measured)
            if label != baseline and baseline in agents:
                row |= _differences(runs, agents[baseline], compared.values())
            rows.append(row)
    summary = pd.DataFrame(rows)
    summary.attrs = {"conditions": conditions, "baseline": baseline}
    return summary


def interval_note(seeds: Iterable[int], trainings: Iterable[int]) -> str:
    """What the intervals over these numbers of seeds and of trainings cover."""
    seeds, trainings = set(seeds), set(trainings) - {0}
    note = f"Means over {_range(seeds)} deployment{'s' * (seeds != {1})}, with 95% intervals."
    if several := trainings - {1}:
        note += (
            f" Those of a method with {_range(several)} trainings cover the luck of training too."
        )
    if 1 in trainings:
        note += " Those of a method with one training leave out the luck of training."
    if min(seeds) < MIN_SEEDS:
        note += f" Fewer than {MIN_SEEDS} deployments are too few to tell methods apart."
    return note


def count_trainings(runs: pd.DataFrame) -> int:
    """How many policies an agent's seeds share: 0 if it is not trained, or anew for each seed."""
    return runs["training"].nunique() if "training" in runs else 0


def _means(runs: pd.DataFrame, measured: Iterable[str]) -> dict[str, Any]:
    means = {name: mean_interval(by_training(runs, name)) for name in measured}
    row: dict[str, Any] = {"steps": runs["steps"].mean()}  # a training may stop early
    row |= {"seeds": means["score"].seeds, "trainings": count_trainings(runs)}
    if "resumed" in runs:
        row["resumed"] = runs["resumed"].gt(0).any()
    # A median, because the first run in each process also waits for compilation. As a metric it
    # is a mean like any other, which takes this column's place.
    row["decision_s"] = runs["decision_s"].median()
    for name, mean in means.items():
        row |= _columns(name, mean)
    if "bound" in runs:
        row |= _columns("bound", mean_interval(by_training(runs, "bound")))
        row |= _shares_of_bound(runs.dropna(subset="bound"))
    return row


def _differences(
    runs: pd.DataFrame, baseline: pd.DataFrame, metrics: Iterable[Metric]
) -> dict[str, Any]:
    row: dict[str, Any] = {}
    seeds = paired_seeds(runs, baseline)
    for metric in metrics:
        name = metric.column
        ours, theirs = by_training(runs, name), by_training(baseline, name)
        difference = paired_interval(ours.loc[seeds], theirs)
        row.setdefault("pairs", difference.seeds)
        row |= _columns(f"{name}_difference", difference)
        row[f"{name}_verdict"] = metric.verdict(difference) if seeds else "no network in common"
    return row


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


def _range(counts: set[int]) -> str:
    return f"{min(counts)} to {max(counts)}" if len(counts) > 1 else str(min(counts))
