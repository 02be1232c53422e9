"""Random histories of edits, commands, kills, moves, merges and commands that run at once.

After every command, each row shown is what a fresh folder gives, and no finished run is lost.
"""

import os
import random
import shutil
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
import pytest

from tests.vr_benchmarks.sample_agents import MARKED, POLICY, run_small
from vr_benchmarks import load_results
from vr_benchmarks.reporting.conditions import condition_columns
from vr_benchmarks.runner.ledger import Ledger

HISTORIES = int(os.environ.get("VR_HISTORIES", "6"))
EVENTS = 14
FILES = {
    "a/agent.py": POLICY.format("from helper import PLACE  # {0}", "(PLACE + {0}) % 3"),
    "a/helper.py": "PLACE = {0}",
    "b/agent.py": POLICY.format("", "__import__('helper').PLACE + 0 * {0}"),
    "b/helper.py": "PLACE = (int(open('weights.txt').read()) + {0}) % 3",
    "weights.txt": "{0}",
    "campus.toml": 'num_users = 1{0}\nsbs_positions = "sites.csv"',
    "sites.csv": "x,y\n0,0\n{0}50,0",
    "loss.py": "def loss(m):\n    return int(open('db.txt').read()) + m / 1{0}",
    "db.txt": "9{0}",
    "t/agent.py": MARKED + "# {0}",
    "first.json": "[1, {0}]",
    "second.json": "[2, {0}]",
}
AGENTS = {"a": "a/agent.py:policy", "b": "b/agent.py:policy", "greedy": "greedy"}
NETWORKS = {
    "scenario": {"scenario": "campus.toml"},
    "path_loss": {"path_loss": "loss.py:loss", "num_sbs": 2},
    "plain": {"num_sbs": 2},
}
NEEDS = {
    "a": ["a/agent.py", "a/helper.py"],
    "b": ["b/agent.py", "b/helper.py", "weights.txt"],
    "scenario": ["campus.toml", "sites.csv"],
    "path_loss": ["loss.py", "db.txt"],
    "trained": ["t/agent.py", "weights.txt"],
    "loaded": ["t/agent.py", "first.json", "second.json"],
}
NEEDS["further"] = [*NEEDS["loaded"], "weights.txt"]
MOST_SEEDS = 3


class Killed(BaseException):
    pass


def write(folder, versions):
    for name, version in versions.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(FILES[name].format(version))


def sweep(labels, network, steps, seeds):
    agents = [{"agent": AGENTS[label], "label": label} for label in labels]
    return run_small(
        "out", *agents, settings=NETWORKS[network], steps=steps, seeds=seeds, workers=0
    )


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """What a sweep gives in a new folder, on these versions of the files."""
    scratch = tmp_path_factory.mktemp("fresh")

    @cache
    def results(versions, command, *terms):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(mkdtemp(dir=scratch))
            write(".", dict(versions))
            return command(*terms)

    return results


class History:
    editable = tuple(FILES)[:-3]

    def __init__(self, seed, root, fresh):
        self.random, self.root, self.fresh = random.Random(seed), root, fresh
        self.versions = dict.fromkeys(FILES, 0)
        self.owed = set()  # the rows that must be shown
        self.stored = set()
        self.go_to(self.new_folder())
        write(".", self.versions)

    def new_folder(self):
        return Path(mkdtemp(dir=self.root), "project")

    def go_to(self, folder):
        folder.mkdir(exist_ok=True)
        os.chdir(folder)

    def edit(self):
        name = self.random.choice(self.editable)
        self.versions[name] = (self.versions[name] + self.random.choice([1, 2])) % 3
        write(".", {name: self.versions[name]})
        self.owed = {row for row in self.owed if name not in needs(*row[:2])}

    def command(self, meanwhile=None):
        choose = self.random.choice
        labels = self.random.sample(list(AGENTS), choose([1, 2]))
        network, steps = choose(list(NETWORKS)), choose([10, 20])
        seeds = self.random.randint(1, MOST_SEEDS)
        with pytest.MonkeyPatch.context() as patch:
            if meanwhile:
                self.interrupt(patch, meanwhile)
            sweep(labels, network, steps, seeds)
        self.owed |= {(label, network, steps, seed) for label in labels for seed in range(seeds)}

    def interrupt(self, patch, action):
        keep, countdown = Ledger.keep, iter(range(self.random.choice([0, 1]), -99, -1))

        def keep_and_act(*arguments):
            keep(*arguments)
            if next(countdown) == 0:
                action(patch)

        patch.setattr(Ledger, "keep", keep_and_act)

    def kill(self):
        def die(patch):  # with none of the tidying that follows Ctrl-C
            patch.setattr(Ledger, "close", raise_killed)
            raise Killed

        with suppress(Killed):
            self.command(die)

    def together(self):
        self.command(lambda patch: self.command())

    def move(self):
        here, there = Path.cwd(), self.new_folder()
        os.chdir(self.root)
        self.go_to(here.rename(there))

    def merge(self):
        """Another machine runs a copy of the project, and its results are copied over these."""
        here, there = Path.cwd(), self.new_folder()
        self.go_to(there)
        write(".", self.versions)
        self.command()
        os.chdir(self.root)
        shutil.copytree(there / "out", here / "out", dirs_exist_ok=True)
        shutil.rmtree(there)
        self.go_to(here)

    def results(self):
        stored = {file.as_posix() for file in Path("out").glob("runs/*/*.npz")}
        assert self.stored <= stored
        self.stored = stored
        return load_results("out")

    def check(self):
        shown, results = set(), self.results()
        assert not results.duplicated([*condition_columns(results), "agent", "seed"]).any()
        for row in results.to_dict("records"):
            network = "scenario" if pd.notna(row.get("scenario")) else "plain"
            network = "path_loss" if row.get("path_loss") == "loss.py:loss" else network
            terms = row["agent"], network, row["steps"]
            versions = tuple((name, self.versions[name]) for name in needs(*terms[:2]))
            fresh = self.fresh(versions, sweep, terms[:1], *terms[1:], MOST_SEEDS)
            assert row["score"] == fresh["score"][row["seed"]], row
            shown.add((*terms, row["seed"]))
        assert self.owed <= shown


