"""Which of a folder's runs the results show. The others are out of date, and stay on disk.

1. A label means the agent that it was last given to.
2. A label has one experiment at each point of the grid and each budget: the last one asked for.
3. A run is left out once a later command has found one of its files changed.
4. A training's number means one policy at every point and seed: the one that is stored.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from vr_benchmarks.storage.claims import BOUND, Claim, Command, Entry
from vr_benchmarks.storage.reads import differing
from vr_benchmarks.storage.run_files import StoredRun
from vr_benchmarks.storage.store import Runs


class Shown(NamedTuple):
    entry: Entry
    runs: dict[int, StoredRun]  # by seed


def current(commands: list[Command], runs: Runs) -> list[Shown]:
    """From the commands, newest first: the entries in the order that they were first asked for."""
    seen = _last_seen(commands)
    meanings: dict[Any, tuple[int, set[str]]] = {}
    places: dict[str, _Place] = {}
    for claim in (claim for command in commands for claim in command.claims):
        entry = claim.entry
        # One command may give a label to several agents, in several sweeps.
        label = entry.label, entry.env, entry.protocol, entry.code
        last_given_ns, agents = meanings.setdefault(label, (claim.asked_ns, set()))
        if claim.asked_ns == last_given_ns:
            agents.add(entry.agent)
        if entry.agent in agents:
            has_changed = bool(differing(seen, claim.reads.files))
            place = places.setdefault(entry.place, _Place(entry, has_changed))
            place.consider(claim, has_changed, runs.get(claim.folder, {}))
    order = (claim.entry.place for command in reversed(commands) for claim in command.claims)
    return [places[name].shown(runs) for name in dict.fromkeys(order) if name in places]


def hidden_labels(commands: list[Command], runs: Runs, shown: Iterable[Shown]) -> list[str]:
    """The labels that have finished runs which are not shown."""
    folders = {(each.entry.label, run.folder) for each in shown for run in each.runs.values()}
    claims = (claim for command in reversed(commands) for claim in command.claims)
    labels = (
        claim.entry.label
        for claim in claims
        if runs.get(claim.folder) and (claim.entry.label, claim.folder) not in folders
    )
    return [label for label in dict.fromkeys(labels) if label != BOUND]


def _of_one_policy(runs: dict[int, StoredRun], stored: Runs) -> dict[int, StoredRun]:
    """In order of seed. Where their training is lost, the policy is that of the first."""
    if not runs:
        return {}
    first = runs[min(runs)]
    folder, number = first.summary.get("policy_run", ("", 0))
    training = stored.get(folder, {}).get(number)
    policy = training.summary["saved_agent"] if training else first.summary.get("policy")
    return {seed: run for seed, run in sorted(runs.items()) if run.summary.get("policy") == policy}


@dataclass
class _Place:
    """Gathers the runs of its newest claim, and of older ones that read nothing different."""

    entry: Entry
    has_changed: bool
    files: dict[str, str] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    runs: dict[int, StoredRun] = field(default_factory=dict)

    def consider(self, claim: Claim, has_changed: bool, runs: dict[int, StoredRun]) -> None:
        entry, files = claim.entry, claim.reads.by_place()
        is_same = (entry.experiment, entry.origin) == (self.entry.experiment, self.entry.origin)
        if is_same and claim.folder not in self.folders:
            self.folders.add(claim.folder)
            if not (has_changed or differing(self.files, files)):
                self.files |= files
                self.runs = runs | self.runs

    def shown(self, stored: Runs) -> Shown:
        return Shown(self.entry, {} if self.has_changed else _of_one_policy(self.runs, stored))


def _last_seen(commands: list[Command]) -> dict[str, str]:
    seen: dict[str, str] = {}
    for command in reversed(commands):
        seen |= command.seen
        for claim in command.claims:
            seen |= claim.reads.files
    return seen
