import numba
import numpy as np
import pytest

from vr_envs.jit.decorators import kernel
from vr_envs.jit.intrinsics import count_bits, lowest_bit, rolled
from vr_envs.jit.simd import WIDE, WIDTH, as_bits, gather, largest, load, load_wide, store, total


@kernel
def _double(source, target, count):
    for start in range(0, count, WIDTH):
        store(target, start, count, load(source, start, count) * 2)


@kernel
def _double_wide(source, target, count):
    for start in range(0, count, WIDE):
        store(target, start, count, load_wide(source, start, count) * 2)


@kernel
def _summarise(values, indices):
    lanes = gather(values, load(indices, 0, len(indices)))
    positive = as_bits(lanes > 0)
    return total(lanes), largest(lanes), count_bits(positive), lowest_bit(positive)


@kernel
def _triangle(values, stop):
    total = 0
    for row in rolled(stop):
        for column in rolled(row):
            total += values[column]
    return total


@pytest.mark.parametrize("stop", [-2, 0, 5, np.int32(4), np.uint32(3), np.uint64(5)])
def test_rolled_loops_nest_and_count_as_range_does(stop):
    values = np.array([1, 10, 100, 1000])
    assert _triangle(values, stop) == sum(values[:row].sum() for row in range(stop))


@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 16, 19])
@pytest.mark.parametrize("double", [_double, _double_wide])
def test_lanes_touch_nothing_past_the_end(count, double):
    source, target = np.arange(24, dtype=np.float32), np.full(24, -1, np.float32)
    double(source, target, count)
    assert target.tolist() == [2 * each for each in range(count)] + [-1] * (24 - count)


def test_lanes_gather_and_reduce():
    values = np.array([-1, 4, -2, 9], np.float32)
    indices = np.array([0, 2, 3, 1, 1, 0, 2, 3], np.uint32)
    assert _summarise(values, indices) == (20, 9, 4, 2)


def test_a_bounds_check_covers_lanes(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    double, summarise = kernel(_double.py_func), kernel(_summarise.py_func)
    nine, ten = np.zeros(9, np.float32), np.zeros(10, np.float32)
    double(nine, nine, 9)
    for source, target in [(nine, ten), (ten, nine)]:
        with pytest.raises(IndexError):
            double(source, target, 10)
    with pytest.raises(IndexError):
        summarise(nine, np.array([0, 9], np.uint32))
