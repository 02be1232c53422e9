"""Running sweeps: what is missing from the folder is run, and stored as it ends."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from time import strftime
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from rich.console import Console

from vr_benchmarks.runner.experiments import Planned
from vr_benchmarks.runner.failures import Failure, RunsFailed
from vr_benchmarks.runner.fresh_imports import ImportPath
from vr_benchmarks.runner.jobs import Caller, Job, JobResult
from vr_benchmarks.runner.ledger import Ledger
from vr_benchmarks.runner.plan import plan
from vr_benchmarks.runner.progress import showing_progress
from vr_benchmarks.runner.workers import Where, Workers, open_workers
from vr_benchmarks.storage.results import results_frame, write_results_csv
from vr_benchmarks.storage.showing import current
from vr_benchmarks.storage.store import Store
from vr_benchmarks.sweep import Sweep
from vr_envs.errors import InputError
from vr_envs.registry import ENVIRONMENTS

if TYPE_CHECKING:
    import pandas as pd

Share = list[tuple[Planned, int]]  # runs, each as its experiment and its seed


def run(
    sweep: Sweep | str | Path | None = None,
    /,
    *,
    out: str | Path = "results",
    progress: bool = True,
    **keys: Any,
) -> pd.DataFrame:
    """Run a sweep, and return a row for each of its runs.

    The sweep is a `Sweep`, a TOML file, or only `keys`, which otherwise replace its own.
    The options for where and how it runs are those of `run_sweeps`.
    """
    where = {name: keys.pop(name) for name in Where.model_fields if name in keys}
    if isinstance(sweep, str | Path):
        sweep = Sweep.read(sweep, **keys)
    else:
        sweep = Sweep.checked(dict(sweep or {}) | keys, "sweep key")
    return run_sweeps([sweep], out=out, progress=progress, **where)[0]


def run_sweeps(
    sweeps: Sequence[Sweep], *, out: str | Path, progress: bool = True, **where: Any
) -> list[pd.DataFrame]:
    """Run several sweeps in one folder, equal runs only once, and return a frame for each.

    `where` may give `workers` or a Dask `scheduler`, a `time_limit_s` for a run, a `shard`,
    and `checkpoint_every_s`.
    """
    options = Where.checked(where, "option")
    plans = [plan(sweep) for sweep in sweeps]
    planned = [each for one_plan in plans for each in one_plan]
    store = Store(out)
    ledger = Ledger(store, planned)
    console = Console(stderr=True, quiet=not progress, markup=False, highlight=False)
    alarm = Console(stderr=True, markup=False, highlight=False).print
    caller = Caller(
        strftime("%Y%m%d-%H%M%S-") + uuid4().hex[:12], os.getcwd(), ImportPath.here(),
        dict(ENVIRONMENTS), Path(os.path.abspath(out)), options.checkpoint_every_s,
    )  # fmt: skip
    with open_workers(options, console.print if progress else alarm) as perform:
        shown_before = _shown_runs(store)
        ledger.open()
        if labels := {label for label, _ in shown_before - _shown_runs(store)}:
            names = ", ".join(sorted(filter(None, labels)) or ["the bound"])
            console.print(f"Earlier runs of {names} are out of date: kept, but no longer shown.")
            write_results_csv(store)  # at once, in case this process is killed
        for label in dict.fromkeys(each.entry.family for each in planned if each.is_misplaced):
            console.print(f"{label} ignores its observations: rank it online, not in holdout.")
        try:
            failures = _complete(shard_of(planned, options.shard), ledger, caller, perform, console)
        except KeyboardInterrupt:
            console.print("Stopped. Finished runs are kept, and the same command resumes.")
            raise
        finally:
            ledger.close()
            write_results_csv(store)
    own = {
        (each.entry.label, run.name) for each in planned for run in ledger.shown(each).runs.values()
    }
    if labels := set(filter(None, (label for label, _ in own - _shown_runs(store)))):
        alarm(f"{', '.join(sorted(labels))} changed meanwhile: results.csv leaves these runs out.")
    frames = [results_frame(store, list(map(ledger.shown, one_plan))) for one_plan in plans]
    if failures:
        raise RunsFailed(failures, frames)
    return frames


def shard_of(planned: Sequence[Planned], shard: tuple[int, int]) -> Share:
    """Dealt in turn, whatever is stored. Runs that score one policy stay together."""
    (index, shards), share = shard, []
    turns: dict[Any, int] = {}
    for each in planned:
        for seed in range(each.seeds):
            hand = each.policy_key or (each.experiment.key, seed)
            if turns.setdefault(hand, len(turns)) % shards == index - 1:
                share.append((each, seed))
    return share


def _shown_runs(store: Store) -> set[tuple[str, str]]:
    runs = store.runs()
    shown = current(store.commands(runs), runs)
    return {(each.entry.label, run.name) for each in shown for run in each.runs.values()}


def _complete(
    share: Share, ledger: Ledger, caller: Caller, perform: Workers, console: Console
) -> list[Failure]:
    """First the trainings and the runs that need none, and then those that score a policy."""
    later = [(each, seed) for each, seed in share if each.training]
    untrained = {
        each.policy_key: Job(
            each.training, each.entry.training or 0, caller, each.entry.label, True
        )
        for each, _ in later
        if each.training and ledger.training(each) is None
    }
    first = sorted(untrained.values(), key=lambda job: job.seed)
    first += _missing([(each, seed) for each, seed in share if not each.training], ledger, caller)
    expected = len(_missing(later, ledger, caller))
    failures = []

    def results() -> Generator[tuple[Job, JobResult], None, None]:
        yield from perform(first)
        jobs = _missing(later, ledger, caller)
        count_done(expected - len(jobs))  # a lost policy was trained again, and is as it was
        scorers = {each.experiment.key: each for each, _ in later}
        wanted = {scorers[job.experiment.key].policy_key: job.experiment.key for job in jobs}
        policies = {policy: ledger.policy(scorers[key]) for policy, key in wanted.items()}
        jobs = [j._replace(policy=policies[scorers[j.experiment.key].policy_key]) for j in jobs]
        for job in jobs:
            if job.policy is None:
                yield job, JobResult(failure="It has no policy, because its training failed.\n")
        yield from perform([job for job in jobs if job.policy is not None])

    progress = showing_progress(console, caller.progress_log, len(first) + expected)
    with progress as count_done, closing(results()) as finished:
        for job, result in finished:
            failure = result.failure
            try:
                if failure is None:
                    ledger.keep(job, result)
            except InputError as error:
                failure = f"{error}\n"
            if failure is not None:
                path = ledger.keep_failure(job, f"{job.title}\n{failure}")
                failures.append(Failure(job.label, job.seed, failure.splitlines()[-1], path))
            count_done(1)
    return failures


def _missing(share: Share, ledger: Ledger, caller: Caller) -> list[Job]:
    """Seed by seed, so that a sweep cut short is still paired."""
    jobs: dict[Any, Job] = {}
    for each, seed in share:
        key = each.experiment.key, seed
        if ledger.lacks(each, seed) and (key not in jobs or each.save):
            label = each.entry.label or "the bound"
            jobs[key] = Job(each.experiment, seed, caller, label, each.save)
    return sorted(jobs.values(), key=lambda job: job.seed)
