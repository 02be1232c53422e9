"""The columns of the results as a report shows them: their words, units and better direction."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from vr_benchmarks.intervals import Interval
from vr_benchmarks.reporting.markup import shown_value
from vr_benchmarks.reporting.wording import Quantity, are_numbers, quantity, score_quantity
from vr_envs.errors import InputError, unknown_name

LAST_TENTH = "last tenth"
SCORES = ("score", "final_score")

_SENSES = {"max": 1, "min": -1}
_GAINS = (*SCORES, "worst_user", "p5_user")
_COST_ENDINGS = ("energy_j", "delay_s", "decision_s", "wall_s", "training_s")
_IN_SCORES_UNIT = {
    "score": "",
    "final_score": LAST_TENTH,
    "bound": "upper bound",
    "final_bound": f"upper bound, {LAST_TENTH}",
}
_OF_USERS = {"worst_user": "worst user", "p5_user": "5th percentile of users"}
_TIMES = {
    "training_s": "training_time_s",
    "decision_s": "decision_time_s",
    "wall_s": "time_of_a_run_s",
}


class Metric(NamedTuple):
    """A measured column."""

    column: str
    labels: dict[str, str]  # in words and units, for each environment
    scale: float  # of the labels' unit, in the column's own
    sense: int  # 1 if more is better, -1 if less is, and 0 if we cannot know

    @classmethod
    def of(cls, results: pd.DataFrame, column: str, sense: int | None = None) -> "Metric":
        if sense is None:
            sense = 1 if column in _GAINS else -1 if column.endswith(_COST_ENDINGS) else 0
        name = _TIMES.get(column, column.removeprefix("mean_"))
        # The median, because the first run in each process also waits for compilation.
        named = quantity(name, [results[column].dropna().abs().median()])
        plain = named.label("mean per slot" if column.startswith("mean_") else "")
        labels, scale = {}, 1.0
        for env in results["env"].unique():
            scoring = results.attrs["scoring"][env]
            if column in _IN_SCORES_UNIT:
                labels[env] = score_quantity(scoring).label(_IN_SCORES_UNIT[column])
            elif column in _OF_USERS:
                labels[env] = Quantity(scoring["user_wording"]).label(_OF_USERS[column])
            elif column in results.attrs["measures"]:
                labels[env] = results.attrs["measures"][column]
            else:
                labels[env], scale = plain, named.scale
        return cls(column, labels, scale, sense)

    def label(self, envs: Iterable[str] | None = None) -> str:
        """Its words and unit in these environments, each named if they differ."""
        labels = self.labels if envs is None else {env: self.labels[env] for env in envs}
        if len(set(labels.values())) == 1:
            return next(iter(labels.values()))
        return "; ".join(f"{label} in {env}" for env, label in labels.items())

    def verdict(self, difference: Interval) -> str:
        words = {1: ("better", "worse"), -1: ("worse", "better"), 0: ("higher", "lower")}
        return difference.worded(*words[self.sense])


def chosen_metrics(results: pd.DataFrame, texts: Sequence[str]) -> list[Metric]:
    """The metrics that `COLUMN`, `COLUMN:min` or `COLUMN:max` name. An info needs no `mean_`."""
    numbers = results.select_dtypes("number").dropna(axis=1, how="all")
    named = {"seed", "env_seed", "training", "num_sbs", "num_users", *results.attrs["settings"]}
    known = [name for name in numbers if name not in named and not name.startswith("param.")]
    metrics: dict[str, Metric] = {}
    for text in texts:
        name, _, ending = text.rpartition(":")
        name, sense = (name, _SENSES[ending]) if ending in _SENSES and name else (text, None)
        column = name if name in known else f"mean_{name}"
        if column not in known and name in results:
            raise InputError(
                f"metric {name!r} is a column of the results, but holds no measurement"
            )
        if column not in known:
            raise unknown_name("column of results.csv", name, known)
        if column in metrics:
            raise InputError(f"metric {column!r} is given twice")
        metrics[column] = Metric.of(results, column, sense)
    return list(metrics.values())


def user_measures(results: pd.DataFrame) -> list[Metric]:
    """The figures of how users fared that these runs have."""
    held = (name for name in results.attrs["measures"] if name in results)
    return [Metric.of(results, name) for name in held if results[name].notna().any()]


class Swept(NamedTuple):
    """The values of a setting or a hyperparameter, as an axis or as a table's columns."""

    label: str
    positions: list[float]
    texts: list[str]
    numeric: bool

    @classmethod
    def of(cls, name: str, values: Sequence[Any]) -> "Swept":
        name = name.removeprefix("param.")
        if not are_numbers(values):
            texts = [shown_value(value) or "none" for value in values]
            return cls(quantity(name).words, list(range(len(values))), texts, numeric=False)
        named = quantity(name, values)
        positions = [value / named.scale for value in values]
        return cls(named.label(), positions, [f"{each:.10g}" for each in positions], numeric=True)


def split_along(results: pd.DataFrame, name: str) -> tuple[Swept, list[pd.DataFrame]]:
    """The rows at each value of a column: numbers in rising order, and others as they came."""
    groups = [rows for _, rows in results.groupby(name, sort=False, dropna=False)]
    values = [rows[name].tolist()[0] for rows in groups]
    order = sorted(range(len(values)), key=values.__getitem__ if are_numbers(values) else None)
    return Swept.of(name, [values[index] for index in order]), [groups[index] for index in order]
