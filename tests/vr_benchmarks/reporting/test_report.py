import re

import numpy as np
import pandas as pd
import pytest

from tests import toy_problem
from tests.vr_benchmarks.sample_agents import Counting, Fixed, Raises, run_small
from vr_benchmarks import RunsFailed, load_results, load_run, report
from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.reporting.figures import Charts
from vr_envs.errors import InputError

MARKUP, FORMULA = "<b>=1&_%", r"=1+$\oops$|"


def drain(batch):
    return {"drain_j": 1e-3 * batch.on_time.sum(axis=-1)}


def drawn(folder, results=None):
    charts = Charts(load_results(folder) if results is None else results, folder).all()
    return {name: panel for chart in charts for name, panel in chart.panels.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    agents = [
        {"agent": Fixed, "label": MARKUP},
        {"agent": Fixed, "label": FORMULA},
        {"agent": Fixed, "label": "_weak", "grid": {"place": [6, 7]}},
        Raises,
    ]
    with pytest.raises(RunsFailed):
        run_small(
            folder, *agents, settings={"extra_metrics": drain}, grid={"num_sbs": [3, 5]}, seeds=6
        )
    report(folder, baseline=MARKUP, metrics="drain_j:min")
    return folder


def test_the_summary_pairs_each_agent_with_the_baseline_within_a_condition(folder):
    summary = pd.read_csv(folder / "summary.csv").set_index(["num_sbs", "agent"])
    runs, row = load_results(folder).query("num_sbs == 5"), summary.loc[5, "_weak (place=7)"]
    for column, verdict in (("score", "worse"), ("mean_drain_j", "better")):
        values = runs.pivot(index="seed", columns="agent", values=column)
        expected = mean_interval(values["_weak (place=7)"] - values[MARKUP])
        found = row[f"{column}_difference"], row[f"{column}_difference_ci"]
        assert found == pytest.approx(expected[:2])
        assert row[f"{column}_verdict"] == verdict
    assert row.num_users == 25
    assert summary.loc[5, f"'{FORMULA}"].score_verdict == "not significant"


def test_labels_stay_text_everywhere(folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;=1&amp;_%" in page
    assert "<b>" not in page
    latex = (folder / "tables/differences.tex").read_text(encoding="utf-8")
    assert r"\textless{}b\textgreater{}=1\&\_\%" in latex
    assert r"=1+\$\textbackslash{}oops\$\textbar{}" in latex
    assert r"| &lt;b&gt;=1&amp;\_% |" in (folder / "tables/scores.md").read_text(encoding="utf-8")
    assert {MARKUP, f"'{FORMULA}"} < set(pd.read_csv(folder / "results.csv")["agent"])


def test_the_page_holds_every_figure_and_owns_up_to_failed_runs(folder):
    a_condition = ["learning_curves", "user_success", "delay", "score_against_mean_drain_j"]
    a_condition += ["score_against_param-place", "mean_drain_j_against_param-place"]
    names = {f"{name}-num_sbs-{count}" for name in a_condition for count in (3, 5)}
    names |= {"score_against_num_sbs", "mean_drain_j_against_num_sbs"}
    for suffix in ("png", "pdf"):
        assert {file.stem for file in folder.glob(f"figures/*.{suffix}")} == names
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == len(names)
    assert "Some runs of Raises failed" in page


def test_figures_are_a_column_wide_and_have_no_type_3_fonts(folder):
    for file in folder.glob("figures/*.pdf"):
        pdf = file.read_bytes()
        assert re.search(rb"/MediaBox \[ 0 0 250\.56 ", pdf)
        assert b"/CIDFontType2" in pdf
        assert b"/Type3" not in pdf


def test_figures_show_the_runs_own_means(folder):
    results, panels = load_results(folder), drawn(folder)
    means = results.groupby(["agent", "num_sbs"], sort=False)["score"].mean()
    for line in panels["score_against_num_sbs"].lines:
        assert line.y == pytest.approx(means[line.look.name].sort_index().tolist())
    for line in panels["learning_curves-num_sbs-3"].lines:
        assert line.y.mean() == pytest.approx(means[line.look.name, 3])

    runs = results.query("num_sbs == 5 and agent == @MARKUP")["run"]
    users = np.concatenate([load_run(folder, run).arrays["user_success"] for run in runs])
    line = panels["user_success-num_sbs-5"].lines[0]
    assert line.y == pytest.approx([np.mean(users <= level) for level in line.x])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"baseline": "weak (place=6)"}, r"did you mean '_weak \(place=6\)'"),
        ({"metrics": ["drain"]}, "column of results.csv 'drain'; did you mean 'mean_drain_j'"),
        ({"metrics": ["num_sbs"]}, "holds no measurement"),
        ({"metrics": ["drain_j", "mean_drain_j:max"]}, "given twice"),
    ],
)
def test_a_wrong_name_is_refused(folder, keys, message):
    with pytest.raises(InputError, match=message):
        report(folder, **keys)


