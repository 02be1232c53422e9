"""Sums of products in one fixed order.

BLAS picks its order by the processor, and a last bit can tip a choice between two actions, after
which a run takes another course.
"""

import numpy as np

from vr_envs.jit.decorators import stage
from vr_envs.jit.simd import WIDTH, load, repeated, total


@stage
def dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    """Of two contiguous float32 vectors."""
    size = len(left)
    evens = odds = repeated(np.float32(0))  # two sums, so that neither waits for the other
    paired = size - size % (2 * WIDTH)
    for start in range(0, paired, 2 * WIDTH):
        middle, stop = start + WIDTH, start + 2 * WIDTH
        evens = evens + load(left, start, middle) * load(right, start, middle)
        odds = odds + load(left, middle, stop) * load(right, middle, stop)
    for start in range(paired, size, WIDTH):
        evens = evens + load(left, start, size) * load(right, start, size)
    return total(evens + odds)
