"""An experiment: the runs of one agent on one network under one budget, which differ in seed.

Its id is the digest of all that is known to decide them before any is made.
"""

from dataclasses import dataclass
from typing import Any

from vr_benchmarks.storage.fingerprints import digest
from vr_benchmarks.storage.reads import Reads
from vr_benchmarks.storage.run_files import StoredRun


@dataclass(frozen=True, eq=False)
class Experiment:
    id: str
    origin: str  # the digest of where the user's code lies
    description: dict[str, Any]  # what the id is the digest of, which every run keeps
    setup: bytes  # pickled, to be opened among fresh imports
    files: dict[str, str]  # the digest of each file behind the id, by its absolute path
    untraced: tuple[str, ...]  # those among them that no trace would see a run read
    imports: str | None  # equal where runs may share the user's modules; None if it has none
    packages: tuple[str, ...]  # installed ones whose code counts as the user's

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.origin

    def folder_for(self, reads: Reads) -> str:
        """Where a run goes that read these files too. Equal code elsewhere may read others."""
        if not reads.files:
            return self.id
        return f"{self.id}-{digest([self.origin, reads.by_place()])[:10]}"

    def would_repeat(self, run: StoredRun) -> bool:
        """Whether a run made now would read just what this one did."""
        return run.folder == self.folder_for(run.reads) and run.reads.hold_here()
