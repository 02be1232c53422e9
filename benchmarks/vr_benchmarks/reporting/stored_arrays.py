"""The panels that come from runs' arrays: learning curves, and the CDFs of users and delays."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vr_benchmarks.intervals import by_training, mean_band
from vr_benchmarks.metrics.delays import upper_edges_s
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.reporting import panels
from vr_benchmarks.reporting.looks import Look
from vr_benchmarks.reporting.panels import Line, Panel
from vr_benchmarks.reporting.wording import score_quantity
from vr_benchmarks.storage.results import load_run

_CURVE_POINTS = 100
_DELAY_SPAN = 25  # the axis runs from this many times below the deadline to as many above


class StoredArrays:
    """Each method takes the runs of each agent in one condition."""

    def __init__(self, folder: str | Path, scorings: Mapping[str, dict[str, Any]]) -> None:
        self._folder, self._scorings = folder, scorings

    def learning_curves(self, agents: Mapping[Look, pd.DataFrame]) -> Panel:
        """Online, along the scored episode. Under holdout, along the training of those with one."""
        first = _first_run(agents)
        score = score_quantity(self._scorings[first["env"]])
        if first["protocol"] == "online":
            curves = self._each(agents, _thinned_curve)
            return panels.learning_curves(curves, "Slot", score.label())
        trainings = {look: self._training_curves(runs) for look, runs in agents.items()}
        trained = {look: curves for look, curves in trainings.items() if len(curves)}
        return panels.learning_curves(trained, "Slots of training", score.label("in training"))

    def user_distribution(self, agents: Mapping[Look, pd.DataFrame]) -> Panel | None:
        scores = self._each(agents, lambda record: record.arrays["user_scores"])
        wording = self._scorings[_first_run(agents)["env"]]["user_wording"]
        return panels.user_distribution(scores, wording) if scores else None

    def delay_distribution(self, agents: Mapping[Look, pd.DataFrame]) -> Panel | None:
        if self._scorings[_first_run(agents)["env"]]["deadline_s"] is None:
            return None
        lines, deadlines_ms = [], set()
        for look, counts in self._each(agents, lambda each: each.arrays["delay_counts"]).items():
            summary = load_run(self._folder, agents[look]["run"].iloc[0]).summary
            deadline_ms = 1e3 * summary["scoring"]["deadline_s"]
            sent = counts[counts.sum(axis=-1).min(axis=1) > 0].cumsum(axis=-1)
            if len(sent):
                edges_ms = upper_edges_s(deadline_ms)
                near = abs(np.log(edges_ms / deadline_ms)) <= np.log(_DELAY_SPAN)
                shares = sent[..., near] / sent[..., -1:]
                lines.append(Line(look, edges_ms[near], *mean_band(shares)))
                deadlines_ms.add(deadline_ms)
        if not lines:
            return None
        return Panel(
            "curves", "Delay (ms)", "Share of frames sent (CDF)", lines, log_x=True,
            y_limits=(0, 1.02), marks=tuple(deadlines_ms),
        )  # fmt: skip

    def _each(
        self, agents: Mapping[Look, pd.DataFrame], read: Callable[[Record], np.ndarray]
    ) -> dict[Look, np.ndarray]:
        """(seeds, trainings, ...) for each agent, at the seeds that all of its trainings have."""
        tables = {look: by_training(runs, "run").dropna() for look, runs in agents.items()}
        return {
            look: np.array([[read(load_run(self._folder, run)) for run in row] for row in rows])
            for look, table in tables.items()
            if len(rows := table.to_numpy())
        }

    def _training_curves(self, runs: pd.DataFrame) -> np.ndarray:
        """(trainings, points, 2), as far as the shortest went. Runs may share a training."""
        owners = runs["run"]
        if "training" in runs:
            owners = runs["training"].astype(object).where(runs["training"].notna(), owners)
        curves: dict[Any, np.ndarray] = {}
        for owner, run in zip(owners, runs["run"], strict=True):
            if owner not in curves:
                curve = load_run(self._folder, run).arrays.get("training_curve", np.empty(0))
                curves |= {owner: curve} if len(curve) else {}
        slots = min((each[:, 0] for each in curves.values()), key=np.max, default=np.empty(0))
        return np.array(
            [np.column_stack([slots, np.interp(slots, *each.T)]) for each in curves.values()]
        )


def _first_run(agents: Mapping[Look, pd.DataFrame]) -> pd.Series:
    return next(iter(agents.values())).iloc[0]


def _thinned_curve(record: Record) -> np.ndarray:
    return panels.bin_means(record.arrays["curve"], _CURVE_POINTS)
