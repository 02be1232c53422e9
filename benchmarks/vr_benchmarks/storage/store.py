"""A results folder. Every file is written whole, under a name that follows from what it holds.

So commands can share a folder with no lock, and two folders merge by copying one over the other.

runs/EXPERIMENT/SEED.npz          a finished run, with the label that it was made under
runs/EXPERIMENT/SEED.checkpoint   its trained agent, if that was asked for
runs/TRAINING/NUMBER.*            the same, for a training whose policy many runs score
runs/EXPERIMENT-READS/            the same, for runs that read more files as they went
commands/DIGEST.json              the claims of one command
failures/EXPERIMENT-SEED.txt      the traceback of a run that has only failed
unfinished/EXPERIMENT-...npz      the last checkpoint of a training that has not ended
logs/                             progress, and TensorBoard's events; nothing reads them back
"""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.storage import format1, run_files
from vr_benchmarks.storage.claims import Claim, Command
from vr_benchmarks.storage.fingerprints import bytes_digest, file_stamp, path_digest
from vr_benchmarks.storage.run_files import FORMAT_VERSION, Damaged, StoredRun

Runs = dict[str, dict[int, StoredRun]]  # by folder, then by seed


class Store:
    """Reads and writes one results folder. It reads no file twice."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self._known: dict[str, tuple[tuple[int, ...], Any]] = {}
        self._last_summary: dict[str, Any] = {}

    def runs(self) -> Runs:
        """Every finished run that is whole."""
        runs: Runs = {}
        for name in _names(self.folder / "runs"):
            folder = self.folder / "runs" / name
            stems = (each.removesuffix(".npz") for each in _names(folder) if each.endswith(".npz"))
            seeds = sorted(int(stem) for stem in stems if stem.isdecimal())
            found = (self._read(folder / f"{seed}.npz", self._read_run) for seed in seeds)
            runs[name] = {run.seed: run for run in found if run is not None}
        return runs

    def run(self, folder: str, seed: int) -> StoredRun | None:
        path = self.folder / "runs" / folder / f"{seed}.npz"
        return self._read(path, self._read_run) if path.is_file() else None

    def commands(self, runs: Runs) -> list[Command]:
        """What has been asked of this folder, the newest first. Runs vouch for lost commands."""
        paths = (self.folder / "commands" / name for name in self.command_names())
        commands = list(filter(None, (self._read(path, _read_command) for path in paths)))
        claims = (run.claim for seeds in runs.values() for run in seeds.values() if run.claim)
        distinct = {(each.asked_ns, each.entry.place, each.folder): each for each in claims}
        commands = [Command(each.asked_ns, [each], {}) for each in distinct.values()] + commands
        commands.append(Command(0, self._format1_claims(runs), {}))
        return sorted(commands, key=lambda command: -command.asked_ns)

    def command_names(self) -> list[str]:
        return [name for name in _names(self.folder / "commands") if name.endswith(".json")]

    def write_command(self, command: Command) -> None:
        claims = [claim.to_json() for claim in command.claims]
        content = json.dumps(command._asdict() | {"claims": claims, "format": FORMAT_VERSION})
        name = f"{bytes_digest(content.encode())}.json"
        write_atomically(self.folder / "commands" / name, content.encode())

    def write_run(
        self, run: StoredRun, arrays: dict[str, np.ndarray], checkpoint: bytes | None
    ) -> StoredRun:
        if checkpoint is not None:
            write_atomically(self.checkpoint_path(run), checkpoint)
            run.summary["saved_agent"] = bytes_digest(checkpoint)
        run.summary["format"] = FORMAT_VERSION
        path = self.run_path(run)
        write_atomically(path, run_files.encode(run, arrays))
        self._known[str(path)] = file_stamp(path), self._sharing_memory(run)
        return run

    def run_path(self, run: StoredRun) -> Path:
        return self.folder / "runs" / f"{run.name}.npz"

    def checkpoint_path(self, run: StoredRun) -> Path:
        """Of the agent that it saved, or of the shared policy that it scored."""
        folder, seed = run.summary.get("policy_run", (run.folder, run.seed))
        return self.folder / "runs" / folder / f"{seed}.checkpoint"

    def has_checkpoint(self, run: StoredRun) -> bool:
        """Whether the agent that the run saved is there, and whole."""
        return path_digest(self.checkpoint_path(run)) == run.summary.get("saved_agent")

    def failure_path(self, experiment: str, seed: int) -> Path:
        return self.folder / "failures" / f"{experiment}-{seed}.txt"

    def failures(self) -> set[tuple[str, str]]:
        """The experiment and the seed, as text, of each run that has failed."""
        stems = (name.removesuffix(".txt") for name in _names(self.folder / "failures"))
        return {stem.partition("-")[::2] for stem in stems}

    def _read(self, path: Path, reader: Any) -> Any:
        stamp, known = file_stamp(path), self._known.get(str(path))
        if known is None or known[0] != stamp:
            try:
                known = stamp, reader(path)
            except Damaged as error:
                warnings.warn(f"{error}, and is left out; its command makes it again", stacklevel=2)
                known = stamp, None
            self._known[str(path)] = known
        return known[1]

    def _read_run(self, path: Path) -> StoredRun:
        return self._sharing_memory(run_files.read_run(path))

    def _sharing_memory(self, run: StoredRun) -> StoredRun:
        """Most of a summary is the same as the one before it."""
        for name, value in self._last_summary.items():
            if isinstance(value, dict) and run.summary.get(name) == value:
                run.summary[name] = value
        self._last_summary = run.summary
        return run

    def _format1_claims(self, runs: Runs) -> list[Claim]:
        summaries = dict(_format1_summaries(runs))
        path = self.folder / "index.json"
        if not summaries:
            return []
        with suppress(OSError, ValueError, KeyError, TypeError):
            return list(format1.claims(json.loads(path.read_bytes())["entries"], summaries))
        warnings.warn(f"{path} is lost or damaged, so its runs have new labels", stacklevel=2)
        return list(format1.claims(None, summaries))


def summary_beside(checkpoint: Path) -> dict[str, Any]:
    """That of the run which saved an agent, if it still lies beside the checkpoint."""
    with suppress(OSError, Damaged):
        summary = run_files.read_run(checkpoint.with_suffix(".npz")).summary
        if summary["format"] == 1 or summary.get("saved_agent") == path_digest(checkpoint):
            return summary
    return {}


def _read_command(path: Path) -> Command:
    content = path.read_bytes()
    if bytes_digest(content) != path.stem:
        raise Damaged(f"{path} is damaged")
    command = json.loads(content)
    run_files.check_format(command.pop("format"), path)
    return Command(**command | {"claims": list(map(Claim.from_json, command["claims"]))})


def _format1_summaries(runs: Runs) -> Iterator[tuple[str, dict[str, Any]]]:
    for folder, seeds in runs.items():
        if (run := next(iter(seeds.values()), None)) and run.summary["format"] == 1:
            yield folder, run.summary


def _names(folder: Path) -> list[str]:
    """The visible ones, which leaves out files that are still being written."""
    names = os.listdir(folder) if folder.is_dir() else []
    return sorted(name for name in names if not name.startswith("."))
