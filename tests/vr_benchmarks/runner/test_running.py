import errno
import json
import os

import pytest

from tests.vr_benchmarks.sample_agents import Careless, Fixed, Raises, run_small, stored_files
from vr_benchmarks import RunsFailed, load_results, load_run
from vr_envs.errors import InputError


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


def test_a_damaged_run_is_made_again(tmp_path):
    first = run_small(tmp_path, Fixed)
    file = next(iter(stored_files(tmp_path)))
    file.write_bytes(file.read_bytes()[:100])
    assert run_small(tmp_path, Fixed)["score"].equals(first["score"])


def test_a_run_keeps_what_made_it(tmp_path):
    summary = load_run(tmp_path, run_small(tmp_path, Fixed)["run"][0]).summary
    assert summary["config"]["slots_per_period"] == 40
    assert summary["hyperparameters"] == {"place": 0}
    assert {"format", "env_version", "wall_s"} <= summary.keys()
    assert {"vr-envs", "numpy", "python"} <= summary["versions"].keys()


def test_somebody_elses_results_and_newer_formats_are_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match=r"another results\.csv"):
        run_small(tmp_path, Fixed)
    (tmp_path / "index.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        run_small(tmp_path, Fixed)
    assert (tmp_path / "results.csv").read_text() == "mine"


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
