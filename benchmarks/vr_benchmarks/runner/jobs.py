"""A run as it travels to a worker, and what comes back."""

from typing import NamedTuple

from vr_benchmarks.metrics.record import Record
from vr_benchmarks.runner.experiments import Experiment
from vr_benchmarks.runner.fresh_imports import ImportPath


class Caller(NamedTuple):
    """The command that jobs come from. A worker imports the user's code anew for each."""

    name: str
    folder: str  # the working directory, against which paths are read
    import_path: ImportPath
    environments: dict[str, str]  # its registry


class Policy(NamedTuple):
    """Under train_once, the agent that seed 0 trained."""

    checkpoint: bytes
    trained_slots: int


class Job(NamedTuple):
    experiment: Experiment
    seed: int
    caller: Caller
    save: bool = False  # send the trained agent back
    policy: Policy | None = None


class JobResult(NamedTuple):
    record: Record | None = None
    checkpoint: bytes | None = None
    reads: dict[str, str] = {}  # noqa: RUF012  # the files that it read beyond the experiment's
    failure: str | None = None  # a traceback
