import pandas as pd
import pytest
from typer.testing import CliRunner

from vr_benchmarks import load_run
from vr_benchmarks.cli.app import app
from vr_benchmarks.reproduction import sweep_files
from vr_benchmarks.reproduction.reproducing import FIGURES, STUDIES, read_sweeps, reproduce
from vr_envs.errors import InputError


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Every figure and study, from two deployments and very few slots."""
    out = tmp_path_factory.mktemp("reproduction")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweep_files, "QUICK_SEEDS", 2)
        patch.setattr(sweep_files, "QUICK_SHORTENING", 100)
        patch.setattr(sweep_files, "QUICK_PLANNER", {"effort": 0.001})
        return out, reproduce([*FIGURES, *STUDIES], out=out, quick=True)


def test_all_15_figures_are_written_and_scored(tiny):
    out, _ = tiny
    assert len(FIGURES) == 15
    for name in FIGURES:
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (out / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert set(pd.read_csv(out / "scorecard.csv")["figure"]) == set(FIGURES)


def test_every_quick_table_says_that_it_is_rough(tiny):
    out, tables = tiny
    for name in [*STUDIES, "scorecard"]:
        assert "ROUGH" in tables[name].title
        assert "ROUGH" in (out / f"{name}.md").read_text(encoding="utf-8")


def test_the_scorecard_is_computed_from_the_stored_runs(tiny):
    out, _ = tiny
    runs = pd.read_csv(out / "results.csv").query("env == 'UAVCaching-v0' and num_sbs == 9")
    means = runs.drop_duplicates("run").query(
        "path_loss_exponent == 3.67 and frame_rate_hz == 60 and zipf_exponent == 1"
    ).groupby("agent")["final_score"].mean()  # fmt: skip
    ours = pd.read_csv(out / "scorecard.csv").set_index("claim")["ours"]["elsm over q-learning"]
    assert ours == pytest.approx(100 * (means["elsm"] / means["q-learning"] - 1))


def test_every_sweep_file_is_used_and_has_30_test_deployments():
    sweeps = [sweep for name in [*FIGURES, *STUDIES] for sweep in read_sweeps(name)]
    assert len(sweeps) == len(list(sweep_files.SWEEP_FOLDER.iterdir()))
    assert all(sweep.seeds >= 30 and sweep.split == "test" for sweep in sweeps)


@pytest.mark.parametrize("name", FIGURES)
def test_the_controls_stand_beside_each_figure(name):
    (sweep,) = read_sweeps(name)
    assert {"ucb", "planner"} <= {spec.name for spec in sweep.agents}
    assert name.startswith("B") or sweep.settings["num_periods"] > 1


def test_an_unknown_figure_is_refused_before_anything_is_written(tmp_path):
    result = CliRunner().invoke(app, ["reproduce", "--figure", "b4", "--out", tmp_path / "out"])
    assert isinstance(result.exception, InputError)
    assert "unknown figure 'b4'; did you mean 'B4" in str(result.exception)
    assert not (tmp_path / "out").exists()


def test_changed_settings_reach_the_runs_and_are_stated(command, tmp_path):
    changes = "--set cache_bits=1e8 --set num_sbs=4,2 --set slots_per_period=50"
    status, output, _ = command(f"reproduce --figure B4a --quick --workers 1 {changes}")
    assert status == 0
    assert "CHANGED: cache_bits=1e+08, num_sbs=4,2" in output
    out = tmp_path / "reproduction"
    runs = pd.read_csv(out / "results.csv")
    assert {load_run(out, run).summary["config"]["cache_bits"] for run in runs["run"]} == {1e8}
    means = runs.query("agent == 'elsm'").groupby("num_sbs")["final_score"].mean()
    rise = pd.read_csv(out / "scorecard.csv").iloc[0]
    assert rise.ours == pytest.approx(100 * (means[4] / means[2] - 1))
    assert "cache_bits=1e+08" in rise.changed


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("A5", {"cache_bits": [1e8]}, "A5: unknown setting 'cache_bits'"),
        ("B4a", {"num_sbs": [4]}, "give it two or more numbers"),
        ("B4a", {"cache_bits": [1e8, 2e8]}, "give it one value"),
        ("B4b", {"random_cache": [True]}, "sets 'elsm, random cache' apart"),
        ("A12", {"num_periods": [2]}, "3 or more"),
    ],
)
def test_a_change_that_a_figure_cannot_take_is_refused(name, changes, message):
    with pytest.raises(InputError, match=message):
        read_sweeps(name, changes=changes)
