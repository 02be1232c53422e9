"""One sweep's stored runs, as arrays with a row a seed."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from vr_benchmarks.metrics.record import Record
from vr_benchmarks.storage.results import load_run
from vr_benchmarks.sweep import Sweep

WINDOWS_PER_PERIOD = 5  # with shorter ones, chance dips make even a fixed policy seem slow
SETTLED_SHARE = 0.95


def slots_to_converge(curve: np.ndarray) -> int:
    """The first slot from which the moving average stays at 95% of its last value, or above."""
    window = max(1, len(curve) // WINDOWS_PER_PERIOD)
    averages = np.convolve(curve, np.ones(window), "valid")
    below = np.flatnonzero(averages < SETTLED_SHARE * averages[-1])
    return int(below[-1]) + 2 if len(below) else 1


@dataclass(frozen=True)
class Runs:
    """A sweep over at most one setting. An agent's values need a single point of it."""

    sweep: Sweep
    frame: pd.DataFrame
    folder: Path

    @property
    def setting(self) -> str:
        (name,) = self.sweep.grid
        return name

    @property
    def xs(self) -> list[Any]:
        return self.sweep.grid[self.setting]

    @cached_property
    def points(self) -> list[Self]:
        """The runs at each value of the swept setting."""
        return [replace(self, frame=self.frame[self.frame[self.setting] == x]) for x in self.xs]

    @property
    def num_periods(self) -> int:
        return self.sweep.settings.get("num_periods", 1)

    @property
    def scoring(self) -> dict[str, Any]:
        return self.frame.attrs["scoring"][self.sweep.env[0]]

    def config(self, name: str) -> Any:
        """An environment setting, as the first run had it."""
        return load_run(self.folder, self.frame["run"].iloc[0]).summary["config"][name]

    def privileged(self, label: str) -> bool:
        return bool(self.frame.loc[self.frame["agent"] == label, "privileged"].any())

    def score(self, label: str) -> np.ndarray:
        """Users on time per slot, over the whole run."""
        return self._rows(label)["score"].to_numpy()

    def final(self, label: str) -> np.ndarray:
        """Users on time per slot, over the last tenth of the run."""
        return self._rows(label)["final_score"].to_numpy()

    def gap(self, label: str, other: str) -> np.ndarray:
        return self.final(label) - self.final(other)

    def info(self, label: str, name: str) -> np.ndarray:
        """An info's mean over the last tenth."""
        return np.array([each.summary["final_infos"][name] for each in self._records(label)])

    def user_success(self, label: str) -> np.ndarray:
        """(seeds, users): each user's share of frames on time, over the last tenth."""
        return np.array([each.arrays["final_user_success"] for each in self._records(label)])

    def users_above_half(self, label: str) -> np.ndarray:
        """The share of users with more than half their frames on time: 1 - CDF(0.5)."""
        return (self.user_success(label) > 0.5).mean(axis=1)

    def curves(self, label: str, period: int = 1) -> np.ndarray:
        """(seeds, slots): users on time in each slot of a period, counted from 1."""
        whole = np.array([each.arrays["curve"] for each in self._records(label)])
        return np.hsplit(whole, self.num_periods)[period - 1]

    def convergence(self, label: str, period: int = 1) -> np.ndarray:
        return np.array([slots_to_converge(curve) for curve in self.curves(label, period)], float)

    def _rows(self, label: str) -> pd.DataFrame:
        rows = self.frame[self.frame["agent"] == label]
        assert rows["seed"].tolist() == list(range(self.sweep.seeds)), "pairs need one run a seed"
        return rows

    def _records(self, label: str) -> list[Record]:
        return [load_run(self.folder, run) for run in self._rows(label)["run"]]
