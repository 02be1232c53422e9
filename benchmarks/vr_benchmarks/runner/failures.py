"""What is raised once a sweep has ended, if some of its runs failed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class Failure(NamedTuple):
    label: str
    seed: int
    reason: str  # the traceback's last line
    path: Path  # the whole traceback


class RunsFailed(RuntimeError):
    """Some runs failed. The others finished, and `results` holds a frame of them for each sweep."""

    def __init__(self, failures: list[Failure], results: list[pd.DataFrame]) -> None:
        first = failures[0]
        super().__init__(
            f"{len(failures)} of the runs failed, the first being {first.label}, "
            f"seed {first.seed}: {first.reason} "
            f"(traceback in {first.path})"
        )
        self.failures, self.results = failures, results
