"""A run as it travels to a worker, and what comes back."""

import platform
import sys
import threading
import traceback
from contextlib import chdir
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from vr_benchmarks.runner import protocols
from vr_benchmarks.runner.seeds import environment_seed
from vr_benchmarks.storage.series import Recipe, Series
from vr_benchmarks.storage.store import Record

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
# Runs seed global generators and set the working directory, so a process makes one at a time.
_ONE_RUN = threading.Lock()


class Job(NamedTuple):
    recipe: Recipe
    series: str
    description: dict[str, Any]
    files: dict[str, str]
    seed: int
    folder: str  # the working directory, against which the recipe's paths are read
    save: bool = False  # send the trained agent back
    policy: bytes | None = None  # under train_once, the agent that seed 0 trained


class Outcome(NamedTuple):
    record: Record | None = None
    checkpoint: bytes | None = None
    failure: str | None = None  # a traceback


def perform(job: Job) -> Outcome:
    """Make one run, on one thread. Whatever the agent raises fails this run alone."""
    try:
        with _ONE_RUN, chdir(job.folder):
            series = Series.of(job.recipe)
            series.confirm(job.description, job.files)
            with _thread_pools(len(sys.modules)).limit(limits=1):
                started = perf_counter()
                record, checkpoint = _run(series, job)
                wall_s = perf_counter() - started
    except (Exception, SystemExit):
        return Outcome(failure=traceback.format_exc())
    record.summary.update(
        job.description,
        seed=job.seed,
        env_seed=environment_seed(job.recipe.split, job.seed),
        wall_s=wall_s,
        versions=_versions(),
    )
    return Outcome(record, checkpoint)


def _run(series: Series, job: Job) -> tuple[Record, bytes | None]:
    recipe = series.recipe
    if recipe.agent is None:
        return protocols.run_bound(series, job.seed), None
    if recipe.protocol == "online":
        record, agent = protocols.run_online(series, job.seed)
        return record, _saved(agent) if job.save else None
    if not recipe.training_slots:
        return protocols.run_frozen(series, job.seed, None, recipe.checkpoint), None
    if job.policy is not None:
        return _run_saved(series, job.seed, job.policy), None

    training_curve, agent = protocols.train(series, 0 if recipe.train_once else job.seed)
    checkpoint = _saved(agent) if job.save else None
    if recipe.train_once and checkpoint is not None:  # scored as the later seeds will be
        record = _run_saved(series, job.seed, checkpoint)
    else:
        record = protocols.run_frozen(series, job.seed, agent, None)
    record.arrays["training_curve"] = training_curve
    return record, checkpoint


def _saved(agent: Any) -> bytes:
    with TemporaryDirectory() as folder:
        return protocols.save(agent, Path(folder, "agent.checkpoint"))


def _run_saved(series: Series, seed: int, checkpoint: bytes) -> Record:
    with TemporaryDirectory() as folder:
        path = Path(folder, "agent.checkpoint")
        path.write_bytes(checkpoint)
        return protocols.run_frozen(series, seed, None, path)


@lru_cache(maxsize=1)
def _thread_pools(loaded_modules: int) -> ThreadpoolController:
    """Looked for again only after an import, because the search takes milliseconds."""
    return ThreadpoolController()


def _versions() -> dict[str, str]:
    loaded = (package for module, package in _PACKAGES.items() if module in sys.modules)
    return {"python": platform.python_version(), **{name: _version(name) for name in loaded}}


_version = cache(version)
