import runpy
from pathlib import Path

import pytest

import vr_benchmarks

pytest.importorskip("stable_baselines3")

ROOT = Path(__file__).parents[2]
SWEEPS = ROOT / "benchmarks" / "deep"


def test_the_study_scores_one_checkpoint_at_both_sizes(tmp_path):
    main = runpy.run_path(str(ROOT / "examples" / "deep_study.py"))["main"]
    settings = {"num_sbs": 2, "num_users": 6, "slots_per_period": 20}
    changes = {"agents": ["set-ppo"], "seeds": 2, "steps": 64, "settings": settings}
    table = main(SWEEPS / "correlation-mobile.toml", tmp_path, **changes)
    assert table["SBSs"].tolist() == [2, 4]
    assert len(list(tmp_path.rglob("*.checkpoint"))) == 1
    larger = vr_benchmarks.load_results(tmp_path / "frozen-2").groupby("agent").score.mean()
    assert table["of planner"][1] == f"{larger['set-ppo'] / larger['planner']:.1%}"


def test_the_streaming_study_scores_one_checkpoint_at_both_sizes(tmp_path):
    main = runpy.run_path(str(ROOT / "examples" / "deep_streaming_study.py"))["main"]
    changes = {"seeds": 2, "steps": 32, "settings": {"slots_per_period": 20}}
    table = main(SWEEPS / "streaming.toml", tmp_path, **changes).set_index(["condition", "agent"])
    assert len(list(tmp_path.rglob("*.checkpoint"))) == 1
    results = vr_benchmarks.load_results(tmp_path / "frozen")
    larger = results[results.num_sbs == 19].groupby("agent").score.mean()
    difference = larger["set-ppo"] - larger["two-tier"]
    assert table["- two-tier"]["19 SBSs", "set-ppo"].startswith(f"{difference:+.2f} ±")
