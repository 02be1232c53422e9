import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.vr_benchmarks.sample_agents import (
    SMALL,
    Careless,
    Crashes,
    Hangs,
    run_small,
    stored_files,
)
from vr_benchmarks import RunsFailed, load_results
from vr_benchmarks.runner import cluster as dask_cluster

ROOT = Path(__file__).parents[3]
CARELESS = "tests.vr_benchmarks.sample_agents:Careless"
SEEDS = 6
COMMAND = [sys.executable, "-c", "from vr_benchmarks.cli.app import main; main()", "run"]
COLUMNS = ["agent", "seed", "score", "final_score"]


class KillsOnce(Careless):
    """Kills the process that it runs in, the first time that a third run starts."""

    def __init__(self, task, seed):
        super().__init__(task, seed)
        if folder := os.environ.get("KILL_ONCE_FOLDER"):
            Path(folder, f"started-{seed}").touch()
            marker = Path(folder, "killed")
            if len(list(Path(folder).glob("started-*"))) >= 3 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)


KILLS_ONCE = {"agent": f"{__name__}:KillsOnce", "label": "careless"}


@pytest.fixture(autouse=True)
def _in_the_repository(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def expected(tmp_path):
    agent = {"agent": CARELESS, "label": "careless"}
    return run_small(tmp_path / "serial", agent, seeds=SEEDS)[COLUMNS]


def test_two_workers_give_the_same_scores_and_a_crash_takes_one_run(tmp_path, expected):
    class Local(Careless):
        pass

    local = {"agent": Local, "label": "careless"}
    settings = SMALL | {"reward": lambda slot: slot.on_time.sum(axis=-1)}
    results = run_small(tmp_path, local, seeds=SEEDS, settings=settings, workers=2)
    assert results[COLUMNS].equals(expected)
    with pytest.raises(RunsFailed, match="worker was lost, with exit status 0") as raised:
        run_small(tmp_path / "crash", Crashes, local, seeds=1)
    assert raised.value.results[0][COLUMNS].equals(expected[:1])


def test_a_run_past_the_time_limit_fails_alone(tmp_path, expected):
    hangs = {"agent": Hangs, "hyperparameters": {"pid_folder": str(tmp_path)}}
    with pytest.raises(RunsFailed, match=r"time limit of 0\.5 s") as raised:
        run_small(tmp_path / "serial", hangs, CARELESS, seeds=1, time_limit_s=0.5)
    assert list(raised.value.results[0]["score"]) == [expected["score"][0]]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_workers_end_with_a_command_that_is_terminated(tmp_path):
    psutil = pytest.importorskip("psutil")
    (pids := tmp_path / "pids").mkdir()
    arguments = ["--agent", f"{Hangs.__module__}:Hangs", "--param", f"pid_folder={pids}"]
    with subprocess.Popen([*COMMAND, *arguments, "--out", tmp_path / "out"]) as command:
        while not list(pids.iterdir()):
            assert command.poll() is None
            time.sleep(0.05)
        worker = psutil.Process(int(next(pids.iterdir()).name))
        command.terminate()
    with suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
        worker.kill()
        pytest.fail("the worker outlived its command")


def test_a_killed_sweep_resumes_to_the_same_scores(tmp_path, expected):
    command = [
        *COMMAND,
        "--workers",
        "0",
        "--agent",
        f"careless={KILLS_ONCE['agent']}",
        "--seeds",
        str(SEEDS),
    ]
    command += ["--steps", "40", "--set", "num_sbs=2", "--set", "num_users=8", "--out", tmp_path]
    killed = subprocess.run(command, env=os.environ | {"KILL_ONCE_FOLDER": str(tmp_path)})
    assert killed.returncode == -signal.SIGKILL
    kept = stored_files(tmp_path)
    assert len(kept) == 2
    run_small(tmp_path, KILLS_ONCE, seeds=SEEDS)
    assert kept.items() <= stored_files(tmp_path).items()
    assert load_results(tmp_path)[COLUMNS].equals(expected)


def test_a_dask_cluster_with_no_workers_yet_says_so_and_outlasts_the_loss_of_one(
    tmp_path, expected, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    said, workers = [], []

    def start_workers(console, text=""):
        said.append(text)
        # As ../venv/bin/python does, this spelling gives the workers other paths to the libraries.
        folder = Path(sys.executable).parent
        python = folder / ".." / folder.name / Path(sys.executable).name
        command = [python, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"KILL_ONCE_FOLDER": str(tmp_path)}
        while len(workers) < 2:
            workers.append(subprocess.Popen(command, env=environment, cwd=tmp_path))

    monkeypatch.setattr(dask_cluster, "_LOOK_EVERY_S", 0.1)
    monkeypatch.setattr("rich.console.Console.print", start_workers)
    with distributed.LocalCluster(
        n_workers=0, scheduler_kwargs={"dashboard": False}, **loopback
    ) as cluster:
        try:
            results = run_small(
                tmp_path, KILLS_ONCE, seeds=SEEDS, scheduler=cluster.scheduler_address
            )
            statuses = [worker.poll() for worker in workers]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert f"no workers, so {SEEDS} runs are waiting" in said[0]
    assert -signal.SIGKILL in statuses
    assert results[COLUMNS].equals(expected)
