"""What release 0.1.0 stored opens whole, and takes new runs beside its own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import vr_benchmarks
from vr_benchmarks import Sweep, load_results, load_run
from vr_benchmarks.reporting.conditions import condition_columns

RELEASED = Path(__file__).parents[2] / "released/0.1.0"

pytestmark = pytest.mark.filterwarnings("ignore:moved the earlier")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(RELEASED / "results", Path("results"))


@pytest.fixture(scope="module")
def released():
    return pd.read_csv(RELEASED / "results/results.csv")


def test_every_row_column_and_array_opens(folder, released):
    results = load_results(folder)
    # Two columns were wrong then: a rule's training, and the length of an online episode.
    expected = released.assign(
        steps=released["steps"].mask(released["agent"] == "random", 0),
        slots_per_period=released["slots_per_period"].mask(released["protocol"] == "online", 40),
        checkpoint=released["checkpoint"].map(lambda path: str(Path(path)), na_action="ignore"),
    )
    pd.testing.assert_frame_equal(results[released.columns], expected, check_dtype=False)
    for name in results["run"]:
        summary, arrays = load_run(folder, name)
        with np.load(folder / f"runs/{name}.npz") as stored:
            assert json.loads(stored["summary"].tobytes()).items() <= summary.items()
            for array in set(stored) - {"summary"}:
                np.testing.assert_array_equal(arrays[array], stored[array])
    assert {each["name"] for each in results.attrs["scoring"].values()} == {"on_time"}
    assert "own_settings" not in results


def test_it_reports_with_its_agents_paired(folder, released):
    summary = vr_benchmarks.report(folder, baseline="greedy")
    scores = released.query("protocol == 'online'").groupby(["num_sbs", "agent"])["score"].mean()
    differences = summary.query("agent == 'bandit'")["score_difference"]
    assert list(differences) == pytest.approx(
        [scores[n, "bandit"] - scores[n, "greedy"] for n in (2, 3)]
    )
    assert (folder / "report.html").is_file()


def test_its_sweep_file_runs_beside_the_old_runs_and_is_never_pooled_with_them(folder, released):
    before = {file: file.read_bytes() for file in folder.glob("runs/*/*")}
    new = vr_benchmarks.run(Sweep.read(RELEASED / "sweep.toml"), out=folder, progress=False)
    results = load_results(folder)
    assert list(results["run"]) == [*released["run"], *new["run"]]
    assert not results.duplicated([*condition_columns(results), "agent", "seed"]).any()
    old = released.query("protocol == 'online'")
    for column in ("score", "bound"):
        assert list(new[column]) == pytest.approx(list(old[column]), abs=0.06)
    assert all(file.read_bytes() == content for file, content in before.items())
    (kept,) = folder.glob("kept/*results.csv")
    assert kept.read_bytes() == (RELEASED / "results/results.csv").read_bytes()


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text('{"format": 1, "en')])
def test_without_its_index_every_run_still_shows(folder, released, damage):
    damage(folder / "index.json")
    with pytest.warns(UserWarning, match="index.json is lost or damaged"):
        assert sorted(load_results(folder)["run"]) == sorted(released["run"])
