"""Running sweeps: what is missing from the folder is run, and stored as it ends."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from vr_agents.checkpoints.files import write_atomically
from vr_agents.registry import find_agent
from vr_benchmarks.runner.failures import Failure, RunsFailed
from vr_benchmarks.runner.jobs import Job, Outcome
from vr_benchmarks.runner.plan import Planned, plan
from vr_benchmarks.runner.workers import open_workers
from vr_benchmarks.storage.results import results_frame, write_results_csv
from vr_benchmarks.storage.store import Store
from vr_benchmarks.sweep import AgentSpec, Sweep, suits


def run(
    sweep: Sweep | str | Path | None = None,
    /,
    *,
    out: str | Path = "results",
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = True,
    **keys: Any,
) -> pd.DataFrame:
    """Run a sweep, and return a row for each of its runs.

    The sweep is a `Sweep`, a TOML file, or only `keys`, which otherwise replace its own.
    """
    if isinstance(sweep, str | Path):
        sweep = Sweep.read(sweep, **keys)
    else:
        sweep = Sweep.checked(dict(sweep or {}) | keys, "sweep key")
    return run_sweeps([sweep], out=out, workers=workers, scheduler=scheduler, progress=progress)[0]


def run_sweeps(
    sweeps: Sequence[Sweep],
    *,
    out: str | Path,
    workers: int = 1,
    scheduler: str | None = None,
    progress: bool = True,
) -> list[pd.DataFrame]:
    """Run several sweeps in one folder, equal runs only once, and return a frame for each."""
    plans = [plan(sweep) for sweep in sweeps]
    planned = [each for one_plan in plans for each in one_plan]
    store = Store(out)
    console = Console(stderr=True, quiet=not progress, markup=False, highlight=False)
    failures: list[Failure] = []
    with open_workers(workers, scheduler) as perform:
        if stale := store.register([each.entry for each in planned]):
            labels = ", ".join(dict.fromkeys(entry.label for entry in stale))
            console.print(f"Earlier runs of {labels} are out of date: kept, but no longer shown.")
            write_results_csv(store)  # at once, in case this process is killed
        for spec in (spec for sweep in sweeps for spec in _misplaced(sweep)):
            console.print(f"{spec.name} ignores its observations: rank it online, not in holdout.")
        try:
            failures = _complete(planned, store, perform, console)
        except KeyboardInterrupt:
            console.print("Stopped. Finished runs are kept, and the same command resumes.")
            raise
        finally:
            write_results_csv(store)
    frames = [
        results_frame(store, [each.entry for each in one_plan], sweep.seeds)
        for sweep, one_plan in zip(sweeps, plans, strict=True)
    ]
    if failures:
        raise RunsFailed(failures, frames)
    return frames


def missing_jobs(planned: Sequence[Planned], store: Store) -> list[Job]:
    """The runs that the folder lacks, seed by seed, so that a sweep cut short is still paired."""
    jobs: dict[tuple[str, int], Job] = {}
    folder = os.getcwd()
    for each in planned:
        for series in filter(None, (each.series, each.bound)):
            stored = set(store.seeds(series.id))
            for seed in range(each.seeds):
                keep = series is each.series and (each.save or (each.shares_policy and seed == 0))
                save = keep and not store.checkpoint_path(series.id, seed).exists()
                if save or (seed not in stored and (series.id, seed) not in jobs):
                    jobs[series.id, seed] = Job(
                        series.recipe,
                        series.id,
                        series.description,
                        series.files,
                        seed,
                        folder,
                        save,
                    )
    return sorted(jobs.values(), key=lambda job: job.seed)


def _misplaced(sweep: Sweep) -> list[AgentSpec]:
    """The agents to whom the sweep's protocol cannot do justice."""
    return [spec for spec in sweep.agents if not suits(find_agent(spec.agent), sweep.protocol)]


def _complete(
    planned: Sequence[Planned],
    store: Store,
    perform: Callable[[Iterable[Job]], Iterator[tuple[Job, Outcome]]],
    console: Console,
) -> list[Failure]:
    jobs = missing_jobs(planned, store)
    labels = {each.series.id: each.entry.label for each in planned}
    sharing = {each.series.id for each in planned if each.shares_policy}
    waiting = [job for job in jobs if job.series in sharing and job.seed > 0]
    ready = [job for job in jobs if job.series not in sharing or job.seed == 0]
    failures = []

    def outcomes() -> Iterator[tuple[Job, Outcome]]:
        yield from perform(ready)
        trained = {id for id in sharing if store.checkpoint_path(id, 0).exists()}
        for job in waiting:
            if job.series not in trained:
                yield job, Outcome(failure="Its policy was not trained, because seed 0 failed.\n")
        yield from perform(
            job._replace(policy=store.checkpoint_path(job.series, 0).read_bytes())
            for job in waiting
            if job.series in trained
        )

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, disable=not jobs, refresh_per_second=2) as bar:
        runs = bar.add_task("Running", total=len(jobs))
        for job, outcome in outcomes():
            if outcome.checkpoint is not None:
                write_atomically(store.checkpoint_path(job.series, job.seed), outcome.checkpoint)
            if outcome.record is not None:
                store.write(job.series, job.seed, outcome.record)
            if outcome.failure is not None:
                path = store.failure_path(job.series, job.seed)
                label = labels.get(job.series, "the bound")
                write_atomically(path, f"{label}, seed {job.seed}\n{outcome.failure}".encode())
                failures.append(Failure(label, job.seed, outcome.failure.splitlines()[-1], path))
            bar.advance(runs)
    return failures
