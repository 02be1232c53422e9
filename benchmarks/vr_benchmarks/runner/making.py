"""Makes one run: its training if it has one, its scoring, and the saving of its agent."""

import platform
import sys
from dataclasses import replace
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from threadpoolctl import ThreadpoolController

from vr_agents.loops.seeds import environment_seed
from vr_agents.registry import find_agent
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.runner import protocols
from vr_benchmarks.runner.jobs import Job, JobResult, Policy
from vr_benchmarks.runner.setup import Setup
from vr_benchmarks.storage.fingerprints import bytes_digest
from vr_envs.errors import InputError

_PACKAGES = {
    "vr_envs": "vr-envs",
    "numpy": "numpy",
    "numba": "numba",
    "scipy": "scipy",
    "gymnasium": "gymnasium",
    "torch": "torch",
    "stable_baselines3": "stable-baselines3",
    "sb3_contrib": "sb3-contrib",
}


def make_run(setup: Setup, job: Job) -> JobResult:
    if setup.agent is not None:
        find_agent(setup.agent, setup.config)  # first, so that its thread pools are limited too
    with _thread_pools(len(sys.modules)).limit(limits=1):
        started = perf_counter()
        record, checkpoint = _run(setup, job)
        wall_s = perf_counter() - started
    record.summary.update(
        job.experiment.description,
        seed=job.seed,
        env_seed=environment_seed(setup.split, job.seed),
        wall_s=wall_s,
        versions=_versions(),
    )
    return JobResult(record, checkpoint)


def _run(setup: Setup, job: Job) -> tuple[Record, bytes | None]:
    if setup.agent is None:
        return protocols.run_bound(setup, job.seed), None
    described = job.experiment.description
    slots = described["starting_slots"]
    if described["protocol"] == "online":
        record, agent = protocols.run_online(setup, job.seed)
        slots = None if slots is None else slots + setup.episode_slots
        record.summary["trained_slots"] = slots
        return record, _saved(agent, slots) if job.save else None
    if not described["training_slots"]:
        record = protocols.run_frozen(setup, job.seed)
        record.summary["trained_slots"] = slots
        return record, None
    if job.policy is not None:
        return _run_policy(setup, job.seed, job.policy), None

    train_once = described["train_once"]
    trained = protocols.train(setup, 0 if train_once else job.seed, described["training_slots"])
    checkpoint = _saved(trained.agent, trained.slots) if job.save else None
    if train_once and checkpoint is not None:  # scored as the later seeds will be
        record = _run_policy(setup, job.seed, Policy(checkpoint, trained.slots))
    else:
        record = protocols.run_frozen(setup, job.seed, trained.agent)
    record.summary["trained_slots"] = trained.slots
    record.arrays["training_curve"] = trained.curve
    return record, checkpoint


def _saved(agent: Any, trained_slots: int | None) -> bytes:
    if hasattr(agent, "trained_slots"):
        agent.trained_slots = trained_slots
    with TemporaryDirectory() as folder:
        agent.save(path := Path(folder, "agent.checkpoint"))
        if not path.is_file():
            raise InputError("save(path) should write one file at exactly that path")
        return path.read_bytes()


def _run_policy(setup: Setup, seed: int, policy: Policy) -> Record:
    with TemporaryDirectory() as folder:
        path = Path(folder, "agent.checkpoint")
        path.write_bytes(policy.checkpoint)
        record = protocols.run_frozen(replace(setup, checkpoint=path), seed)
    record.summary.update(
        policy=bytes_digest(policy.checkpoint), trained_slots=policy.trained_slots
    )
    return record


@lru_cache(maxsize=1)
def _thread_pools(loaded_modules: int) -> ThreadpoolController:
    """Looked for again only after an import, because the search takes milliseconds."""
    return ThreadpoolController()


def _versions() -> dict[str, str]:
    loaded = (package for module, package in _PACKAGES.items() if module in sys.modules)
    return {"python": platform.python_version(), **{name: _version(name) for name in loaded}}


_version = cache(version)
