"""The last checkpoint of a training that has not ended, from which the same command goes on."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.storage import run_files
from vr_benchmarks.storage.reads import Reads

_NUMBERS = ("slots", "seconds", "resumed", "compared_slots", "best_slots", "best_score")
_AGENTS = ("agent", "best_agent")


class Unfinished(NamedTuple):
    """A training so far. By default, one that has not begun."""

    agent: bytes | None = None  # as its `save` wrote it
    slots: int = 0  # of the budget
    seconds: float = 0.0
    resumed: int = 0  # how often
    curve: np.ndarray = np.empty((0, 2))
    compared_slots: int = 0  # when it was last scored on tuning deployments
    best_agent: bytes = b""
    best_slots: int = 0
    best_score: float = -np.inf
    reads: dict[str, str] = {}  # noqa: RUF012  # the files that it read beyond its experiment's


def write_unfinished(path: Path, training: Unfinished) -> None:
    reads = Reads.here(training.reads)
    summary = {name: getattr(training, name) for name in _NUMBERS}
    summary |= {"format": run_files.FORMAT_VERSION, "reads": reads._asdict()}
    arrays = {name: np.frombuffer(getattr(training, name), np.uint8) for name in _AGENTS}
    run = run_files.StoredRun("", 0, summary, reads, None)
    write_atomically(path, run_files.encode(run, arrays | {"curve": training.curve}))


def read_unfinished(path: Path) -> Unfinished:
    """One that has not begun, unless the file is whole and all that it came from is unchanged."""
    try:
        summary, arrays = run_files.read_record(path)
    except FileNotFoundError:
        return Unfinished()
    except run_files.Damaged as error:
        warnings.warn(f"{error}, so its training starts again", stacklevel=2)
        return Unfinished()
    reads = Reads(**summary["reads"])
    if not reads.hold_here():
        return Unfinished()
    values = {name: summary[name] for name in _NUMBERS}
    values |= {name: arrays[name].tobytes() for name in _AGENTS}
    return Unfinished(**values, curve=arrays["curve"], reads=reads.moved_here())
