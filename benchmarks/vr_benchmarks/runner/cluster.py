"""Jobs on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from vr_benchmarks.runner.jobs import Job, JobResult
from vr_benchmarks.runner.performing import perform
from vr_benchmarks.runner.processes import perform_in_processes
from vr_envs.errors import InputError

_QUEUED = 2000
_CONNECT_TIMEOUT_S = 10
_LOOK_EVERY_S = 10.0
_NO_WORKERS = (
    "The cluster has no workers, so {} runs are waiting. Its jobs may still be queued, or have "
    "reached their wall time. Start more, or stop with Ctrl-C: the same command resumes."
)


def connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'Dask needs the cluster extra: in the vr-envs folder, run pip install ".[cluster]"'
        ) from None
    try:
        return Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler {scheduler}: {error}") from None


def perform_on_cluster(
    client: Any, jobs: Iterable[Job], time_limit_s: float | None, say: Callable[[str], None]
) -> Generator[tuple[Job, JobResult], None, None]:
    """Yields each job with its result as it ends."""
    waiting = iter(jobs)
    running: dict[str, tuple[Any, Job]] = {}
    finished: SimpleQueue[Any] = SimpleQueue()

    def submit(count: int) -> None:
        for job in islice(waiting, count):
            # Bound to the function, the job is opaque to Dask, which would search it for tasks.
            future = client.submit(partial(_perform, job, time_limit_s), pure=False)
            running[future.key] = future, job
            future.add_done_callback(finished.put)

    submit(_QUEUED)
    had_workers = True
    while running:
        try:
            future = finished.get(timeout=_LOOK_EVERY_S)
        except Empty:
            has_workers = _has_workers(client)
            if had_workers and not has_workers:
                say(_NO_WORKERS.format(len(running)))
            had_workers = has_workers
            continue
        if future.status == "cancelled":
            raise _scheduler_lost()
        had_workers = True
        yield running.pop(future.key)[1], _result(future)
        future.release()
        submit(1)


def _perform(job: Job, time_limit_s: float | None) -> JobResult:
    if time_limit_s is None:
        return perform(job)
    ((_, result),) = perform_in_processes([job], 1, time_limit_s)
    return result


def _has_workers(client: Any) -> bool:
    try:
        return bool(client.nthreads())
    except Exception as error:
        raise _scheduler_lost() from error


def _scheduler_lost() -> InputError:
    return InputError("the scheduler was lost; the same command resumes the sweep")


def _result(future: Any) -> JobResult:
    try:
        return future.result()
    except Exception as error:
        reason = " ".join(str(error).split())
        return JobResult(failure=f"The worker was lost. {type(error).__name__}: {reason}\n")
