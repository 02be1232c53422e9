import gc
import subprocess
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest

from vr_envs.jit.decorators import kernel, stage


class Scaled(NamedTuple):
    values: np.ndarray
    doubled: bool
    bounds: tuple[int, int]


@stage
def _sum(scaled, start=0.5):
    total = start
    for index in range(scaled.bounds[0], scaled.bounds[1]):
        total += scaled.values[index]
    return 2 * total if scaled.doubled else total


@stage
def _difference(pair):
    first, second = pair
    if not first.doubled:
        first, second = second, first
    return _sum(first) - _sum(second, start=0.0)


def _play(first, second):
    return _difference((first, second))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("compile_", [kernel, numba.njit])
def test_nested_tuples_reach_a_stage_whole_from_any_compiled_caller(compile_):
    values, play = np.arange(6.0), compile_(_play)
    first, second = Scaled(values, True, (1, 4)), Scaled(10 * values, False, (4, 6))
    assert play(first, second) == play(second, first) == 13 - 90


@pytest.mark.parametrize("collecting", [True, False])
def test_a_failed_compile_leaves_the_garbage_collector_as_it_was(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(numba.TypingError):
            kernel(lambda number: number.missing)(1)
        assert gc.isenabled() == collecting
    finally:
        gc.enable()


def test_a_process_that_finds_its_kernels_runs_them_without_loading_the_compiler():
    step = "env = gymnasium.make('vr_envs:VRCorrelation-v0'); env.reset(seed=0); "
    step += "print(env.step(env.action_space.nvec // 3)[0].sum())"
    code = f"import gymnasium, sys; {step}; print('numba.np.arraymath' in sys.modules)"
    first, second = (subprocess.check_output([sys.executable, "-c", code]).split() for _ in "12")
    assert second == [first[0], b"False"]
