"""What a results folder keeps and shows, through damage, merges and other commands."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.vr_benchmarks.sample_agents import (
    POLICY,
    SMALL,
    Counting,
    Fixed,
    run_small,
    stored_files,
)
from vr_benchmarks import load_results, load_run
from vr_benchmarks.runner.ledger import Ledger
from vr_benchmarks.storage import results as results_module
from vr_benchmarks.storage import run_files
from vr_benchmarks.storage.outputs import publish
from vr_envs.errors import InputError


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def counts(folder, *columns):
    return pd.read_csv(Path(folder, "results.csv")).value_counts(list(columns)).to_dict()


def before_first_call(monkeypatch, owner, name, action):
    """Has another command come between two steps of this one."""
    original = getattr(owner, name)

    def interrupted(*arguments, **keywords):
        monkeypatch.setattr(owner, name, original)
        action()
        return original(*arguments, **keywords)

    monkeypatch.setattr(owner, name, interrupted)


def test_more_seeds_agents_and_points_add_to_a_folder_and_nothing_runs_twice():
    run_small("out", Fixed)
    before = stored_files("out")
    run_small("out", Fixed, seeds=3)
    run_small("out", Counting)
    latest = run_small("out", Fixed, settings={"num_users": 8}, grid={"num_sbs": [2, 3]})
    assert len(latest) == 4
    assert before.items() <= stored_files("out").items()
    expected = {("Fixed", 2): 3, ("Counting", 2): 2, ("Fixed", 3): 2}
    assert counts("out", "agent", "num_sbs") == expected


def test_an_edited_agents_old_runs_are_kept_but_not_shown():
    Path("mine.py").write_text(POLICY.format("", 0))
    run_small("out", "mine.py:policy", seeds=3)
    Path("mine.py").write_text(POLICY.format("", 7))
    second = run_small("out", "mine.py:policy", seeds=2)
    assert list(load_results("out")["score"]) == list(second["score"])
    assert len(stored_files("out")) == 5

    Path("mine.py").write_text(POLICY.format("", 1))
    run_small("out", "greedy")
    assert set(load_results("out")["agent"]) == {"greedy"}
    assert load_results("out").attrs["hidden"] == ["mine.py:policy"]


def test_a_label_means_one_agent_at_every_point():
    run_small("out", {"agent": "greedy", "label": "a"}, settings={"num_sbs": 2})
    run_small("out", {"agent": "random", "label": "a"}, settings={"num_sbs": 3})
    assert counts("out", "num_sbs") == {(3,): 2}


def test_a_quick_run_does_not_hide_a_long_sweep_that_is_still_going(monkeypatch):
    before_first_call(monkeypatch, Ledger, "keep", lambda: run_small("out", "greedy", steps=10))
    run_small("out", "greedy", "random", steps=30)
    expected = {("greedy", 10): 2, ("greedy", 30): 2, ("random", 30): 2}
    assert counts("out", "agent", "steps") == expected


def test_a_sweep_whose_agent_was_edited_and_run_meanwhile_says_so(monkeypatch, capsys):
    def edit_and_run():
        Path("mine.py").write_text(POLICY.format("", 1))
        newer.append(run_small("out", "mine.py:policy", seeds=1))

    newer = []
    Path("mine.py").write_text(POLICY.format("", 0))
    before_first_call(monkeypatch, Ledger, "keep", edit_and_run)
    assert len(run_small("out", "mine.py:policy", seeds=1)) == 1
    assert "mine.py:policy changed meanwhile" in capsys.readouterr().err
    assert list(load_results("out")["run"]) == list(newer[0]["run"])


def test_a_command_that_ends_while_another_writes_the_csv_is_in_it(monkeypatch):
    before_first_call(monkeypatch, results_module, "publish", lambda: run_small("out", "random"))
    run_small("out", "greedy")
    assert counts("out", "agent") == {("greedy",): 2, ("random",): 2}


def test_a_folder_copied_over_another_shows_both_sides():
    run_small("here", "greedy", "random")
    run_small("there", {"agent": "greedy", "label": "twin"}, "max-sinr", seeds=3)
    shutil.copytree("there", "here", dirs_exist_ok=True)
    expected = {"greedy": 3, "random": 2, "twin": 3, "max-sinr": 3}
    assert load_results("here")["agent"].value_counts().to_dict() == expected


def test_merged_runs_that_read_different_weights_are_not_pooled(monkeypatch):
    for machine, seeds in (("0", 3), ("1", 2)):
        Path(machine).mkdir()
        with monkeypatch.context() as there:
            there.chdir(machine)
            Path("mine.py").write_text(POLICY.format("", "int(open('w.txt').read())"))
            Path("w.txt").write_text(machine)
            latest = run_small("out", "mine.py:policy", seeds=seeds)
    shutil.copytree("1/out", "0/out", dirs_exist_ok=True)
    assert len(stored_files("0/out")) == 5
    assert list(load_results("0/out")["run"]) == list(latest["run"])


def test_no_flipped_byte_in_a_run_passes_for_another_run():
    name = run_small("out", "greedy", seeds=1)["run"][0]
    (file,) = stored_files("out")
    whole, expected = file.read_bytes(), load_run("out", name)
    places = {*range(0, len(whole), 7), *range(len(whole) - 600, len(whole))}
    refused = 0
    for place in places:
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x40]) + whole[place + 1 :])
        try:
            np.testing.assert_equal(tuple(load_run("out", name)), tuple(expected))
        except run_files.Damaged as error:
            refused += str(file) in str(error)
    assert refused > len(places) / 2


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data.replace(b"P", b"Q")])
def test_a_damaged_run_is_named_left_out_and_made_again(damage):
    first = run_small("out", "greedy")
    file = min(stored_files("out"))
    file.write_bytes(damage(file.read_bytes()))
    with pytest.warns(UserWarning, match=r"0\.npz is damaged"):
        assert list(load_results("out")["seed"]) == [1]
    with pytest.warns(UserWarning, match="damaged"):
        assert run_small("out", "greedy")["score"].equals(first["score"])


def test_runs_alone_are_enough_to_show_and_to_go_on():
    first = run_small("out", {"agent": "greedy", "label": "a"}, bound=True)
    shutil.rmtree("out/commands")
    assert load_results("out").equals(first)
    with pytest.warns(UserWarning, match="moved the earlier results.csv"):
        run_small("out", "random")
    assert counts("out", "agent") == {("a",): 2, ("random",): 2}


def test_a_cut_checkpoint_is_trained_again():
    keys = {"protocol": "holdout", "train_once": True, "settings": SMALL | {"slots_per_period": 9}}
    checkpoint = Path(run_small("out", Counting, **keys)["checkpoint"][0])
    checkpoint.write_text(checkpoint.read_text()[:1])
    again = run_small("out", Counting, seeds=3, **keys)
    assert checkpoint.read_text() == "40"
    assert again["score"].equals(run_small("fresh", Counting, seeds=3, **keys)["score"])


def test_somebody_elses_results_and_newer_formats_are_left_alone(monkeypatch):
    Path("results.csv").write_text("mine")
    with pytest.raises(InputError, match=r"another results\.csv"):
        run_small(".", "greedy")
    assert [file.name for file in Path().iterdir()] == ["results.csv"]
    with monkeypatch.context() as later:
        later.setattr("vr_benchmarks.storage.store.FORMAT_VERSION", 99)
        with pytest.raises(InputError, match="format 99"):
            run_small("out", "greedy")
    assert json.loads(next(Path("out/commands").glob("*.json")).read_text())["format"] == 99
    with pytest.raises(InputError, match="format 99"):
        load_results("out")


def test_our_own_files_are_replaced_and_a_users_never():
    publish("out", {"summary.csv": b"1", "tables/a.tex": b"2", "tables/b.tex": b"3"})
    Path("out/tables/b.tex").write_text("edited")
    shutil.copy("out/tables/a.tex", "out/tables/submitted.tex")
    Path("out/report.html").write_text("mine")
    files = {"summary.csv": b"4", "report.html": b"5"}
    with pytest.warns(UserWarning, match="ours is report-2.html"):
        paths = publish("out", files, replacing=["tables"])
    assert {name: path.read_bytes() for name, path in paths.items()} == files
    assert paths["summary.csv"] == Path("out/summary.csv")
    assert Path("out/report.html").read_text() == "mine"
    assert sorted(file.read_text() for file in Path("out/tables").iterdir()) == ["2", "edited"]
