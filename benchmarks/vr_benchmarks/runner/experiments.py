"""An experiment: the runs of one agent on one network under one budget, which differ in seed.

Its id is the digest of all that is known to decide them before any is made. The trainings whose
policies those seeds share are an experiment too, in which a training's number stands for the seed.
"""

import os
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from vr_benchmarks.runner.identities import Loaded, Network
from vr_benchmarks.storage.claims import Entry
from vr_benchmarks.storage.fingerprints import as_json, digest
from vr_benchmarks.storage.reads import Reads, place_of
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

    @classmethod
    def of(
        cls,
        description: dict[str, Any],
        setup: bytes,
        network: Network,
        agent: Loaded | None = None,
        training: Self | None = None,
    ) -> Self:
        traced = network.traced | (agent.traced if agent else {})
        data = network.data | (agent.data if agent else {})
        places = sorted(place_of(path, os.getcwd()) for path in traced)
        origin = digest([places, training and training.origin])
        has_users_code = (agent or network).imports is not None
        return cls(
            id=digest(description),
            origin=origin,
            description=as_json(description),
            setup=setup,
            files=traced | data,
            untraced=tuple(data),
            imports=digest([origin, network.code, agent and agent.identity])
            if has_users_code
            else None,
            packages=agent.packages if agent else (),
        )

    @property
    def key(self) -> tuple[str, str]:
        return self.id, self.origin

    @property
    def is_training(self) -> bool:
        return "split" not in self.description

    def folder_for(self, reads: Reads) -> str:
        """Where a run goes that read these files too. Equal code elsewhere may read others."""
        if not reads.files:
            return self.id
        return f"{self.id}-{digest([self.origin, reads.by_place()])[:10]}"

    def would_repeat(self, run: StoredRun) -> bool:
        """Whether a run made now would read just what this one did."""
        return run.folder == self.folder_for(run.reads) and run.reads.hold_here()


class Planned(NamedTuple):
    """One agent, or the bound, at one point of a sweep."""

    entry: Entry
    experiment: Experiment
    files: dict[str, str]  # all that the entry comes from
    seeds: int
    save: bool = False  # keep every seed's trained agent
    training: Experiment | None = None  # whose run number `entry.training` its seeds all score
    is_misplaced: bool = False  # the protocol cannot do justice to the agent

    @property
    def policy_key(self) -> tuple[str, str, int | None] | None:
        """Equal for all that score one shared policy."""
        return (*self.training.key, self.entry.training) if self.training else None
