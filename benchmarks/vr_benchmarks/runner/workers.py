"""Where jobs are performed: in this process, in several on this machine, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from vr_benchmarks.runner.jobs import Job, Outcome, perform
from vr_envs.errors import InputError

Workers = Callable[[Iterable[Job]], Iterator[tuple[Job, Outcome]]]

MAX_WORKERS = 1024
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
_IDLE_TIMEOUT_S = 10  # also ends the workers of a command that was killed
_QUEUED_ON_CLUSTER = 2000
_CONNECT_TIMEOUT_S = 10


@contextmanager
def open_workers(workers: int, scheduler: str | None) -> Iterator[Workers]:
    """A function that performs jobs, and yields each with its outcome as it ends."""
    if not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers={workers}: should be from 1 to {MAX_WORKERS}")
    if scheduler is not None and workers > 1:
        raise InputError("give workers or a scheduler, not both: a cluster brings its own workers")
    if scheduler is not None:
        with _connect(scheduler) as client:
            yield lambda jobs: _on_cluster(client, iter(jobs))
    elif workers > 1:
        processes = _Processes(workers)
        try:
            yield processes.perform
        finally:
            processes.close()
    else:
        yield lambda jobs: ((job, perform(job)) for job in jobs)


class _Processes:
    """Each process is a pool of its own, so that one that crashes takes only its own run."""

    def __init__(self, count: int) -> None:
        self._pools: list[Any] = [None] * count

    def perform(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, Outcome]]:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        waiting = iter(jobs)
        running: dict[Future[Outcome], tuple[int, Job]] = {}

        def start_next(index: int) -> None:
            for job in islice(waiting, 1):
                if self._pools[index] is None:
                    self._pools[index] = ProcessPoolExecutor(
                        1, timeout=_IDLE_TIMEOUT_S, env=_ONE_THREAD, initializer=_hush_inputs
                    )
                running[self._pools[index].submit(perform, job)] = index, job

        for index in range(len(self._pools)):
            start_next(index)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, job = running.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    self._pools[index] = None
                start_next(index)
                yield job, _outcome(future)

    def close(self) -> None:
        for pool in filter(None, self._pools):
            pool.shutdown(kill_workers=True)


def _hush_inputs() -> None:
    """Warnings about input files were given once already, when the sweep was planned."""
    warnings.filterwarnings("ignore", category=UserWarning, module="vr_envs")


def _connect(scheduler: str) -> Any:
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


def _on_cluster(client: Any, jobs: Iterator[Job]) -> Iterator[tuple[Job, Outcome]]:
    from distributed import as_completed

    running: dict[str, Job] = {}
    finished = as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for job in islice(jobs, count):
            # Bound to the function, the job is opaque to Dask, which would search it for tasks.
            future = client.submit(partial(perform, job), pure=False)
            running[future.key] = job
            finished.add(future)

    submit(_QUEUED_ON_CLUSTER)
    for future in finished:
        if future.status == "cancelled":
            raise InputError("the scheduler was lost; the same command resumes the sweep")
        yield running.pop(future.key), _outcome(future)
        future.release()
        submit(1)


def _outcome(future: Any) -> Outcome:
    try:
        return future.result()
    except Exception as error:
        reason = " ".join(str(error).split())
        return Outcome(failure=f"The worker was lost. {type(error).__name__}: {reason}\n")
