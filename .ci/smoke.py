"""A short use of every library that we declare, through the installed package."""

import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import pettingzoo
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

import vr_benchmarks
import vr_envs

SHORT = {"seeds": 2, "steps": 20}


def command(line: str) -> str:
    return subprocess.check_output(["vr-bench", *line.split()], text=True)


def core() -> None:
    assert Path(vr_envs.__file__).is_relative_to(Path(sys.prefix).resolve())
    assert command("--version").startswith("vr-envs ")
    assert "needs the sb3 extra" in command("list")
    assert "--seeds" in command("run --help")

    for env_id in vr_envs.ENVIRONMENTS:
        check_env(gym.make(env_id).unwrapped, skip_render_check=True)
        parallel_api_test(pettingzoo.make("parallel", env_id), num_cycles=5)
        envs = gym.make_vec(env_id, 3)
        envs.reset(seed=0)
        assert envs.step(envs.action_space.sample())[1].shape == (3,)

    Path("sites.csv").write_text("x;y\n0;0\n150,5;0\n")
    agents = "--agent greedy --agent ucb --agent factored"
    table = command(f"run {agents} --set sbs_positions=sites.csv --seeds 2 --steps 20 --workers 2")
    assert "factored" in table
    command("report results")
    command("watch --steps 2 --out watch.gif")
    assert "greedy" in command("leaderboard")
    assert all(Path(name).stat().st_size for name in ("results/report.html", "watch.gif"))


def extras() -> None:
    from dask_jobqueue import SLURMCluster  # noqa: F401
    from distributed import LocalCluster

    deep = vr_benchmarks.run(agents=["ppo", "maskable-ppo", "mappo"], out="deep", **SHORT)
    assert deep["score"].count() == 6

    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    loopback["worker_dashboard_address"] = loopback["dashboard_address"]
    with LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        address = cluster.scheduler_address
        runs = vr_benchmarks.run(agents=["greedy"], out="cluster", scheduler=address, **SHORT)
    assert runs["score"].count() == 2


if __name__ == "__main__":
    {"core": core, "extras": extras}[sys.argv[1]]()
