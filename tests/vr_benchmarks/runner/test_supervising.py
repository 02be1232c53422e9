"""Trainings that are watched, killed, resumed, taken further, and cut back to their best."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import vr_benchmarks
from tests.vr_benchmarks.sample_agents import SMALL, Counting, OwnLoop, run_small
from vr_agents.loops.seeds import FIRST_SEED, MAX_SEEDS, training_seed
from vr_benchmarks import load_results, load_run

SHORT = SMALL | {"slots_per_period": 20}
KEYS = {"protocol": "holdout", "settings": SHORT, "seeds": 1, "workers": 0}
OFTEN = KEYS | {"checkpoint_every_s": 1e-9}


class Loop(Counting):
    """Notes the users' gains in each batch that it meets, and dies when it is told to."""

    def __init__(self, task, seed, says_so=True):
        super().__init__(task, seed)
        self.says_so = says_so

    def train(self, training):
        envs = training.batch_env(4)
        with (training.folder / "met.txt").open("a") as met:
            print(envs.cross_gains().sum(), file=met)
        while True:
            envs.step(np.stack([self.actions] * 4))
            self.learned += 4
            training.log("learned", self.learned)
            if training.spent == int(os.environ.get("DIE_AT", -1)):
                raise KeyboardInterrupt
            if self.says_so:
                training.checkpoint()


class Overtrained(Counting):
    """Serves well only from 30 to 50 slots of training."""

    def act(self, observations, explore):
        return self.actions + 7 * (not 30 <= self.learned <= 50)

    def learn(self, step):
        if self.learned == int(os.environ.get("DIE_AT", -1)):
            raise KeyboardInterrupt
        self.learned += 1


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def killed(at_slot, agent, **keys):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DIE_AT", str(at_slot))
        with pytest.raises(KeyboardInterrupt):
            run_small("out", agent, **keys)


def scalars(name):
    (folder,) = Path("out/logs").glob("*/0")
    return {each.step: each.value for each in EventAccumulator(str(folder)).Reload().Scalars(name)}


@pytest.mark.parametrize("keys", [{"train_once": True}, {"save_agents": True}])
def test_a_training_killed_twice_spends_its_budget_once_and_its_row_says_so(keys):
    keys = OFTEN | keys | {"steps": 1000}
    killed(300, Loop, **keys), killed(700, Loop, **keys)
    row = run_small("out", Loop, **keys).iloc[0]
    assert (row.steps, row.resumed, Path(row.checkpoint).read_text()) == (1000, 2, "1000")
    slots = load_run("out", row.run).arrays["training_curve"][:, 0]
    assert 0 < np.diff(slots).min() <= np.diff(slots).max() <= 8
    assert 995 < slots[-1] <= 1000
    (met,) = Path("out/logs").glob("*/0/met.txt")
    assert len(set(met.read_text().split())) == 3
    assert not list(Path("out/unfinished").iterdir())
    loaded = run_small("again", {"agent": Loop, "checkpoint": row.checkpoint}, **KEYS)
    assert list(loaded["resumed"]) == [2]


def test_a_loop_that_never_says_where_it_may_be_saved_starts_again():
    silent = {"agent": Loop, "hyperparameters": {"says_so": False}}
    killed(20, silent, **OFTEN)
    assert list(run_small("out", silent, **OFTEN)["resumed"]) == [0]


def test_a_damaged_checkpoint_starts_the_training_again():
    killed(20, Loop, **OFTEN)
    (path,) = Path("out/unfinished").iterdir()
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.warns(UserWarning, match="starts again"):
        row = run_small("out", Loop, **OFTEN).iloc[0]
    assert (row.steps, row.resumed) == (40, 0)


