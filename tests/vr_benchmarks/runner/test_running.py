import errno
import os

import numpy as np
import pytest

from tests import toy_problem
from tests.vr_benchmarks.sample_agents import (
    SMALL,
    Careless,
    Counting,
    Fixed,
    Raises,
    run_small,
    stored_files,
)
from vr_benchmarks import RunsFailed, load_results, load_run
from vr_envs.errors import InputError
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator


def test_a_fault_fails_its_own_runs_and_keeps_their_tracebacks(tmp_path):
    illegal = {"agent": Fixed, "label": "illegal", "hyperparameters": {"place": 99}}
    with pytest.raises(RunsFailed) as raised:
        run_small(tmp_path, Raises, illegal, Fixed)
    assert list(load_results(tmp_path)["agent"]) == ["Fixed", "Fixed"]
    tracebacks = {each.label: each.path.read_text() for each in raised.value.failures}
    assert len(raised.value.failures) == 4
    assert 'raise ZeroDivisionError("no luck")' in tracebacks["Raises"]
    assert "is 99" in tracebacks["illegal"]


def test_a_full_disk_leaves_whole_runs_and_the_sweep_resumes(tmp_path, monkeypatch):
    writes = iter(range(3))

    def fsync_until_full(descriptor):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync_until_full)
        with pytest.raises(OSError, match="No space"):
            run_small(tmp_path / "cut", Careless, seeds=5)
    kept = stored_files(tmp_path / "cut")
    assert len(kept) == 2
    assert not list(tmp_path.rglob("*.partial"))
    resumed = run_small(tmp_path / "cut", Careless, seeds=5)
    assert kept.items() <= stored_files(tmp_path / "cut").items()
    assert resumed["score"].equals(run_small(tmp_path / "whole", Careless, seeds=5)["score"])


def test_a_run_keeps_what_made_it(tmp_path):
    summary = load_run(tmp_path, run_small(tmp_path, Fixed)["run"][0]).summary
    assert summary["config"]["slots_per_period"] == 40
    assert summary["hyperparameters"] == {"place": 0}
    assert {"format", "env_version", "wall_s"} <= summary.keys()
    assert {"vr-envs", "numpy", "python"} <= summary["versions"].keys()


def test_shards_fill_one_folder_between_them_and_train_a_shared_policy_once(tmp_path):
    keys = {"seeds": 3, "protocol": "holdout", "train_once": True, "bound": True}
    keys |= {"settings": SMALL | {"slots_per_period": 20}}
    whole = run_small(tmp_path / "whole", Counting, Careless, **keys)
    made = []
    for shard in ("1/3", "2/3", (3, 3)):
        run_small(tmp_path / str(len(made)), Counting, Careless, shard=shard, **keys)
        made.append(len(stored_files(tmp_path / str(len(made)))))
        run_small(tmp_path / "shared", Counting, Careless, shard=shard, **keys)
    assert sum(made) == len(stored_files(tmp_path / "whole")) == 9 + 1
    assert min(made) > 0
    columns = ["agent", "seed", "score", "bound"]
    assert load_results(tmp_path / "shared")[columns].equals(whole[columns])


def test_a_registered_environment_reaches_the_workers(tmp_path):
    def works(observations):
        return np.ones((len(observations), 3), int)

    with toy_problem.registered() as env:
        row = run_small(tmp_path, works, env=env, settings={}, workers=2).iloc[1]
        simulator = Simulator(make_config(env))
    simulator.reset([int(row.env_seed)])
    profits = []
    for _ in range(40):
        simulator.step(np.ones((1, 2, 3), int))
        profits.append(simulator.outcome.infos[0, 0] * simulator.task.scoring.network_scale)
    assert row.score == pytest.approx(np.mean(profits))
    results = load_results(tmp_path)
    assert results.attrs["scoring"][env]["wording"] == "Profit a user and second"
    assert "longest_backlog" in results
    assert "jain_fairness" not in results


def test_an_impossible_pairing_is_refused_before_any_run(tmp_path):
    class Small(Fixed):
        action_forms = ("native",)

        @classmethod
        def check(cls, task):
            if task.num_sbs > 2:
                raise InputError("too many SBSs")

    with pytest.raises(InputError, match="agent Small: too many SBSs"):
        run_small(tmp_path, Fixed, Small, settings={}, grid={"num_sbs": [2, 3]})
    with pytest.raises(InputError, match="takes action_form native, not scores"):
        run_small(tmp_path, Small, settings={"action_form": "scores"})
    assert not list(tmp_path.iterdir())
