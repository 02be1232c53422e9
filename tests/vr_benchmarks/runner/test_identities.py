"""A run is reused when all that it came from is unchanged, and only then."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.vr_benchmarks.sample_agents import (
    POLICY,
    SMALL,
    Counting,
    Fixed,
    run_small,
    stored_files,
)
from vr_benchmarks import RunsFailed, Sweep, load_results, load_run, run_sweeps
from vr_benchmarks.runner import own_code
from vr_benchmarks.runner.ledger import Ledger
from vr_benchmarks.runner.plan import plan
from vr_envs.errors import InputError
from vr_envs.registry import config_class

HOLDOUT = {"protocol": "holdout", "settings": SMALL | {"slots_per_period": 20}}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return folder


@pytest.fixture(scope="module")
def scores_at(tmp_path_factory):
    """Of the policy that serves one place, for two places."""
    agents = {place: {"agent": Fixed, "hyperparameters": {"place": place}} for place in (0, 1)}
    out = tmp_path_factory.mktemp("known")
    known = {place: list(run_small(out, agent)["score"]) for place, agent in agents.items()}
    assert known[0] != known[1]
    return known


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def scores(agent, **keys):
    return list(run_small("out", agent, **keys)["score"])


def is_reused(*agents, **keys):
    before = stored_files("out")
    run_small("out", *agents, **keys)
    return bool(before) and stored_files("out") == before


def experiment_id(agent, **keys):
    return plan(Sweep(agents=[agent], **keys))[0].experiment.id


def test_equal_runs_of_several_sweeps_are_made_once():
    sweeps = [
        Sweep(agents=[{"agent": Fixed, "label": "a"}], settings={"num_sbs": 5}, seeds=2, steps=10),
        Sweep(agents=[{"agent": Fixed, "hyperparameters": {"place": 0}}], seeds=3, steps=10),
    ]
    assert list(map(len, run_sweeps(sweeps, out="out", progress=False))) == [2, 3]
    assert len(stored_files("out")) == 3


BY_PATH = """
from importlib.util import module_from_spec, spec_from_file_location
spec = spec_from_file_location("x", "far/x.py")
x = module_from_spec(spec)
spec.loader.exec_module(x)
"""
IN_A_THREAD = "ThreadPoolExecutor().submit(Path('w.txt').read_text).result()"


@pytest.mark.parametrize(
    ("file", "imports", "place"),
    [
        ("pack/__init__.py", "import pack.part", "pack.part.PLACE"),
        ("vr_envs_utils.py", "import vr_envs_utils", "vr_envs_utils.PLACE"),
        ("late.py", "import importlib", "importlib.import_module('la' + 'te').PLACE"),
        ("far/x.py", BY_PATH, "x.PLACE"),
        ("w.txt", "PLACE = int(open('w.txt').read()[-1])", "PLACE"),
        ("w.txt", "from functools import cache", "int(read()[-1])"),
        ("w.txt", "from concurrent.futures import ThreadPoolExecutor", f"int({IN_A_THREAD}[-1])"),
    ],
)
def test_an_edit_counts_however_the_agent_reaches_the_file(scores_at, file, imports, place):
    imports += "\nfrom pathlib import Path\nfrom functools import cache"
    imports += "\nread = cache(lambda: Path('w.txt').read_text())"
    write({"mine.py": POLICY.format(imports, place), "pack/part.py": "from pack import PLACE"})
    for value in (0, 1):
        write({file: f"PLACE = {value}"})
        assert scores("mine.py:policy") == scores_at[value]
        assert list(load_results("out")["score"]) == scores_at[value]
    write({file: "PLACE = 0"})
    assert is_reused("mine.py:policy")
    assert list(load_results("out")["score"]) == scores_at[0]


class Reader(Fixed):
    """Takes its place from the last of the files that it is given, and keeps two logs."""

    def __init__(self, task, seed, weights, log="log.txt", logs="logs"):
        path = Path(weights[-1] if isinstance(weights, list) else weights).expanduser()
        path = max(path.glob("*.txt")) if path.is_dir() else path
        super().__init__(task, seed, int(path.read_text()))
        Path(logs).mkdir(exist_ok=True)
        Path(logs, f"{len(list(Path(logs).iterdir()))}.txt").write_text("hello")
        Path(log).write_text(Path(log).read_text() + "more" if Path(log).exists() else "")


@pytest.mark.parametrize(
    ("weights", "edited"),
    [("~/w/1.txt", "1"), (["w/0.txt", "w/1.txt"], "1"), ("w", "1"), ("w", "2")],
)
def test_files_that_hyperparameters_name_count_and_logs_do_not(scores_at, weights, edited):
    if weights[0] == "~":
        weights = f"~/{os.path.relpath(weights[2:], Path.home())}"
    agent = {"agent": Reader, "hyperparameters": {"weights": weights}}
    write({"w/0.txt": "0", "w/1.txt": "0"})
    assert scores(agent) == scores_at[0]
    assert is_reused(agent)
    write({f"w/{edited}.txt": "1"})
    assert scores(agent) == scores_at[1]


def test_a_named_file_counts_even_if_python_never_opens_it():
    def policy(seen, weights="w.h5"):
        return np.zeros((len(seen), 10), int)

    write({"w.h5": "0"})
    scores(policy)
    assert is_reused(policy)
    write({"w.h5": "1"})
    assert not is_reused(policy)


@pytest.mark.parametrize("place", ["helper.PLACE", "__import__('helper').PLACE"])
def test_equal_agents_in_two_folders_each_get_their_own_helper(scores_at, place):
    source = POLICY.format("import helper" if place.startswith("helper") else "", place)
    for value in (0, 1):
        write({f"v{value}/agent.py": source, f"v{value}/helper.py": f"PLACE = {value}"})
    both = run_small("out", "v0/agent.py:policy", "v1/agent.py:policy")
    assert list(both["score"]) == list(load_results("out")["score"]) == scores_at[0] + scores_at[1]
    assert scores({"agent": "v1/agent.py:policy", "label": "again"}) == scores_at[1]


@pytest.mark.parametrize("workers", [0, 1])
def test_a_notebook_gets_the_files_as_they_are_whatever_it_imported(project, scores_at, workers):
    base = "from nb_helper import PLACE\nfrom tests.vr_benchmarks.sample_agents import Fixed\n"
    base += "class Base(Fixed):\n    def act(self, *_):\n        return self.actions + PLACE"
    write({"nb_agent.py": base, "nb_helper.py": "PLACE = 0"})
    sys.path.insert(0, str(project))
    module = importlib.import_module("nb_agent")
    try:

        class InACell(module.Base):
            pass

        write({"nb_helper.py": "PLACE = 1"})
        for agent in (module.Base, InACell, "nb_agent:Base"):
            assert scores(agent, workers=workers) == scores_at[1]
        importlib.reload(sys.modules["nb_helper"])
        write({"nb_agent.py": base + " - 1"})
        assert scores(module.Base, workers=workers) == scores_at[0]
        assert sys.modules["nb_agent"] is module
    finally:
        del sys.modules["nb_agent"], sys.modules["nb_helper"]


def test_a_data_file_that_a_path_loss_function_reads_counts():
    write({"loss.py": "def loss(m):\n    return float(open('db.txt').read()) + 0 * m"})
    settings, networks = SMALL | {"path_loss": "loss.py:loss"}, set()
    for loss_db in ("60", "170"):
        write({"db.txt": loss_db})
        results = run_small("out", "greedy", settings=settings)
        networks |= set(results["network"])
    assert len(networks) == 2
    assert not results["score"].any()


def test_a_renamed_project_keeps_its_runs_and_a_copy_follows_its_own_files(project, monkeypatch):
    write({"mine.py": POLICY.format("", "int(open('w.txt').read())"), "w.txt": "0"})
    traces = "video,viewer,time_s,yaw_deg,pitch_deg\n"
    traces += "".join(f"a,{viewer},{t},{t},0\n" for viewer in range(9) for t in range(9))
    write({"heads.csv": traces, "scenario.toml": 'head_traces = "heads.csv"'})
    keys = {"settings": SMALL | {"scenario": "scenario.toml"}}
    first = scores("mine.py:policy", **keys)
    monkeypatch.chdir(project.parent)
    monkeypatch.chdir(project.rename(project.with_name("renamed")))
    assert is_reused("mine.py:policy", **keys)
    assert len(load_results("out")) == 2
    monkeypatch.chdir(shutil.copytree(".", project.with_name("copy")))
    write({"w.txt": "1"})
    assert scores("mine.py:policy", **keys) != first


def test_a_path_written_in_full_is_still_followed_from_a_copy(project, monkeypatch, scores_at):
    original = project / "w.txt"
    write({"mine.py": POLICY.format("", f"int(open({str(original)!r}).read())"), "w.txt": "0"})
    scores("mine.py:policy")
    monkeypatch.chdir(shutil.copytree(".", project.with_name("copy")))
    original.write_text("1")
    assert scores("mine.py:policy") == scores_at[1]


def test_a_library_on_the_import_path_may_be_upgraded(tmp_path, monkeypatch):
    folder = tmp_path / "modules"
    write({folder / "sitelib.py": "PLACE = 0", "mine.py": POLICY.format("import sitelib", "0")})
    write({folder / "Site_Lib-1.dist-info/RECORD": "sitelib.py,,"})
    monkeypatch.syspath_prepend(folder)
    scores("mine.py:policy")
    write({folder / "sitelib.py": "PLACE = 0  # version 2"})
    assert is_reused("mine.py:policy")


def test_an_installed_agents_own_code_and_weights_count(tmp_path, monkeypatch, scores_at):
    source = POLICY.format("", "int(open('w.txt').read())")
    module = tmp_path / "site-packages/installed_agent.py"
    write({module: source, "w.txt": "0"})
    monkeypatch.syspath_prepend(module.parent)
    assert scores("installed_agent:policy", workers=0) == scores_at[0]
    write({"w.txt": "1"})
    assert scores("installed_agent:policy", workers=0) == scores_at[1]
    write({module: f"{source}# version 2"})
    assert not is_reused("installed_agent:policy", workers=0)
    del sys.modules["installed_agent"]


@pytest.mark.parametrize("role", ["checkpoint", "inputs", "scenario", "positions"])
def test_the_contents_of_each_input_file_count(project, role):
    file = project / "in:put.csv" if sys.platform != "win32" else project / "input.csv"
    text = {"scenario": "num_sbs = {}", "positions": "x,y\n{},0\n"}.get(role, "{}")
    agent, settings = {
        "checkpoint": ({"agent": Counting, "checkpoint": file}, {}),
        "inputs": ({"agent": Fixed, "inputs": [project]}, {}),
        "scenario": (Fixed, {"scenario": str(file)}),
        "positions": (Fixed, {"sbs_positions": str(file)}),
    }[role]
    ids = []
    for number in (1, 2, 1):
        file.write_text(text.format(number))
        ids.append(experiment_id(agent, settings=settings))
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
        ids = [experiment_id(make(np.array([value]))) for value in (1, 2, 1)]
        assert ids[0] == ids[2] != ids[1]


def test_a_scripts_agent_is_the_same_in_every_process_and_after_a_move():
    script = (
        "from vr_benchmarks.runner.pickling import object_digest\n"
        "print(object_digest(lambda seen: seen in {'a', 'b', 'c', 'd', 'e'}))"
    )
    digests = set()
    for seed in "12":
        write({f"{seed}/script.py": script})
        environment = os.environ | {"PYTHONHASHSEED": seed}
        digests.add(subprocess.check_output([sys.executable, f"{seed}/script.py"], env=environment))
    assert len(digests) == 1


def test_two_names_in_one_file_are_two_agents():
    write({"mine.py": "first, second = (lambda seen, place=place: place for place in (0, 1))"})
    assert experiment_id("mine.py:first") != experiment_id("mine.py:second")


@pytest.mark.parametrize("inputs", [["notes.txt"], []])
def test_a_file_that_changes_during_a_sweep_fails_the_runs_that_would_read_it(inputs):
    class Edited(Fixed):
        def __init__(self, task, seed):
            super().__init__(task, seed)
            Path("notes.txt").read_text()
            os.system(f"echo {seed} > notes.txt")  # as another program would

    write({"notes.txt": "before"})
    with pytest.raises(RunsFailed, match=r"seed 1: .*notes\.txt is not as it was"):
        run_small("out", {"agent": Edited, "inputs": inputs})


def test_a_run_that_read_other_contents_than_its_sweeps_stored_runs_is_not_pooled(monkeypatch):
    write({"mine.py": POLICY.format("", "int(open('w.txt').read())"), "w.txt": "0"})
    scores("mine.py:policy", seeds=1)
    open_ledger = Ledger.open
    monkeypatch.setattr(Ledger, "open", lambda self: (open_ledger(self), write({"w.txt": "1"})))
    with pytest.raises(RunsFailed, match=r"seed 1: .*w\.txt is not as it was"):
        scores("mine.py:policy")
    assert list(load_results("out")["seed"]) == [0]


def test_editing_an_agent_during_its_sweep_does_not_reach_the_sweep(scores_at):
    write({"mine.py": POLICY.format("import os", "0 * os.system('echo broken > mine.py')")})
    assert scores("mine.py:policy") == list(load_results("out")["score"]) == scores_at[0]


def test_the_environments_version_counts(monkeypatch):
    before = experiment_id("greedy")
    monkeypatch.setattr(config_class("VRCorrelation-v0"), "version", 999)
    assert experiment_id("greedy") != before


def test_our_own_physics_counts_and_old_physics_in_memory_is_refused(project, monkeypatch):
    assert any(Path(path).parent.name == "physics" for path in own_code._on_disk())
    write({"physics/fading.py": "GAIN = 1"})
    monkeypatch.setattr(own_code, "_FOLDERS", [project / "physics"])

    def restart():
        own_code._at_first.cache_clear()
        own_code._digest_after_imports.cache_clear()

    try:
        restart()
        before = experiment_id("greedy")
        write({"physics/fading.py": "GAIN = 2"})
        with pytest.raises(InputError, match=r"fading\.py was edited .* restart"):
            experiment_id("greedy")
        restart()
        assert experiment_id("greedy") != before
    finally:
        restart()


def test_a_checkpoint_gives_its_own_hyperparameters_and_its_own_training():
    bold = {"agent": "ucb", "hyperparameters": {"confidence": 6}}
    saved = run_small("first", bold, steps=100, save_agents=True, **HOLDOUT)["checkpoint"][0]
    loaded = {"agent": "ucb", "checkpoint": shutil.copy(saved, "elsewhere")}
    row = run_small("out", loaded, "greedy", steps=None, **HOLDOUT).iloc[[0, -1]]
    assert list(row["steps"]) == [100, 0]
    assert row["param.confidence"].iloc[0] == 6
    assert load_run("out", row["run"].iloc[0]).summary["hyperparameters"]["confidence"] == 6
    default = loaded | {"hyperparameters": {"confidence": 0.6}}
    assert not is_reused(default, steps=None, **HOLDOUT)


def test_a_users_checkpoint_has_the_training_of_the_run_beside_it_or_else_none():
    saved = run_small("first", Counting, steps=35, save_agents=True, **HOLDOUT)["checkpoint"][0]
    files = {"beside": saved, "alone": shutil.copy(saved, "elsewhere")}
    agents = [{"agent": Counting, "label": name, "checkpoint": files[name]} for name in files]
    steps = run_small("out", *agents, seeds=1, **HOLDOUT)["steps"]
    np.testing.assert_array_equal(steps, [35, np.nan])