def test_a_training_outlives_a_disk_that_takes_neither_logs_nor_checkpoints(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("vr_benchmarks.runner.supervising.write_unfinished", full)
    monkeypatch.setattr("vr_benchmarks.runner.journal.Journal.folder", full)
    with pytest.warns(UserWarning, match="goes on without (its log|checkpoints): No space"):
        assert list(run_small("out", Counting, steps=200, **OFTEN)["steps"]) == [200]


def test_a_training_that_goes_on_never_meets_a_tuning_or_a_test_deployment():
    seeds = {training_seed(seed, slots) for seed in (0, MAX_SEEDS - 1) for slots in range(100)}
    assert len(seeds) > 195
    assert max(seeds) + 10_000 <= FIRST_SEED["tune"]


def test_a_finished_training_is_taken_further_and_its_row_counts_both():
    first = run_small("first", Loop, train_once=True, **KEYS)
    saved = {"agent": Loop, "checkpoint": first["checkpoint"][0]}
    row = run_small("out", saved, train_further=True, steps=100, **KEYS).iloc[0]
    assert (row.steps, row.budget, Path(row.checkpoint).read_text()) == (140, 100, "140")
    assert len({path.read_text() for path in Path().glob("*/logs/*/0/met.txt")}) == 2


@pytest.mark.parametrize("kill_at", [None, 45, 75])
def test_the_best_policy_on_tuning_deployments_is_kept_with_its_own_slots(kill_at):
    keys = OFTEN | {"steps": 100, "keep_best": 2, "save_agents": True}
    if kill_at:
        killed(kill_at, Overtrained, **keys)
    row = run_small("out", Overtrained, **keys).iloc[0]
    assert (row.steps, row.budget, json.loads(Path(row.checkpoint).read_text())) == (50, 100, 50)
    assert row.score > run_small("last", Overtrained, steps=100, **KEYS)["score"][0]
    assert list(scalars("score/tuning")) == [*range(10, 101, 10)]


def test_checkpoints_and_comparisons_leave_the_course_of_a_training_alone():
    plain = run_small("plain", "esn", steps=60, **KEYS)
    watched = run_small("out", "esn", steps=60, keep_best=1, **OFTEN)
    curves = (
        load_run(*each).arrays["training_curve"]
        for each in (("plain", plain["run"][0]), ("out", watched["run"][0]))
    )
    np.testing.assert_array_equal(*curves)


@pytest.mark.parametrize("protocol", ["holdout", "online"])
def test_progress_reaches_a_log_file_and_standard_error(protocol, monkeypatch, capsys):
    monkeypatch.setattr("vr_benchmarks.runner.journal.SAY_EVERY_S", 0)
    keys = KEYS | {"protocol": protocol, "settings": SMALL, "steps": 20}
    vr_benchmarks.run(agents=[OwnLoop], out="out", **keys)
    (log,) = Path("out/logs").glob("progress-*.log")
    assert "OwnLoop, seed 0: 12 of 20 slots, score " in log.read_text()
    assert log.read_text() in capsys.readouterr().err


def test_tensorboard_shows_each_stretch_once_after_a_kill():
    killed(700, Loop, steps=1000, **KEYS)  # before any checkpoint
    row = run_small("out", Loop, steps=1000, **KEYS).iloc[0]
    assert scalars("learned") == {slot: slot - 48 for slot in range(100, 1001, 100)}
    curve = load_run("out", row.run).arrays["training_curve"]
    slots = np.diff(np.unique(np.arange(0, 1000, 4) // 5, return_index=True)[1], append=250)
    mean = np.average(curve[:, 1], weights=slots)
    assert np.mean(list(scalars("score/training").values())) == pytest.approx(mean)


def test_a_command_that_is_really_killed_resumes_its_training(command):
    line = (
        "run --agent esn --protocol holdout --train-once --seeds 1 --steps 30000 --out out "
        "--set num_sbs=2 --set slots_per_period=20 --checkpoint-every 0.02"
    )
    main = "from vr_benchmarks.cli.app import main; main()"
    with subprocess.Popen([sys.executable, "-c", main, *line.split()]) as process:
        while process.poll() is None and not list(Path("out/unfinished").glob("[!.]*")):
            time.sleep(0.005)
        process.kill()
    status, _, errors = command(line)
    assert status == 0
    assert "esn, training 0: resumed at" in errors
    row = load_results("out").iloc[0]
    assert (row.steps, row.resumed) == (30000, 1)
