"""Random histories of edits, commands, kills, moves, merges and commands that run at once.

After every command, each row shown is what a fresh folder gives, and no finished run is lost.
"""

import os
import random
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
import pytest

from tests.vr_benchmarks.sample_agents import POLICY, run_small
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
}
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
def fresh_scores(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("fresh")

    @cache
    def scores(label, network, steps, versions):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(mkdtemp(dir=scratch))
            write(".", dict(versions))
            return list(sweep([label], network, steps, MOST_SEEDS)["score"])

    return scores


class History:
    def __init__(self, seed, root, fresh_scores):
        self.random, self.root, self.fresh_scores = random.Random(seed), root, fresh_scores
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
        name = self.random.choice(list(FILES))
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

    def check(self):
        stored = {file.as_posix() for file in Path("out").glob("runs/*/*.npz")}
        assert self.stored <= stored
        self.stored, shown, results = stored, set(), load_results("out")
        assert not results.duplicated([*condition_columns(results), "agent", "seed"]).any()
        for row in results.to_dict("records"):
            network = "scenario" if pd.notna(row.get("scenario")) else "plain"
            network = "path_loss" if row.get("path_loss") == "loss.py:loss" else network
            terms = row["agent"], network, row["steps"]
            versions = tuple((name, self.versions[name]) for name in needs(*terms[:2]))
            assert row["score"] == self.fresh_scores(*terms, versions)[row["seed"]], row
            shown.add((*terms, row["seed"]))
        assert self.owed <= shown


def needs(label, network):
    return NEEDS.get(label, []) + NEEDS.get(network, [])


def raise_killed(*_):
    raise Killed


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_every_row_shown_is_what_a_fresh_folder_gives(seed, tmp_path, monkeypatch, fresh_scores):
    monkeypatch.chdir(tmp_path)
    history = History(seed, tmp_path, fresh_scores)
    commands = [history.command, history.kill, history.together]
    events = [*commands, history.edit, history.edit, history.move, history.merge]
    for event in [*history.random.choices(events, k=EVENTS), history.command]:
        event()
        if event in commands:
            history.check()
    assert list(pd.read_csv("out/results.csv")["run"]) == list(load_results("out")["run"])
