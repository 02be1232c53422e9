from pathlib import Path

import pandas as pd
import pytest

from vr_benchmarks import Sweep
from vr_benchmarks.runner.plan import plan

HOLDOUT = "--protocol holdout"
FIXED = "tests.vr_benchmarks.sample_agents:Fixed"
EXAMPLES = sorted((Path(__file__).parents[3] / "benchmarks/examples").glob("*.toml"))


def test_a_run_ends_in_a_table_a_csv_and_a_picture(command):
    status, output, _ = command(
        f"run --agent '<b>=1[/]={FIXED}' --agent twin={FIXED} --param twin.place=0,1 "
        "--set num_sbs=2,3 --set data_correlation=False --seeds 2 --steps 2e1"
    )
    results = pd.read_csv("results/results.csv")
    assert status == 0
    assert list(results.columns[:8]) == [
        "env", "agent", "protocol", "seed", "data_correlation", "num_sbs", "score", "final_score",
    ]  # fmt: skip
    assert list(results["agent"].unique()) == ["<b>=1[/]", "twin (place=0)", "twin (place=1)"]
    assert len(results) == 12
    assert "<b>=1[/]" in output
    assert f"{results['score'][:2].mean():.2f} ±" in output
    assert "too few" in output
    assert Path("results/learning_curves.png").read_bytes().startswith(b"\x89PNG")


def test_flags_replace_a_sweep_files_values_and_a_dry_run_writes_nothing(command):
    Path("sweep.toml").write_text(f'agents = ["{FIXED}"]\nseeds = 9\n[grid]\nnum_sbs = [2, 3]')
    assert "18 runs" in command("run sweep.toml --dry-run")[1]
    assert "2 runs" in command("run sweep.toml --seeds 2 --set num_sbs=4 --dry-run")[1]
    assert "6 runs" in command("run sweep.toml --shard 2/3 --dry-run")[1]
    assert not Path("results").exists()


def test_a_sweep_file_of_a_later_format_is_refused(command):
    Path("sweep.toml").write_text('format = 1\nagents = ["ucb"]')
    assert command("run sweep.toml --dry-run")[0] == 0
    Path("sweep.toml").write_text('format = 2\nagents = ["ucb"]')
    assert "format=2: this release reads sweep files in format 1" in command("run sweep.toml")[2]


def test_failed_runs_set_the_exit_status(command):
    status, _, errors = command(f"run --agent {FIXED} --param place=99 --seeds 1 --steps 5")
    assert status == 1
    assert "traceback in results/failures" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--agent ucb --env VRCorrelation", "did you mean 'VRCorrelation-v0'"),
        ("--agent q-lerning", "did you mean 'q-learning'"),
        ("--agent missing.py:Agent", "cannot load missing.py"),
        ("--agent ucb --agent ucb", "two agents are called 'ucb'"),
        ("--agent ucb --set num_sbz=3", "did you mean 'num_sbs'"),
        ("--agent ucb --set num_sbs=3,0", "num_sbs=0"),
        ("--agent ucb --set num_sbs=3,3.0", "same settings"),
        ("--agent ucb --set num_sbs", "NAME=VALUE"),
        ("--agent ucb --set num_sbs=2 --set num_sbs=3", "given twice"),
        ("--agent ucb --set head_traces=nowhere", "nowhere"),
        ("--agent ucb --set num_periods=3 --steps 10", "not a multiple"),
        ("--agent ucb --set slots_per_period=7 --steps 10", "set only one"),
        ("--agent ucb --protocol holdut", "did you mean 'holdout'"),
        ("--agent ucb --seeds 0", "seeds=0"),
        ("--agent ucb --steps 999999999999", "steps=999999999999"),
        ("--agent ucb --steps 200000000", "episode of 200,000,000 slots is past the limit"),
        ("--agent ucb --workers -1", "workers=-1"),
        ("--agent ucb --workers 0 --time-limit 5", "needs a worker process"),
        ("--agent ucb --time-limit 0", "time_limit_s=0"),
        ("--agent ucb --shard 0/4", "I from 1 to N"),
        ("--agent ucb --shard 3", "I/N"),
        ("--agent ucb --train-seeds 3", "train_seeds needs the holdout protocol"),
        ("--agent ucb --keep-best 3", "keep_best needs the holdout protocol"),
        ("--agent ucb --checkpoint-every 0", "checkpoint_every_s=0"),
        (f"--agent ucb {HOLDOUT} --train-once --train-seeds 3", "contradicts"),
        (f"--agent ucb {HOLDOUT} --train-at num_sbs=3", "needs train_seeds"),
        (f"--agent ucb {HOLDOUT} --train-once --train-at num_sbs=3,4", "one value of num_sbs"),
        (f"--agent ucb {HOLDOUT} --train-once --train-at num_sbz=3", "did you mean 'num_sbs'"),
        (f"--agent ucb {HOLDOUT} --train-once --train-at num_sbs=3", "saved with num_sbs=3"),
        (f"--agent ucb {HOLDOUT} --train-further", "needs a checkpoint"),
        (f"--agent {FIXED} {HOLDOUT} --keep-best 2", "save(path)"),
        (r"--agent 'C:\work\agent.py'", "should read module:name"),
        ("--agent ucb --train-once", "needs the holdout protocol"),
        ("--agent ucb --param ubc.x=1", "did you mean 'ucb'"),
        ("--agent ucb --checkpoint nowhere", "cannot read nowhere"),
        (f"--agent {FIXED} --param plaice=1", "did you mean 'place'"),
        (f"--agent {FIXED} --save-agents", "save(path)"),
        ("nowhere.toml", "nowhere.toml"),
        ("", "--agent"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(command, arguments, message):
    status, _, errors = command(f"run {arguments}")
    assert status == 2
    assert message in errors
    assert errors.count("\n") == 1
    assert not Path("results").exists()


def test_list_shows_settings_with_units_and_an_agents_hyperparameters(command):
    settings = command("list settings")[1].splitlines()
    assert any(line.split()[:3] == ["deadline_s", "0.02", "s"] for line in settings)
    assert "UAVCaching-v0" in command("list envs")[1]
    assert "place" in command(f"list {FIXED}")[1]
    assert "did you mean 'greedy'" in command("list gredy")[2]


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.name)
def test_the_example_sweeps_can_be_planned(file):
    if "ppo" in file.read_text():
        pytest.importorskip("stable_baselines3")
    assert plan(Sweep.read(file))
