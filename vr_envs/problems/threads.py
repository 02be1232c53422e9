"""Plays slices of a batch on threads. Numba's own parallel loops would break forked children."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise

import numpy as np

from vr_envs.problems.base import Problem


class OnThreads:
    """A slot kernel for each thread, called as one."""

    def __init__(self, problem: Problem, num_threads: int) -> None:
        self._kernels = [problem.slot_kernel() for _ in range(num_threads)]

    def call(self, actions: np.ndarray, start: int, stop: int) -> int:
        count = len(self._kernels)
        edges = pairwise(start + part * (stop - start) // count for part in range(count + 1))
        own, *others = (
            partial(each.call, actions, *rows)
            for each, rows in zip(self._kernels, edges, strict=True)
        )
        futures = [_pool(os.getpid(), count - 1).submit(other) for other in others]
        return own() + sum(future.result() for future in futures)


@cache
def _pool(process_id: int, num_threads: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(num_threads)
