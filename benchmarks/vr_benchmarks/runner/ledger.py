"""One command's dealings with a results folder: what it finds there, and what it adds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import time_ns

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.runner.experiments import Experiment, Planned
from vr_benchmarks.runner.jobs import Job, JobResult, Policy
from vr_benchmarks.runner.performing import refuse_changed
from vr_benchmarks.storage.claims import Claim, Command
from vr_benchmarks.storage.reads import Reads, differing
from vr_benchmarks.storage.run_files import StoredRun
from vr_benchmarks.storage.showing import Shown, of_one_policy
from vr_benchmarks.storage.store import Store
from vr_envs.errors import InputError


class Ledger:
    def __init__(self, store: Store, planned: Sequence[Planned]) -> None:
        self.store, self._planned = store, planned
        runs = store.runs()
        self._earlier = store.commands(runs)
        # Later than every command that this one knows of, whatever their machines' clocks said.
        self._asked_ns = max(time_ns(), self._earlier[0].asked_ns + 1)
        self._first = {each.experiment.key: each for each in reversed(planned)}
        self._runs: dict[tuple[str, str], dict[int, StoredRun]] = {key: {} for key in self._first}
        self._late_reads: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        by_id: dict[str, list[StoredRun]] = defaultdict(list)
        for folder, seeds in runs.items():
            by_id[folder.partition("-")[0]] += seeds.values()
        for key, each in self._first.items():
            for run in _reusable(each.experiment, by_id[each.experiment.id]):
                self._runs[key][run.seed] = run
                self._late_reads[key] |= run.reads.moved_here()

    def lacks(self, planned: Planned, seed: int) -> bool:
        """Whether the run is still to be made, as far as can be told before seed 0 has trained."""
        runs = self._runs[planned.experiment.key]
        if (run := runs.get(seed)) is None:
            return True
        if planned.shares_policy and seed > 0:
            return 0 not in runs or run.summary["policy"] != runs[0].summary["policy"]
        return planned.saves(seed) and not self.store.has_checkpoint(run)

    def policy(self, experiment: Experiment) -> Policy | None:
        run = self._runs[experiment.key].get(0)
        if run is None or not self.store.has_checkpoint(run):
            return None
        return Policy(self.store.checkpoint_path(run).read_bytes(), run.summary["trained_slots"])

    def open(self) -> None:
        """Claim the labels, and note how the files of earlier commands are now."""
        folder = self.store.folder
        is_ours = any((folder / name).is_dir() for name in ("runs", "commands"))
        if not is_ours and (folder / "results.csv").exists():
            raise InputError(f"{folder} holds another results.csv; choose another folder")
        claims = (claim for command in self._earlier for claim in command.claims)
        distinct = {(*each.reads.files, *each.reads[1:]): each.reads for each in claims}
        seen = {path: now for reads in distinct.values() for path, now in reads.seen_now().items()}
        self.store.write_command(Command(self._asked_ns, list(self._claims(self._asked_ns)), seen))

    def close(self) -> None:
        """Claim them again, in case another command has since, unless their files have changed."""
        now_ns = max(time_ns(), self._asked_ns + 1)
        claims = list(self._claims(now_ns))
        distinct = {tuple(claim.reads.files.items()): claim.reads for claim in claims}
        holds = {files: reads.hold_here() for files, reads in distinct.items()}
        changed = {
            each.entry.place for each in claims if not holds[tuple(each.reads.files.items())]
        }
        kept = [claim for claim in claims if claim.entry.place not in changed]
        self.store.write_command(Command(now_ns, kept, {}))

    def keep(self, job: Job, result: JobResult) -> None:
        """Store a finished run. Raises an InputError if it read other contents than the rest."""
        assert result.record is not None
        experiment, key = job.experiment, job.experiment.key
        training = self._runs[key][0].reads.moved_here() if job.policy else {}
        reads = Reads.here(training | result.reads)
        folder = experiment.folder_for(reads)
        changed = differing(self._late_reads[key], reads.files)
        claim = None if changed else _claim(self._first[key], folder, reads, self._asked_ns)
        run = StoredRun(folder, job.seed, result.record.summary, reads, claim)
        self.store.write_run(run, result.record.arrays, result.checkpoint)
        refuse_changed(changed)
        self._runs[key][job.seed] = run
        self._late_reads[key] |= reads.files
        self.store.failure_path(experiment.id, job.seed).unlink(missing_ok=True)

    def keep_failure(self, job: Job, text: str) -> Path:
        write_atomically(
            path := self.store.failure_path(job.experiment.id, job.seed), text.encode()
        )
        return path

    def shown(self, planned: Planned) -> Shown:
        runs = of_one_policy(self._runs[planned.experiment.key])
        return Shown(planned.entry, {seed: runs[seed] for seed in runs if seed < planned.seeds})

    def _claims(self, asked_ns: int) -> Iterator[Claim]:
        for each in self._planned:
            folders = {run.folder: run.reads for run in self._runs[each.experiment.key].values()}
            for folder, reads in ({each.experiment.id: Reads.here({})} | folders).items():
                yield _claim(each, folder, reads, asked_ns)


def _reusable(experiment: Experiment, runs: list[StoredRun]) -> Iterator[StoredRun]:
    verdicts: dict[tuple[str, ...], bool] = {}
    for run in runs:
        key = (run.folder, run.reads.folder, *run.reads.files)
        if key not in verdicts:
            verdicts[key] = experiment.would_repeat(run)
        if verdicts[key]:
            yield run


def _claim(planned: Planned, folder: str, reads: Reads, asked_ns: int) -> Claim:
    return Claim(planned.entry, folder, Reads.here(planned.files | reads.moved_here()), asked_ns)
