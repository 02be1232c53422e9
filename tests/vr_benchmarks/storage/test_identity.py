import importlib
import sys

import numpy as np
import pandas as pd
import pytest

from tests.vr_benchmarks.sample_agents import SMALL, Counting, Fixed, run_small, stored_files
from vr_benchmarks import RunsFailed, Sweep, load_results, run_sweeps
from vr_benchmarks.runner.plan import plan
from vr_envs.errors import InputError
from vr_envs.registry import config_class

POLICY = "import numpy as np\n{}\ndef policy(seen):\n    return np.full((len(seen), 10), PLACE)\n"


def series_id(agent, **keys):
    return plan(Sweep(agents=[agent], **keys))[0].series.id


def test_more_seeds_agents_and_points_add_to_a_folder_and_nothing_runs_twice(tmp_path):
    run_small(tmp_path, Fixed)
    before = stored_files(tmp_path)
    run_small(tmp_path, Fixed, seeds=3)
    run_small(tmp_path, Counting)
    latest = run_small(tmp_path, Fixed, settings={"num_users": 8}, grid={"num_sbs": [2, 3]})
    assert len(latest) == 4
    assert before.items() <= stored_files(tmp_path).items()
    counts = pd.read_csv(tmp_path / "results.csv").value_counts(["agent", "num_sbs"])
    assert counts.to_dict() == {("Fixed", 2): 3, ("Counting", 2): 2, ("Fixed", 3): 2}


def test_equal_runs_of_several_sweeps_are_made_once(tmp_path):
    sweeps = [
        Sweep(agents=[{"agent": Fixed, "label": "a"}], settings={"num_sbs": 5}, seeds=2, steps=10),
        Sweep(agents=[{"agent": Fixed, "hyperparameters": {"place": 0}}], seeds=3, steps=10),
    ]
    assert list(map(len, run_sweeps(sweeps, out=tmp_path, progress=False))) == [2, 3]
    assert len(stored_files(tmp_path)) == 3


def test_an_edited_agent_runs_again_and_its_old_runs_are_kept_but_not_shown(tmp_path):
    file, out = tmp_path / "mine.py", tmp_path / "out"
    file.write_text(POLICY.format("PLACE = 0"))
    first = run_small(out, f"{file}:policy", seeds=3)
    file.write_text(POLICY.format("PLACE = 7"))
    second = run_small(out, f"{file}:policy", seeds=2)
    assert list(second["score"]) != list(first["score"][:2])
    assert list(load_results(out)["score"]) == list(second["score"])
    assert len(stored_files(out)) == 5

    file.write_text(POLICY.format("PLACE = 1"))
    run_small(out, Fixed)
    assert set(load_results(out)["agent"]) == {"Fixed"}


def test_runs_of_another_length_are_never_mixed_in(tmp_path):
    run_small(tmp_path, Fixed, Counting, steps=20)
    run_small(tmp_path, Fixed, steps=30)
    assert list(load_results(tmp_path)["steps"]) == [30, 30]


def test_a_helper_module_counts_and_old_code_in_memory_is_refused(tmp_path):
    helper, file = tmp_path / "identity_helper.py", tmp_path / "mine.py"
    helper.write_text("PLACE = 0")
    file.write_text(POLICY.format("from identity_helper import PLACE"))
    before = series_id(f"{file}:policy")
    helper.write_text("PLACE = 1 + 1")
    with pytest.raises(InputError, match="edited after this process imported it"):
        series_id(f"{file}:policy")
    importlib.reload(sys.modules["identity_helper"])
    assert series_id(f"{file}:policy") != before


@pytest.mark.parametrize(
    "role", ["checkpoint", "inputs", "hyperparameter", "scenario", "positions"]
)
def test_the_contents_of_each_input_file_count(tmp_path, role):
    file = tmp_path / "input.csv"
    text = {"scenario": "num_sbs = {}", "positions": "x,y\n{},0\n"}.get(role, "{}")
    agent, settings = {
        "checkpoint": ({"agent": Counting, "checkpoint": file}, {}),
        "inputs": ({"agent": Fixed, "inputs": [tmp_path]}, {}),
        "hyperparameter": ({"agent": Fixed, "hyperparameters": {"place": str(file)}}, {}),
        "scenario": (Fixed, {"scenario": str(file)}),
        "positions": (Fixed, {"sbs_positions": str(file)}),
    }[role]
    ids = []
    for number in (1, 22, 1):
        file.write_text(text.format(number))
        ids.append(series_id(agent, settings=settings))
    assert ids[0] == ids[2] != ids[1]


def test_the_values_inside_a_closure_or_a_local_class_count():
    def policy_with(weights):
        return lambda observations: weights

    def class_with(place):
        class Local(Fixed):
            def act(self, observations, explore):
                return super().act(observations, explore) + place

        return Local

    for make in (policy_with, class_with):
        ids = [series_id(make(np.array([value]))) for value in (1, 2, 1)]
        assert ids[0] == ids[2] != ids[1]


def test_two_names_in_one_file_are_two_agents(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("first, second = (lambda seen, place=place: place for place in (0, 1))")
    assert series_id(f"{file}:first") != series_id(f"{file}:second")


def test_a_file_that_changes_during_a_sweep_fails_the_runs_after_it(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("before")

    class Edits(Fixed):
        def learn(self, step):
            notes.write_text("after")

    with pytest.raises(RunsFailed, match=r"seed 1: .*notes\.txt is not as it was"):
        run_small(tmp_path / "out", {"agent": Edits, "inputs": [notes]})


def test_the_environments_version_counts(monkeypatch):
    before = series_id(Fixed)
    monkeypatch.setattr(config_class("VRCorrelation-v0"), "version", 999)
    assert series_id(Fixed) != before


def test_a_builtin_agent_is_known_by_its_code_and_its_defaults():
    series = plan(Sweep(agents=["esn"], settings=SMALL))[0].series
    assert any(path.endswith("reservoir.py") for path in series.files)
    assert series.description["hyperparameters"]