def training_sweep(label, home, steps, sizes, trainings, seeds):
    agent = {"agent": "t/agent.py:Agent", "label": label}
    keys = {"train_at": NETWORKS[home] | {"num_sbs": 2} if home else {}}
    if label == "trained":
        keys["train_seeds"] = trainings
    else:
        agent["checkpoint"] = ["first.json", "second.json"]
        keys["train_further"] = label == "further"
    return run_small(
        "out", agent, protocol="holdout", steps=steps, seeds=seeds, grid={"num_sbs": list(sizes)},
        settings={"slots_per_period": 10}, workers=0, checkpoint_every_s=1e-9, **keys,
    )  # fmt: skip


class TrainingHistory(History):
    """Of several trainings or checkpoints to a label, trained here or elsewhere, and killed."""

    editable = (*NEEDS["further"], *NEEDS["scenario"], *NEEDS["path_loss"])

    def command(self, meanwhile=None, label=None):
        choose = self.random.choice
        label = label or choose(["trained", "trained", "loaded", "further"])
        home = "" if label == "loaded" else choose(["", "", "scenario", "path_loss"])
        trainings = choose([1, 2]) if label == "trained" else 2
        self.last = (
            label,
            home,
            choose([4, 6]),
            choose([[2], [3], [2, 3]]),
            trainings,
            choose([1, 2]),
        )
        self.repeat(meanwhile)

    def repeat(self, meanwhile=None):
        label, home, steps, sizes, trainings, seeds = terms = self.last
        self.give(label, home)
        with pytest.MonkeyPatch.context() as patch:
            if meanwhile:
                self.interrupt(patch, meanwhile)
            training_sweep(*terms)
        self.give(label, home)
        places = product(sizes, range(trainings), range(seeds))
        self.owed |= {(label, home, steps, *place) for place in places}

    def give(self, label, home):
        self.owed = {row for row in self.owed if row[0] != label or row[1] == home}

    def kill_a_training(self):
        """It goes on at once, after an edit, or whenever chance repeats the command."""
        with pytest.MonkeyPatch.context() as patch, suppress(Killed, KeyboardInterrupt):
            patch.setenv("DIE_AFTER", "3")
            patch.setattr(Ledger, "close", raise_killed)
            self.command(label=self.random.choice(["trained", "further"]))
        for event in self.random.choice([[], [self.repeat], [self.edit, self.repeat]]):
            event()

    def check(self):
        shown = set()
        for row in self.results().to_dict("records"):
            label, home = row["agent"], str(row.get("trained_at")).partition("=")[0]
            terms = label, home * (home in NETWORKS), row["budget"]
            place = row["num_sbs"], row["training"], row["seed"]
            versions = tuple((name, self.versions[name]) for name in needs(*terms[:2]))
            fresh = self.fresh(versions, training_sweep, *terms, (2, 3), 2, 2)
            fresh = fresh.set_index(["num_sbs", "training", "seed"]).loc[place, ["score", "steps"]]
            np.testing.assert_array_equal([row["score"], row["steps"]], fresh, str(row))
            assert (*terms, *place) not in shown
            shown.add((*terms, *place))
        assert self.owed <= shown


def needs(label, network):
    return NEEDS.get(label, []) + NEEDS.get(network, [])


def raise_killed(*_):
    raise Killed


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_every_row_shown_is_what_a_fresh_folder_gives(seed, tmp_path, monkeypatch, fresh):
    monkeypatch.chdir(tmp_path)
    live(History(seed, tmp_path, fresh))


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_so_is_every_row_of_a_shared_policy(seed, tmp_path, monkeypatch, fresh):
    monkeypatch.chdir(tmp_path)
    history = TrainingHistory(seed, tmp_path, fresh)
    live(history, history.kill_a_training)


def live(history, *more_commands):
    commands = [history.command, history.kill, history.together, *more_commands]
    events = [*commands, history.edit, history.edit, history.move, history.merge]
    for event in [*history.random.choices(events, k=EVENTS), history.command]:
        event()
        if event in commands:
            history.check()
    assert list(pd.read_csv("out/results.csv")["run"]) == list(load_results("out")["run"])
