import math
import re
from itertools import count

import pytest

from tests import toy_problem
from vr_benchmarks.cli.commands.speed import speed
from vr_benchmarks.speed import inputs, probes, sb3, timing
from vr_envs import InputError


@pytest.fixture
def printed(monkeypatch, capsys):
    """An environment's figures by name, on a small budget and with no new processes."""
    monkeypatch.setitem(probes.SIZES, "default", probes.Size(1, 4, 2, 20))
    monkeypatch.setattr(inputs, "TRACE_ROWS", 10)
    monkeypatch.setattr(inputs, "CONTENTS_SIZE", probes.SIZES["default"])
    monkeypatch.setattr(sb3, "LEAST_S", 0)
    monkeypatch.setattr(timing, "_output", lambda *_: b"1.0")

    def printed(env_id):
        speed(env=[env_id], size=["default"], repeats=1, markdown=True)
        rows = re.findall(r"^\| (.+) \| ([\d.,]*) \|$", capsys.readouterr().out, re.MULTILINE)
        return {name: float(value.replace(",", "") or "nan") for name, value in rows}

    return printed


def test_every_figure_is_measured(printed):
    figures = printed("VRCorrelation-v0")
    assert len(figures) >= 37
    assert all(0 < value < math.inf for value in figures.values())
    assert (figures["SBSs"], figures["users"]) == (5, 25)


def test_a_new_problem_is_timed_without_the_agents_that_refuse_it(printed):
    with toy_problem.registered() as env_id:
        figures = printed(env_id)
    assert figures["batched step, random actions / NumPy's draws"] > 0
    assert figures["ucb slot / CartPole step"] > 0
    assert math.isnan(figures["batched step, greedy's actions / NumPy's draws"])
    assert figures["ppo / stock PPO"] > 0
    assert math.isnan(figures["set-ppo / stock PPO"])


def test_trainings_are_timed_over_whole_rollouts_of_every_network(monkeypatch):
    ticks = count()
    monkeypatch.setattr(timing, "perf_counter", lambda: next(ticks))  # a second a step
    assert sb3.training_slot_s("VRCorrelation-v0", 300_000, "ppo") == 1 / 16
    assert next(ticks) == 1 + 64
    assert sb3.stock_slot_s("VRCorrelation-v0", 300_000) == 1 / 16


def test_the_timed_traces_load_and_stay_out_of_the_users_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(inputs, "TRACE_ROWS", 60_000)  # enough to be cached
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert min(inputs.trace_loads_s()) > 0
    assert not list(tmp_path.iterdir())


def test_a_first_step_after_installing_finds_no_kernels():
    empty = "import os; assert not os.listdir(os.environ['NUMBA_CACHE_DIR']); print('some output')"
    assert timing.new_process_s(empty, 1, compiles=True) > 0
    with pytest.raises(ChildProcessError, match="No such command"):
        timing.command_s("walk", 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": ["smal"]}, "'small'"),
        ({"env": ["UAV"]}, "UAVCaching"),
        ({"repeats": 0}, "repeats"),
    ],
)
def test_wrong_options_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        speed(**options)
