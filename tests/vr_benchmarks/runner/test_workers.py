import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.vr_benchmarks.sample_agents import SMALL, Careless, Crashes, run_small, stored_files
from vr_benchmarks import RunsFailed, load_results

ROOT = Path(__file__).parents[3]
CARELESS = "tests.vr_benchmarks.sample_agents:Careless"
SEEDS = 6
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
    with pytest.raises(RunsFailed, match="worker was lost") as raised:
        run_small(tmp_path / "crash", Crashes, local, seeds=1, workers=2)
    assert raised.value.results[0][COLUMNS].equals(expected[:1])


def test_a_killed_sweep_resumes_to_the_same_scores(tmp_path, expected):
    command = [sys.executable, "-c", "from vr_benchmarks.cli.app import main; main()", "run"]
    command += ["--agent", f"careless={KILLS_ONCE['agent']}", "--seeds", str(SEEDS)]
    command += ["--steps", "40", "--set", "num_sbs=2", "--set", "num_users=8", "--out", tmp_path]
    killed = subprocess.run(command, env=os.environ | {"KILL_ONCE_FOLDER": str(tmp_path)})
    assert killed.returncode == -signal.SIGKILL
    kept = stored_files(tmp_path)
    assert len(kept) == 2
    run_small(tmp_path, KILLS_ONCE, seeds=SEEDS)
    assert kept.items() <= stored_files(tmp_path).items()
    assert load_results(tmp_path)[COLUMNS].equals(expected)


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_scores(tmp_path, expected):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=0, scheduler_kwargs={"dashboard": False}, **loopback
    ) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        environment = os.environ | {"KILL_ONCE_FOLDER": str(tmp_path)}
        workers = [subprocess.Popen(command, env=environment, cwd=tmp_path) for _ in range(2)]
        try:
            results = run_small(
                tmp_path, KILLS_ONCE, seeds=SEEDS, scheduler=cluster.scheduler_address
            )
            statuses = [worker.poll() for worker in workers]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert -signal.SIGKILL in statuses
    assert results[COLUMNS].equals(expected)
