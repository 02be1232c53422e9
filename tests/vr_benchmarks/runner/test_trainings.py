"""Several trainings or checkpoints as one method, and training at another setting."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.vr_benchmarks.sample_agents import Counting, Fixed, run_small, stored_files
from vr_agents.loops.seeds import agent_seed, environment_seed
from vr_benchmarks import RunsFailed, load_results, load_run, report
from vr_benchmarks.runner.ledger import Ledger
from vr_envs import InputError

SHORT = {"num_users": 8, "slots_per_period": 10}
HOLDOUT = {"protocol": "holdout", "settings": SHORT, "workers": 0}


class Origin(Counting):
    """Remembers the seed and the network of its training, and acts by them."""

    def __init__(self, task, seed):
        super().__init__(task, seed)
        self.origin = [seed, task.num_sbs]

    def act(self, observations, explore):
        return np.random.default_rng(self.origin).integers(3, size=self.actions.shape)

    def save(self, path):
        Path(path).write_text(json.dumps(self.origin))

    def load(self, path):
        self.origin = json.loads(Path(path).read_text())


class Unrepeatable(Origin):
    """No two of its trainings end alike, as if each were resumed at another slot."""

    def learn(self, step):
        self.origin[0] = int(np.random.default_rng().integers(2**31))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def origins(rows):
    return [json.loads(Path(path).read_text()) for path in rows["checkpoint"]]


def test_each_training_is_scored_on_every_seed_and_all_are_one_method():
    results = run_small("out", Origin, "greedy", train_seeds=3, seeds=5, **HOLDOUT)
    ours, rule = (results[results["agent"] == each] for each in ("Origin", "greedy"))
    assert (len(ours), len(rule)) == (15, 5)
    assert rule["training"].isna().all()
    assert (results.groupby("seed")["deployment"].nunique() == 1).all()
    seeds = [agent_seed(environment_seed("train", int(each))) for each in ours["training"]]
    assert [seed for seed, _ in origins(ours)] == seeds
    summary = report("out").set_index("agent")
    assert list(summary["trainings"]) == [3, 0]
    assert summary.loc["Origin", "score"] == pytest.approx(ours["score"].mean())


def test_more_trainings_and_another_split_reuse_the_trainings_that_are_there():
    once = run_small("out", Origin, train_once=True, **HOLDOUT)
    before = stored_files("out")
    run_small("out", Origin, train_seeds=2, **HOLDOUT)
    tuning = run_small("out", Origin, train_seeds=2, split="tune", **HOLDOUT)
    assert before.items() <= stored_files("out").items()
    assert len(list(Path("out").glob("runs/*/*.checkpoint"))) == 2
    assert tuning["checkpoint"][0] == once["checkpoint"][0]
    assert len(load_results("out")) == 8


def test_an_agent_that_cannot_be_saved_repeats_each_training_for_every_seed():
    class Unsaved(Fixed):
        def __init__(self, task, seed):
            self.actions = Origin(task, seed).act(None, False)

    scores = run_small("out", Origin, Unsaved, train_seeds=2, **HOLDOUT).groupby("agent")["score"]
    assert list(scores.get_group("Origin")) == list(scores.get_group("Unsaved"))


def test_policies_trained_at_one_setting_score_as_their_checkpoints_do_across_a_grid():
    keys = HOLDOUT | {"grid": {"num_sbs": [2, 3]}}
    moved = run_small("out", Origin, train_seeds=2, train_at={"num_sbs": 3}, **keys)
    assert {size for _, size in origins(moved)} == {3}
    assert set(moved["trained_at"]) == {"num_sbs=3"}
    has_curve = ["training_curve" in load_run("out", run).arrays for run in moved["run"]]
    assert has_curve == list((moved["num_sbs"] == 3) & (moved["seed"] == 0))

    saved = {"agent": Origin, "checkpoint": list(moved["checkpoint"].unique())}
    columns = ["num_sbs", "training", "seed", "score", "steps"]
    assert run_small("loaded", saved, **keys)[columns].equals(moved[columns])
    report("out")
    assert r"trained at num\_sbs=3" in Path("out/tables/scores.tex").read_text()


def test_one_checkpoint_twice_is_not_two_trainings(command):
    Path("a").write_text("[1]"), Path("b").write_text("[1]"), Path("c").write_text("[2]")
    line = f"run --agent {__file__}:Origin --steps 5 --seeds 1 --workers 0 --checkpoint a"
    assert "would count as two trainings" in command(f"{line} --checkpoint b")[2]
    assert command(f"{line} --checkpoint c")[0] == 0
    assert list(load_results("results")["training"]) == [0, 1]
    with pytest.raises(InputError, match="as many checkpoints"):
        run_small(
            "out",
            {"agent": Origin, "checkpoint": "a"},
            train_further=True,
            train_seeds=2,
            **HOLDOUT,
        )


def sized(out, size):
    keys = {"train_once": True, "train_at": {"num_sbs": 4}, "grid": {"num_sbs": [size]}}
    return run_small(out, Unrepeatable, **HOLDOUT | keys)


def policies(out):
    return [load_run(out, run).summary["policy"] for run in load_results(out)["run"]]


def test_a_merge_never_shows_two_policies_as_one_training():
    sized("out", 2), sized("other", 3)
    shutil.copytree("other", "out", dirs_exist_ok=True)
    assert policies("out") == policies("other")
    sized("out", 2)
    assert policies("out") == policies("other") * 2


def test_two_commands_that_train_at_once_both_score_the_first_policy(monkeypatch):
    keep = Ledger.keep

    def keep_after_another_command(*arguments):
        monkeypatch.setattr(Ledger, "keep", keep)
        sized("out", 3)
        keep(*arguments)

    monkeypatch.setattr(Ledger, "keep", keep_after_another_command)
    sized("out", 2)
    assert policies("out") == policies("out")[:1] * 4


def test_a_failed_training_fails_its_runs_and_no_others():
    class Unlucky(Origin):
        def learn(self, step):
            if self.origin[0] == agent_seed(environment_seed("train", 1)):
                raise ZeroDivisionError

    with pytest.raises(RunsFailed, match="ZeroDivisionError"):
        run_small("out", Unlucky, train_seeds=3, **HOLDOUT)
    results = load_results("out")
    assert list(results["training"]) == [0, 0, 2, 2]
    assert results.attrs["failed"] == ["Unlucky"]
