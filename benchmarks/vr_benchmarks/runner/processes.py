"""Jobs in processes on this machine. One that crashes, or passes the limit, takes only its run."""

import atexit
import os
import pickle
import sys
from collections.abc import Generator, Iterable
from contextlib import suppress
from itertools import islice
from math import inf
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen
from threading import Thread
from time import monotonic
from typing import Any

from vr_benchmarks.runner.jobs import Job, JobResult
from vr_benchmarks.runner.worker_main import STARTED, send

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")
}
_MAIN = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from vr_benchmarks.runner.worker_main import serve; serve()"
)
_LOOK_EVERY_S = 0.1
_spare: list["_Process"] = []  # at most one, which saves the next sweep a second or two


def perform_in_processes(
    jobs: Iterable[Job], count: int, time_limit_s: float | None
) -> Generator[tuple[Job, JobResult], None, None]:
    """Yields each job with its result as it ends."""
    waiting = iter(jobs)
    messages: SimpleQueue[tuple[_Process, Any]] = SimpleQueue()
    busy: dict[_Process, Job] = {}
    deadlines: dict[_Process, float] = {}

    def start(job: Job) -> None:
        process = _Process.idle()
        busy[process], deadlines[process] = job, inf
        process.start(job, messages)

    try:
        for job in islice(waiting, count):
            start(job)
        while busy:
            process: _Process | None
            try:
                process, message = messages.get(timeout=_LOOK_EVERY_S)
            except Empty:  # a process that the agent forked may hold a dead one's pipe open
                process, message = next((each for each in busy if each.has_ended()), None), None
            late = next((each for each in busy if deadlines[each] < monotonic()), None)
            if late is not None and late is not process:
                deadlines[late] = inf
                reason = f"It passed the time limit of {time_limit_s:g} s.\n"
                messages.put((late, JobResult(failure=reason)))
                late.kill()
            if process is None or process not in busy:
                continue
            if message == STARTED:
                deadlines[process] = monotonic() + (time_limit_s or inf)
                continue
            job = busy.pop(process)
            if message is None:
                status = process.kill()
                message = JobResult(failure=f"The worker was lost, with exit status {status}.\n")
            _spare.append(process)
            for following in islice(waiting, 1):
                start(following)
            yield job, message
    finally:
        for process in [*busy, *_spare[1:]]:
            process.kill()
        del _spare[1:]


class _Process:
    def __init__(self) -> None:
        command = [sys.executable, "-c", _MAIN, *map(os.path.abspath, sys.path)]
        # Between jobs it waits in a folder that nobody will rename or delete.
        self._popen: Any = Popen(
            command, stdin=PIPE, stdout=PIPE, env=os.environ | _ONE_THREAD, cwd=sys.prefix
        )
        self._messages: SimpleQueue[tuple[_Process, Any]] = SimpleQueue()
        Thread(target=self._listen, daemon=True).start()

    @classmethod
    def idle(cls) -> "_Process":
        while _spare:
            if not (process := _spare.pop()).has_ended():
                return process
        return cls()

    def start(self, job: Job, messages: SimpleQueue[Any]) -> None:
        self._messages = messages
        with suppress(OSError):  # it has ended, which its silence will show
            send(self._popen.stdin, (dict(os.environ) | _ONE_THREAD, pickle.dumps(job)))

    def has_ended(self) -> bool:
        return self._popen.poll() is not None

    def kill(self) -> int:
        self._popen.kill()
        with suppress(OSError):
            self._popen.stdin.close()
        return self._popen.wait()

    def _listen(self) -> None:
        with self._popen.stdout as stream, suppress(Exception):
            while True:
                message = pickle.load(stream)
                self._messages.put((self, message))
        self._messages.put((self, None))


@atexit.register
def _end_the_spare() -> None:
    while _spare:
        _spare.pop().kill()
