"""The clock, and the yardsticks."""

import os
import subprocess
import sys
from collections.abc import Callable
from itertools import cycle
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import gymnasium
import numpy as np

DRAWS_PER_SLOT = 250  # the fading of a default VRCorrelation slot, with every block in use
_SAMPLED_ACTIONS = 64


def best_s(action: Callable[[], Any], calls: int, repeats: int) -> float:
    """Seconds a call, in the fastest of some runs: other work on the machine only adds time."""
    best = np.inf
    for _ in range(repeats):
        started = perf_counter()
        for _ in range(calls):
            action()
        best = min(best, perf_counter() - started)
    return best / calls


def gym_stepper(env: gymnasium.Env) -> Callable[[], None]:
    """Plays random actions, sampled beforehand, and resets when an episode ends."""
    env.reset(seed=0)
    env.action_space.seed(0)
    actions = cycle([env.action_space.sample() for _ in range(_SAMPLED_ACTIONS)])

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()

    step()
    return step


def cartpole_step_s(repeats: int) -> float:
    """Without the resets that random actions would bring every twenty steps."""
    env, best = gymnasium.make("CartPole-v1"), np.inf
    for seed in range(40 * repeats):
        env.reset(seed=seed)
        pushes = cycle((0, 1))  # these keep the pole up for more than 16 steps
        best = min(best, best_s(lambda: env.step(next(pushes)), calls=16, repeats=1))  # noqa: B023
    return best


def numpy_draws_s(num_envs: int, repeats: int) -> float:
    """NumPy's time for one slot's exponentials, drawn in bulk into an array that exists."""
    rng, out = np.random.default_rng(0), np.empty((num_envs, DRAWS_PER_SLOT), np.float32)
    return (
        best_s(lambda: rng.standard_exponential(dtype=np.float32, out=out), 10, repeats) / num_envs
    )


def new_process_s(code: str, repeats: int, compiles: bool = False, setup: str = "pass") -> float:
    """The time of `code` in a new interpreter, without Python's own start or the `setup`.

    With `compiles`, it finds no compiled kernels.
    """
    timed = f"{setup}; from time import perf_counter as now; t = now(); {code}; print(now() - t)"
    return min(float(_output([timed], compiles).split()[-1]) for _ in range(repeats))


def command_s(line: str, repeats: int) -> float:
    """The whole time of `vr-bench` with these arguments."""
    code = "from vr_benchmarks.cli.app import main; main()"
    return best_s(lambda: _output([code, *line.split()]), 1, repeats)


def _output(code_and_arguments: list[str], compiles: bool = False) -> bytes:
    """What a new interpreter prints, in an empty folder."""
    with TemporaryDirectory() as folder:
        variables = os.environ | ({"NUMBA_CACHE_DIR": folder} if compiles else {})
        command = [sys.executable, "-c", *code_and_arguments]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True)
    if done.returncode:
        raise ChildProcessError(done.stderr.decode(errors="replace").strip().split("\n")[-1])
    return done.stdout
