"""Makes one run: its training if it has one, its scoring, and the saving of its agent."""

import platform
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.metadata import version
from time import perf_counter

from threadpoolctl import ThreadpoolController

from vr_agents.loops.seeds import environment_seed
from vr_agents.registry import find_agent
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.runner import protocols
from vr_benchmarks.runner.jobs import Job, JobResult
from vr_benchmarks.runner.setup import Setup, saved_agent
from vr_benchmarks.runner.supervising import Terms
from vr_benchmarks.storage.unfinished import read_unfinished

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


def make_run(setup: Setup, job: Job, reads: Callable[[], dict[str, str]]) -> JobResult:
    """`reads` gives the files that it has read so far, beyond those of its experiment."""
    if setup.agent is not None:
        find_agent(setup.agent, setup.config)  # first, so that its thread pools are limited too
    with _thread_pools(len(sys.modules)).limit(limits=1):
        started = perf_counter()
        result = _run(setup, job, reads)
        wall_s = perf_counter() - started
    assert result.record is not None
    result.record.summary.update(
        job.experiment.description,
        seed=job.seed,
        env_seed=environment_seed(setup.split, job.seed),
        wall_s=wall_s,
        versions=_versions(),
    )
    return result


def _run(setup: Setup, job: Job, reads: Callable[[], dict[str, str]]) -> JobResult:
    if setup.agent is None:
        return JobResult(protocols.run_bound(setup, job.seed))
    described = job.experiment.description
    slots = described["starting_slots"]
    if described["protocol"] == "online":
        record, agent = protocols.run_online(setup, job.seed, job)
        slots = None if slots is None else slots + setup.episode_slots
        record.summary["trained_slots"] = slots
        return JobResult(record, saved_agent(agent, slots) if job.save else None)
    if described["training_slots"] and job.policy is None:
        return _train(setup, job, reads)
    with setup.starting_from(job.policy) as frozen:
        record = protocols.run_frozen(frozen, job.seed)
    record.summary["trained_slots"] = slots
    if described["resumed_before"]:
        record.summary["resumed"] = described["resumed_before"]
    return JobResult(record)


def _train(setup: Setup, job: Job, reads: Callable[[], dict[str, str]]) -> JobResult:
    """A training, and its scoring unless other runs do that."""
    described, earlier = job.experiment.description, read_unfinished(job.unfinished_path)
    terms = Terms(
        job, earlier, described["starting_slots"], described["keep_best"],
        lambda: reads() | earlier.reads,
    )  # fmt: skip
    seed = job.seed if described.get("training") is None else described["training"]
    agent, course = protocols.train(setup, seed, described["training_slots"], terms)
    slots = terms.policy_slots(course.best_slots if terms.keep_best else course.slots)
    best = course.best_agent if terms.keep_best else None
    checkpoint = (best or saved_agent(agent, slots)) if job.save else None
    if job.experiment.is_training:
        record = Record({}, {})
    else:
        with setup.starting_from(best) as frozen:
            record = protocols.run_frozen(frozen, job.seed, None if terms.keep_best else agent)
    resumed = described["resumed_before"] + course.resumed
    record.summary.update(trained_slots=slots, training_s=course.seconds, resumed=resumed)
    record.arrays["training_curve"] = course.curve
    return JobResult(record, checkpoint, earlier.reads)


@lru_cache(maxsize=1)
def _thread_pools(loaded_modules: int) -> ThreadpoolController:
    """Looked for again only after an import, because the search takes milliseconds."""
    return ThreadpoolController()


def _versions() -> dict[str, str]:
    loaded = (package for module, package in _PACKAGES.items() if module in sys.modules)
    return {"python": platform.python_version(), **{name: _version(name) for name in loaded}}


_version = cache(version)