def test_only_trained_agents_have_a_learning_curve_under_holdout(tmp_path):
    settings = {"num_sbs": 2, "num_users": 8, "slots_per_period": 10}
    results = run_small(tmp_path, "greedy", Counting, protocol="holdout", settings=settings)
    (line,) = drawn(tmp_path)["learning_curves"].lines
    assert line.look.name == "Counting"
    assert "learning_curves" not in drawn(tmp_path, results.query("agent == 'greedy'"))


def test_another_problem_is_reported_in_its_own_words_and_without_delays(tmp_path):
    with toy_problem.registered() as env:
        results = run_small(tmp_path, Fixed, "random", env=env, settings={}, seeds=5)
    (idle, _) = report(tmp_path).itertuples()
    scores = results.query("agent == 'Fixed'")["score"]
    assert idle.score == pytest.approx(scores.mean())
    assert idle.score < 0 < idle.longest_backlog

    panels = drawn(tmp_path)
    assert set(panels) == {"score_by_agent", "learning_curves", "user_success"}
    assert panels["learning_curves"].y_label == "Profit a user and second (coins)"
    assert panels["user_success"].lines[0].x[0] < 0
    assert re.search(r"Fixed & \$-\$\d", (tmp_path / "tables/scores.tex").read_text())
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Longest backlog" in page
    assert not re.search(r"\bon time|frames|Jain", re.sub(r'"data:.*?"', "", page))


def test_a_users_own_files_stay_and_outdated_figures_go(tmp_path):
    run_small(tmp_path, "greedy")
    report(tmp_path, metrics=["served"])
    own = ["summary.csv", "report.html", "tables/scores.tex", "figures/mine.pdf"]
    for name in own:
        (tmp_path / name).write_text("mine")
    with pytest.warns(UserWarning, match="is yours"):
        summary = report(tmp_path)
    assert {(tmp_path / name).read_text() for name in own} == {"mine"}
    assert pd.read_csv(tmp_path / "summary-2.csv")["score"][0] == summary["score"][0]
    assert not list(tmp_path.glob("*/*served*"))


def test_figures_of_a_method_with_several_trainings_cover_both_kinds_of_luck(folder):
    runs = load_results(folder).query("num_sbs == 5 and agent != @FORMULA")
    scores = runs.pivot(index="seed", columns="agent", values="score")
    method = runs.assign(agent="new", training=runs["agent"].factorize()[0]).drop(columns="family")
    panels = drawn(folder, method)
    (line,) = panels["score_by_agent"].lines
    assert (*line.x, *line.x_error) == pytest.approx(mean_interval(scores)[:2])
    (curve,) = panels["learning_curves"].lines
    assert curve.y.mean() == pytest.approx(scores.mean(axis=None))


def test_streaming_and_frames_share_a_folder_but_no_label(tmp_path):
    envs = ["VRStreaming-v0", "VRCorrelation-v0"]
    results = run_small(tmp_path, "random", env=envs, steps=30)
    summary = report(tmp_path).set_index("env")
    assert summary["score"].to_dict() == pytest.approx(
        results.groupby("env")["score"].mean().to_dict()
    )
    assert summary["never_stalled_share"].notna().tolist() == [True, False]
    labels = {name: panel.y_label for name, panel in drawn(tmp_path).items()}
    assert "QoE" in labels["learning_curves-VRStreaming-v0"]
    assert "on time" in labels["learning_curves-VRCorrelation-v0"]
    assert [name for name in labels if "delay" in name] == ["delay-VRCorrelation-v0"]
