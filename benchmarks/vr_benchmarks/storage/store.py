"""A results folder: runs that are written once, and an index of those that are current.

index.json                    the entries that results.csv and the report show
runs/SERIES/SEED.npz          a finished run
runs/SERIES/SEED.checkpoint   its trained agent, if that was asked for
failures/SERIES-SEED.txt      the traceback of a run that has only failed
"""

import io
import json
import os
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.metrics.record import Record
from vr_benchmarks.storage.fingerprints import digest, path_digest
from vr_envs.errors import InputError

FORMAT_VERSION = 1  # rises when the files' layout, or the way in which runs are scored, changes


@dataclass(frozen=True)
class Entry:
    """How a series appears in the results."""

    series: str
    label: str
    family: str  # the label without the values of swept hyperparameters
    privileged: bool
    env: str
    env_version: int
    protocol: str
    budget: dict[str, Any]  # steps, split and train_once
    settings: dict[str, Any]  # those that the sweep gave
    defaults: dict[str, Any]  # the values of the others, before the agent's own
    hyperparameters: dict[str, Any]  # those that the sweep gave
    agent_digest: str  # of its code, hyperparameters and own settings
    files: dict[str, str]
    bound: str | None  # the series that holds its deployments' bounds

    @property
    def place(self) -> str:
        """Equal for entries that would fill the same rows of the results."""
        return digest([self.label, self.env, self.protocol, self.defaults | self.settings])


class Store:
    """Reads and writes one results folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self._index = self.folder / "index.json"

    def entries(self) -> list[Entry]:
        """The current entries, in the order in which they were first asked for."""
        if not self._index.is_file():
            raise InputError(f"{self.folder} holds no results of `vr-bench run`")
        try:
            index = json.loads(self._index.read_bytes())
            version = index["format"]
            if version == FORMAT_VERSION:
                return [Entry(**entry) for entry in index["entries"]]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self._index} is not an index of results: {error!r}") from None
        raise InputError(f"{self.folder} is in format {version}, and this is {FORMAT_VERSION}")

    def register(self, new: Sequence[Entry]) -> list[Entry]:
        """Make `new` current, and return the entries that they put out of date."""
        if self._index.exists():
            old = self.entries()
        elif (self.folder / "results.csv").exists():
            raise InputError(f"{self.folder} holds another results.csv; choose another folder")
        else:
            old = []
        stale = _stale_entries(old, new)
        current = {entry.place: entry for entry in old if entry not in stale}
        for entry in new:
            known = current.get(entry.place)
            keeps_bound = known is not None and entry.bound is None
            current[entry.place] = (
                replace(entry, bound=known.bound) if known and keeps_bound else entry
            )
        index = {"format": FORMAT_VERSION, "entries": list(map(asdict, current.values()))}
        write_atomically(self._index, json.dumps(index).encode())
        return stale

    def seeds(self, series: str) -> list[int]:
        """The seeds of a series' finished runs."""
        files = (self.folder / "runs" / series).glob("*.npz")
        return sorted(int(file.stem) for file in files if _is_run(file))

    def write(self, series: str, seed: int, record: Record) -> None:
        """Keep a finished run. One that is already there stays as it is."""
        path = self._run_path(series, seed)
        if not _is_run(path):
            summary = np.frombuffer(json.dumps(record.summary).encode(), np.uint8)
            arrays: dict[str, Any] = {"summary": summary, **record.arrays}
            np.savez_compressed(stream := io.BytesIO(), **arrays)
            write_atomically(path, stream.getvalue())
        self.failure_path(series, seed).unlink(missing_ok=True)

    def read(self, series: str, seed: int, *, with_arrays: bool = True) -> Record:
        with np.load(self._run_path(series, seed)) as file:
            names = [name for name in file if name != "summary"] if with_arrays else []
            summary = json.loads(file["summary"].tobytes())
            return Record(summary, {name: file[name] for name in names})

    def checkpoint_path(self, series: str, seed: int) -> Path:
        return self._run_path(series, seed).with_suffix(".checkpoint")

    def failure_path(self, series: str, seed: int) -> Path:
        return self.folder / "failures" / f"{series}-{seed}.txt"

    def failures(self, series: str) -> list[Path]:
        return sorted((self.folder / "failures").glob(f"{series}-*.txt"))

    def _run_path(self, series: str, seed: int) -> Path:
        return self.folder / "runs" / series / f"{seed}.npz"


def _is_run(file: Path) -> bool:
    return file.stem.isdecimal() and zipfile.is_zipfile(file)


def _stale_entries(old: Sequence[Entry], new: Sequence[Entry]) -> list[Entry]:
    """The old entries that cannot stand in one table with the new."""
    series = {entry.place: entry.series for entry in new}
    budgets = {entry.protocol: entry.budget for entry in new}
    versions = {entry.env: entry.env_version for entry in new}
    agents = {(entry.label, entry.env, entry.protocol): entry.agent_digest for entry in new}

    @cache
    def has_changed(path: str, known_digest: str) -> bool:
        return os.path.exists(path) and path_digest(path) != known_digest

    def is_stale(entry: Entry) -> bool:
        if entry.place in series:
            return series[entry.place] != entry.series
        agent = agents.get((entry.label, entry.env, entry.protocol), entry.agent_digest)
        return (
            agent != entry.agent_digest
            or budgets.get(entry.protocol, entry.budget) != entry.budget
            or versions.get(entry.env, entry.env_version) != entry.env_version
            or any(has_changed(*file) for file in entry.files.items())
        )

    return list(filter(is_stale, old))
