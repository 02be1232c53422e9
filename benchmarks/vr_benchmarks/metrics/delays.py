"""A run's histogram of delays. Its bins are even in the logarithm, with the deadline on an edge."""

import math

import numpy as np

from vr_envs.jit.decorators import kernel

BINS_PER_DECADE = 24
BINS_BELOW_DEADLINE = 2 * BINS_PER_DECADE
NUM_BINS = 2 * BINS_BELOW_DEADLINE + 2


def upper_edges_s(deadline_s: float) -> np.ndarray:
    """The greatest delay that each bin counts. The first starts at 0, and the last has no end."""
    exponents = (np.arange(NUM_BINS - 1) - BINS_BELOW_DEADLINE) / BINS_PER_DECADE
    return np.append(deadline_s * 10.0**exponents, np.inf)


@kernel
def count_delays(
    counts: np.ndarray,
    deadline_s: float,
    served: np.ndarray,
    on_time: np.ndarray,
    delays_s: np.ndarray,
) -> None:
    """Add one slot's served places, (SBSs, candidates), to the counts of their bins."""
    for place in np.ndindex(served.shape):
        if not served[place]:
            continue
        position = math.log10(delays_s[place] / deadline_s) * BINS_PER_DECADE + BINS_BELOW_DEADLINE
        # A frame on time is within the deadline, whatever the rounding. A late one may be too,
        # where one of its links took longer than a limit of its own.
        last = BINS_BELOW_DEADLINE if on_time[place] else NUM_BINS - 1
        position = max(position, 0.0) if position < last else last
        counts[math.ceil(position)] += 1
