"""A run as it travels to a worker, and what comes back."""

import re
from pathlib import Path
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
    out: Path  # the results folder, as an absolute path
    checkpoint_every_s: float

    @property
    def progress_log(self) -> Path:
        return self.out / "logs" / f"progress-{self.name}.log"


class Job(NamedTuple):
    experiment: Experiment
    seed: int  # or the number of a training
    caller: Caller
    label: str
    save: bool = False  # send the trained agent back
    policy: bytes | None = None  # the checkpoint to score, where seeds share one

    @property
    def title(self) -> str:
        return f"{self.label}, {'training' if self.experiment.is_training else 'seed'} {self.seed}"

    @property
    def log_folder(self) -> Path:
        label = re.sub(r"[^\w=+-]+", "_", self.label)[:60]
        return self.caller.out / "logs" / f"{label}-{self.experiment.id[:8]}" / str(self.seed)

    @property
    def unfinished_path(self) -> Path:
        return (
            self.caller.out / "unfinished" / "{}-{}-{}.npz".format(*self.experiment.key, self.seed)
        )


class JobResult(NamedTuple):
    record: Record | None = None
    checkpoint: bytes | None = None
    reads: dict[str, str] = {}  # noqa: RUF012  # the files that it read beyond the experiment's
    failure: str | None = None  # a traceback
