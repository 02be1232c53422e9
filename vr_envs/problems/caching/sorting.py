"""A stable sort and a heap, which need no memory of their own."""

import numpy as np

from vr_envs.jit.decorators import kernel, stage
from vr_envs.jit.intrinsics import signed, unsigned
from vr_envs.jit.simd import where

_RUN = 16  # so few items are sorted sooner by insertion than by merging


@kernel
def sort_descending(values: np.ndarray, items: np.ndarray, spare: np.ndarray) -> None:
    """Put `items`, indices of `values`, highest first. `spare` is scratch, at least as long."""
    for start in range(0, len(items), _RUN):
        _insert_each(values, items[start : start + _RUN])
    size = _RUN
    while size < len(items):
        for start in range(0, len(items) - size, 2 * size):
            _merge(values, items[start : start + 2 * size], spare[:size])
        size *= 2


@stage
def _insert_each(values: np.ndarray, items: np.ndarray) -> None:
    for index in range(len(items)):
        item, position = items[index], index
        while position > 0 and values[items[unsigned(position - 1)]] < values[item]:
            items[unsigned(position)] = items[unsigned(position - 1)]
            position -= 1
        items[unsigned(position)] = item


@stage
def _merge(values: np.ndarray, items: np.ndarray, first_run: np.ndarray) -> None:
    """`items` is two sorted runs, of which the first is as long as the scratch `first_run`."""
    for index in range(len(first_run)):
        first_run[index] = items[index]
    target, second = unsigned(0), unsigned(len(first_run))
    for item in first_run:
        while second < unsigned(len(items)) and values[items[second]] > values[item]:
            items[target] = items[second]
            target, second = target + unsigned(1), second + unsigned(1)
        items[target] = item
        target += unsigned(1)


@stage
def make_heap(keys: np.ndarray) -> None:
    for parent in range(len(keys) // 2 - 1, -1, -1):
        _sink(keys, parent, keys[parent])


@stage
def pop_largest(heap: np.ndarray) -> int:
    """The rest of the heap is then `heap[:-1]`."""
    largest = heap[0]
    _sink(heap[:-1], 0, heap[-1])
    return int(largest)


@stage
def _sink(heap: np.ndarray, position: int, key: int) -> None:
    while 2 * position + 1 < len(heap):
        left, right = unsigned(2 * position + 1), unsigned(min(2 * position + 2, len(heap) - 1))
        child = where(heap[right] > heap[left], right, left)
        if heap[child] < key:
            break
        heap[position], position = heap[child], signed(child)
    if len(heap):
        heap[position] = key
