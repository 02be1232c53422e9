"""The inside of a worker process. Jobs come on its standard input, and it ends when that does."""

import os
import pickle
import signal
import sys
import warnings
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

STARTED = "started"  # sent as a job begins, so that a time limit leaves out the worker's own start


def send(stream: IO[bytes], message: Any) -> None:
    pickle.dump(message, stream)
    stream.flush()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command decides what Ctrl-C means
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what agents print
    messages: SimpleQueue[tuple[dict[str, str], bytes]] = SimpleQueue()
    Thread(target=_receive, args=(inbox, messages), daemon=True).start()
    # Warnings about input files were given once already, when the sweep was planned.
    warnings.filterwarnings("ignore", category=UserWarning, module="vr_envs")

    from vr_benchmarks.runner.performing import perform

    while True:
        variables, job = messages.get()
        for name in os.environ.keys() - variables.keys():
            del os.environ[name]
        os.environ.update(variables.items() - os.environ.items())
        send(outbox, STARTED)
        result = perform(pickle.loads(job))
        sys.stdout.flush()
        send(outbox, result)


def _receive(inbox: IO[bytes], messages: SimpleQueue[Any]) -> None:
    with suppress(Exception):
        while True:
            messages.put(pickle.load(inbox))
    os._exit(0)  # the command has ended, however it did, so even a run under way is of no use
