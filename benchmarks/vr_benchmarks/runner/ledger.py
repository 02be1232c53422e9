"""One command's dealings with a results folder: what it finds there, and what it adds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import time_ns

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.runner.experiments import Experiment, Planned
from vr_benchmarks.runner.jobs import Job, JobResult
from vr_benchmarks.runner.performing import refuse_changed
from vr_benchmarks.storage.claims import Claim, Command
from vr_benchmarks.storage.reads import Reads, differing
from vr_benchmarks.storage.run_files import StoredRun, read_record
from vr_benchmarks.storage.showing import Shown
from vr_benchmarks.storage.store import Store
from vr_envs.errors import InputError

_OF_THE_TRAINING = ("trained_slots", "training_s", "resumed")


class Ledger:
    def __init__(self, store: Store, planned: Sequence[Planned]) -> None:
        self.store, self._planned = store, planned
        runs = store.runs()
        self._earlier = store.commands(runs)
        # Later than every command that this one knows of, whatever their machines' clocks said.
        self._asked_ns = max(time_ns(), self._earlier[0].asked_ns + 1)
        self._first = {each.experiment.key: each for each in reversed(planned)}
        experiments = {
            each.key: each for one in planned for each in (one.experiment, one.training) if each
        }
        self._runs: dict[tuple[str, str], dict[int, StoredRun]] = {key: {} for key in experiments}
        self._late_reads: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        by_id: dict[str, list[StoredRun]] = defaultdict(list)
        for folder, seeds in runs.items():
            by_id[folder.partition("-")[0]] += seeds.values()
        for key, each in experiments.items():
            for run in _reusable(each, by_id[each.id]):
                if each.is_training and not store.has_checkpoint(run):
                    continue
                self._runs[key][run.seed] = run
                self._late_reads[key] |= run.reads.moved_here()

    def lacks(self, planned: Planned, seed: int) -> bool:
        """Whether the run is still to be made, as far as can be told before its policy is."""
        run = self._runs[planned.experiment.key].get(seed)
        if run is None or not self._scored_its_policy(planned, run):
            return True
        return planned.save and not self.store.has_checkpoint(run)

    def training(self, planned: Planned) -> StoredRun | None:
        """The finished training whose policy its seeds share."""
        if planned.training is None:
            return None
        return self._runs[planned.training.key].get(planned.entry.training or 0)

    def policy(self, planned: Planned) -> bytes | None:
        """That training's checkpoint, unless it failed or the file has since been replaced."""
        run = self.training(planned)
        if run is None or not self.store.has_checkpoint(run):
            return None
        return self.store.checkpoint_path(run).read_bytes()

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
        (summary, arrays), planned = result.record, self._first.get(key)
        training = planned and self.training(planned)
        reads = Reads.here((training.reads.moved_here() if training else {}) | result.reads)
        if training is not None:
            summary |= {name: training.summary[name] for name in _OF_THE_TRAINING}
            summary["policy"] = training.summary["saved_agent"]
            summary["policy_run"] = [training.folder, training.seed]
            if job.seed == 0 and summary["trained_here"]:
                arrays |= read_record(self.store.run_path(training)).arrays
        folder = experiment.folder_for(reads)
        changed = differing(self._late_reads[key], reads.files)
        claim = _claim(planned, folder, reads, self._asked_ns) if planned and not changed else None
        # A policy that another command has stored meanwhile stays, since its runs have scored it.
        run = self.store.run(folder, job.seed) if experiment.is_training else None
        if run is None or not self.store.has_checkpoint(run):
            run = StoredRun(folder, job.seed, summary, reads, claim)
            self.store.write_run(run, arrays, result.checkpoint)
        job.unfinished_path.unlink(missing_ok=True)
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
        runs = sorted(self._runs[planned.experiment.key].items())
        own = (each for each in runs if self._scored_its_policy(planned, each[1]))
        return Shown(planned.entry, {seed: run for seed, run in own if seed < planned.seeds})

    def _scored_its_policy(self, planned: Planned, run: StoredRun) -> bool:
        if planned.training is None:
            return True
        training = self.training(planned)
        return training is not None and run.summary["policy"] == training.summary["saved_agent"]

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
