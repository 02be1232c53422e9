"""Where jobs are performed: in this process, in others on this machine, or on a Dask cluster."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any, Self

from pydantic import field_validator, model_validator

from vr_benchmarks.runner.cluster import connect, perform_on_cluster
from vr_benchmarks.runner.jobs import Job, JobResult
from vr_benchmarks.runner.performing import perform
from vr_benchmarks.runner.processes import perform_in_processes
from vr_envs.errors import InputError
from vr_envs.settings import Settings, setting

Workers = Callable[[list[Job]], Generator[tuple[Job, JobResult], None, None]]


class Where(Settings):
    """Where and how a sweep's runs are made. None of it is part of what a run is."""

    workers: int = setting(1, "Processes on this machine; 0 keeps to this one", ge=0, le=1024)
    scheduler: str | None = setting(None, "A Dask scheduler's address")
    time_limit_s: float | None = setting(None, "The longest that one run may take", "s", gt=0)
    shard: tuple[int, int] = setting((1, 1), "I/N: make only the Ith of N shares of the runs")
    checkpoint_every_s: float = setting(60.0, "Time between a training's checkpoints", "s", gt=0)

    @field_validator("shard", mode="before")
    @classmethod
    def _reads_as_a_share(cls, shard: Any) -> Any:
        text = "/".join(map(str, shard)) if isinstance(shard, tuple) else str(shard or "1/1")
        parts = re.fullmatch(r"(\d+)/(\d+)", text)
        if parts is None or not 1 <= int(parts[1]) <= int(parts[2]):
            raise InputError("it should read I/N, with I from 1 to N, as in 3/8")
        return parts.groups()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.scheduler is not None and self.workers != 1:
            raise InputError("give workers or a scheduler, not both: a cluster has its own workers")
        if self.time_limit_s is not None and self.workers == 0:
            raise InputError("a time limit needs a worker process, which workers=0 forbids")
        return self


@contextmanager
def open_workers(where: Where, say: Callable[[str], None]) -> Iterator[Workers]:
    """A function that performs jobs, and yields each with its result as it ends."""

    def on_this_machine(jobs: list[Job]) -> Generator[tuple[Job, JobResult], None, None]:
        # Our own code does not end its process, so alone it need not wait for another to start.
        is_ours = all(job.experiment.imports is None for job in jobs)
        if where.workers == 0 or (where.workers == 1 and is_ours and not where.time_limit_s):
            return ((job, perform(job)) for job in jobs)
        return perform_in_processes(jobs, where.workers, where.time_limit_s)

    if where.scheduler is None:
        yield on_this_machine
    else:
        with connect(where.scheduler) as client:
            yield lambda jobs: perform_on_cluster(client, jobs, where.time_limit_s, say)
