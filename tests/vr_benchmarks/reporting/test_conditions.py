"""Runs are pooled only if they are alike, and paired only if they met the same network."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.vr_benchmarks.sample_agents import SMALL, run_small
from vr_benchmarks import load_results
from vr_benchmarks.reporting.conditions import (
    common_ground,
    condition_columns,
    paired_seeds,
    split_by,
)


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def conditions(folder):
    results = load_results(folder)
    return dict(split_by(results, condition_columns(results)))


def pairs(results):
    return paired_seeds(*(runs for _, runs in results.groupby("agent")))


def test_an_edited_scenario_is_never_pooled_with_what_it_was():
    for num_sbs in (2, 12):
        Path("campus.toml").write_text(f"num_sbs = {num_sbs}")
        latest = run_small("out", "greedy", settings={"scenario": "campus.toml"})
    assert list(load_results("out")["run"]) == list(latest["run"])
    assert "num_sbs=12, num_users=25" in common_ground(latest)


@pytest.mark.parametrize(
    ("setting", "texts", "column"),
    [
        ("scenario", ["num_sbs = 2", "num_sbs = 12"], "num_sbs"),
        ("sbs_positions", ["x,y\n0,0\n90,0", "x,y\n0,0\n400,0"], "network"),
    ],
)
def test_one_file_name_with_two_contents_is_two_conditions(monkeypatch, setting, texts, column):
    for label, text in zip("ab", texts, strict=True):
        Path(label).mkdir()
        with monkeypatch.context() as machine:
            machine.chdir(label)
            Path("file").write_text(text)
            run_small("out", {"agent": "greedy", "label": label}, settings={setting: "file"})
    shutil.copytree("b/out", "a/out", dirs_exist_ok=True)
    found = conditions("a/out")
    assert [set(runs["agent"]) for runs in found.values()] == [{"a"}, {"b"}]
    assert all(title.startswith(f"{column}=") for title in found)


def test_two_budgets_are_two_conditions_in_which_rules_meet_learners():
    keys = {"protocol": "holdout", "settings": SMALL | {"slots_per_period": 10}}
    for steps in (20, 30):
        run_small("out", "greedy", "q-learning", steps=steps, **keys)
    found = {title: list(runs["steps"]) for title, runs in conditions("out").items()}
    assert found == {"budget=20": [0, 0, 20, 20], "budget=30": [0, 0, 30, 30]}


def test_functions_that_draw_from_the_global_generator_give_one_network_a_seed():
    def layout(count, radius_m, rng):
        return np.random.uniform(-radius_m, radius_m, (count, 2))  # noqa: NPY002

    def shadowed(distance_m):
        return 30 * np.log10(distance_m) + np.random.normal(40, 8, distance_m.shape)  # noqa: NPY002

    def careless(observations):
        np.random.random()  # noqa: NPY002
        return np.zeros((len(observations), 10), int)

    settings = SMALL | {"user_layout": layout, "path_loss": shadowed}
    results = run_small("out", careless, "ucb", settings=settings)
    assert pairs(results) == [0, 1]
    assert results["deployment"].nunique() == 2


def test_runs_that_met_different_networks_are_not_paired_unless_that_was_asked_for():
    def unseeded(count, radius_m, rng):
        return np.random.default_rng().uniform(-radius_m, radius_m, (count, 2))

    results = run_small("out", "greedy", "random", settings=SMALL | {"user_layout": unseeded})
    assert pairs(results) == []
    wider = {"agent": "greedy", "label": "wider", "settings": {"area_radius_m": 900}}
    results = run_small("own", "greedy", wider)
    assert pairs(results) == [0, 1]
    assert results["own_settings"].iloc[-1] == "area_radius_m=900.0"
