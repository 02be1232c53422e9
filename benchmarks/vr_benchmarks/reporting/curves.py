"""Thinning a curve that has a value for every slot."""

import numpy as np


def bin_means(curve: np.ndarray, points: int) -> tuple[np.ndarray, np.ndarray]:
    """The middle slot, counted from 1, and the mean of at most `points` nearly equal stretches."""
    edges = np.linspace(0, len(curve), min(points, len(curve)) + 1).round().astype(int)
    sums = np.concatenate([[0.0], np.cumsum(curve, dtype=float)])
    return (edges[:-1] + 1 + edges[1:]) / 2, np.diff(sums[edges]) / np.diff(edges)
