import runpy
from pathlib import Path

import numpy as np
import pytest

import vr_benchmarks

ROOT = Path(__file__).parents[2]
STUDY = runpy.run_path(str(ROOT / "examples" / "factored_study.py"))


@pytest.mark.parametrize(("level", "expected"), [(-2, "10"), (-0.5, "25"), (0.1, "never")])
def test_a_level_is_reached_when_a_full_window_averages_it(level, expected):
    gaps = np.repeat([[-2.0, 0.0], [0.0, 0.0]], 20, axis=1)
    assert STUDY["slots_to"](level, gaps) == expected


def test_the_study_gives_a_row_a_size(tmp_path):
    sweep_file = ROOT / "benchmarks" / "planning" / "factored.toml"
    table = STUDY["main"](sweep_file, tmp_path, env="UAVCaching-v0", seeds=2, steps=200)
    assert table["SBSs, users"].tolist() == ["default", "3, 12", "10, 50"]
    finals = vr_benchmarks.load_results(tmp_path / "size-2").groupby("agent").final_score.mean()
    share = float(table["% at the end"][2].split()[0])
    assert share == pytest.approx(100 * finals["factored"] / finals["planner"], abs=0.051)
