"""Means with 95% intervals, over the luck of the deployments and that of the trainings.

A method's values are one a seed, or a table with a row a seed and a column a training.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

MIN_SEEDS = 5  # with fewer, the interval rests on a normality that nobody could check


class Interval(NamedTuple):
    mean: float
    half_width: float  # NaN from a single seed
    seeds: int

    @property
    def low(self) -> float:
        return self.mean - self.half_width

    @property
    def high(self) -> float:
        return self.mean + self.half_width

    @property
    def verdict(self) -> str:
        """What the interval of a difference in scores allows one to say."""
        return self.worded("better", "worse")

    def worded(self, above: str, below: str) -> str:
        """The verdict, with these words for a difference above 0 and for one below."""
        if self.seeds < MIN_SEEDS:
            return "too few seeds"
        return above if self.low > 0 else below if self.high < 0 else "not significant"

    def over(self, unit: float) -> "Interval":
        """In multiples of `unit`."""
        return Interval(self.mean / unit, self.half_width / unit, self.seeds)

    def text(self, spec: str = ".2f") -> str:
        """As in `7.31 ± 0.25`. A sign in `spec` applies to the mean alone."""
        if np.isnan(self.half_width):
            return "n/a" if np.isnan(self.mean) else format(self.mean, spec)
        return f"{self.mean:{spec}} ± {self.half_width:{spec.lstrip('+')}}"


def by_training(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """A column of one method's results in one condition: a row a seed, and a column a training."""
    trainings = runs["training"].fillna(-1) if "training" in runs else np.zeros(len(runs))
    seeds, rows = np.unique(runs["seed"], return_inverse=True)
    names, columns = np.unique(trainings, return_inverse=True)
    if len(set(zip(rows, columns, strict=True))) < len(runs):
        raise ValueError("a seed appears twice: give the runs of one agent in one condition")
    values = runs[column].to_numpy()
    table = np.full((len(seeds), len(names)), np.nan, np.result_type(values, float))
    table[rows, columns] = values
    return pd.DataFrame(table, seeds, names)


def mean_interval(values: ArrayLike) -> Interval:
    """Over the seeds at which every training has a value that is not NaN."""
    return _interval([_table(values)])


def paired_interval(ours: pd.Series | pd.DataFrame, theirs: pd.Series | pd.DataFrame) -> Interval:
    """Of `ours - theirs`, both indexed by seed, over the seeds that they share.

    Each side has trainings of its own, in any number.
    """
    seeds = ours.index.intersection(theirs.index)
    return _interval([_table(ours.loc[seeds]), -_table(theirs.loc[seeds])])


def mean_band(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's mean and half-width, from (seeds, points) or (seeds, trainings, points)."""
    return _sum_of_means([samples if samples.ndim == 3 else samples[:, None]])


def _table(values: Any) -> np.ndarray:
    """(seeds, trainings), without the trainings that have no value at all."""
    table = np.asarray(values, float)
    table = table if table.ndim == 2 else table.reshape(-1, 1)
    empty = np.isnan(table).all(axis=0)
    return table if empty.all() else table[:, ~empty]


def _interval(tables: Sequence[np.ndarray]) -> Interval:
    whole = ~np.isnan(np.hstack(tables)).any(axis=1)
    if not whole.any():
        return Interval(np.nan, np.nan, 0)
    mean, half_width = _sum_of_means([table[whole] for table in tables])
    return Interval(float(mean), float(half_width), int(whole.sum()))


def _sum_of_means(tables: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The estimate and half-width for tables (seeds, trainings, ...) that share only their seeds.

    With D, T and E the squared standard errors from the seeds' means, the trainings' means and what
    is left, and t each one's Student quantile:  half-width² = (t_D D + t_T T)² / (D + T) - t_E² E.
    D and T both hold E, which is why it is taken off once. The usual pooled degrees of freedom
    would cover as little as 88% with 3 trainings, whose spread often comes out small by chance.
    """
    by_seed = np.sum([table.mean(axis=1) for table in tables], axis=0)
    seeds, mean = len(by_seed), by_seed.mean(axis=0)
    if seeds < 2:
        return mean, np.full_like(mean, np.nan)
    deployments, t_deployments = _squared_error(by_seed), _quantile(seeds - 1)
    trained = [table for table in tables if table.shape[1] > 1]
    if not trained:
        return mean, t_deployments * np.sqrt(deployments)

    trainings, t_trainings = _pooled(
        [(_squared_error(table.mean(axis=0)), table.shape[1] - 1) for table in trained]
    )
    left, t_left = _pooled([_interaction(table) for table in trained])
    both = deployments + trainings
    weighted = t_deployments * deployments + t_trainings * trainings
    squared = weighted**2 / np.where(both > 0, both, 1) - t_left**2 * left
    return mean, np.sqrt(np.maximum(squared, left))


def _squared_error(values: np.ndarray) -> np.ndarray:
    """Of the mean along the first axis."""
    return values.var(axis=0, ddof=1) / len(values)


def _interaction(table: np.ndarray) -> tuple[np.ndarray, int]:
    """The squared error that neither a seed nor a training explains, and its degrees of freedom."""
    seeds, trainings = table.shape[:2]
    within_seeds = table - table.mean(axis=1, keepdims=True)
    residuals = within_seeds - within_seeds.mean(axis=0)
    degrees = (seeds - 1) * (trainings - 1)
    return np.square(residuals).sum(axis=(0, 1)) / degrees / (seeds * trainings), degrees


def _pooled(parts: Sequence[tuple[np.ndarray, int]]) -> tuple[np.ndarray, np.ndarray]:
    """The sum of squared errors, each with its degrees of freedom, and Welch's quantile for it."""
    total = np.sum([error for error, _ in parts], axis=0)
    unsure = np.sum([error**2 / degrees for error, degrees in parts], axis=0)
    return total, _quantile(np.divide(total**2, unsure, np.ones_like(total), where=unsure > 0))


def _quantile(degrees: ArrayLike) -> np.ndarray:
    from scipy.special import stdtrit  # slow to import, and one seed has no interval

    return stdtrit(degrees, 0.975)
