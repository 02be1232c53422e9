"""The bins of a run's delay histogram: even in the logarithm, with the deadline on an edge."""

import numpy as np

BINS_PER_DECADE = 24
BINS_BELOW_DEADLINE = 2 * BINS_PER_DECADE
NUM_BINS = 2 * BINS_BELOW_DEADLINE + 2


def upper_edges_s(deadline_s: float) -> np.ndarray:
    """The greatest delay that each bin counts. The first starts at 0, and the last has no end."""
    exponents = (np.arange(NUM_BINS - 1) - BINS_BELOW_DEADLINE) / BINS_PER_DECADE
    return np.append(deadline_s * 10.0**exponents, np.inf)
