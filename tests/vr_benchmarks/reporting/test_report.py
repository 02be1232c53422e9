import pandas as pd
import pytest

from tests.vr_benchmarks.sample_agents import Fixed, Raises, run_small
from vr_benchmarks import RunsFailed, load_results, report
from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.reporting.colours import agent_colours
from vr_benchmarks.reporting.figures import Charts
from vr_envs.errors import InputError

MARKUP, FORMULA = "<b>=1&_%", r"=1+$\oops$|"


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
        run_small(folder, *agents, settings={}, grid={"num_sbs": [3, 5]}, seeds=6)
    report(folder, baseline=MARKUP)
    return folder


def test_the_summary_pairs_each_agent_with_the_baseline_within_a_condition(folder):
    summary = pd.read_csv(folder / "summary.csv").set_index(["num_sbs", "agent"])
    scores = (
        load_results(folder)
        .query("num_sbs == 5")
        .pivot(index="seed", columns="agent", values="score")
    )
    expected = mean_interval(scores["_weak (place=7)"] - scores[MARKUP])
    row = summary.loc[5, "_weak (place=7)"]
    assert (row.score_difference, row.score_difference_ci) == pytest.approx(expected[:2])
    assert row.score_verdict == "worse"
    assert summary.loc[5, f"'{FORMULA}"].score_verdict == "not significant"


def test_labels_stay_text_everywhere(folder):
    page = (folder / "report.html").read_text()
    assert "&lt;b&gt;=1&amp;_%" in page
    assert "<b>" not in page
    latex = (folder / "tables/differences.tex").read_text()
    assert r"\textless{}b\textgreater{}=1\&\_\%" in latex
    assert r"=1+\$\textbackslash{}oops\$\textbar{}" in latex
    assert r"| &lt;b&gt;=1&amp;\_% |" in (folder / "tables/scores.md").read_text()
    assert {MARKUP, f"'{FORMULA}"} < set(pd.read_csv(folder / "results.csv")["agent"])


def test_the_page_holds_every_figure_and_owns_up_to_failed_runs(folder):
    names = {"learning_curves", "score_against_num_sbs", "score_against_param.place"}
    names |= {"user_success", "delay"}
    for suffix in ("png", "pdf"):
        assert {file.stem for file in folder.glob(f"figures/*.{suffix}")} == names
    page = (folder / "report.html").read_text()
    assert page.count('src="data:image/png') == page.count("src=") == len(names)
    assert "Some runs of Raises failed" in page


def test_a_curve_averages_to_its_agents_score(folder):
    results = load_results(folder).query("num_sbs == 3")
    figure = Charts(results, folder).learning_curves().figure
    means = [line.get_ydata().mean() for line in figure.axes[0].lines]
    assert means == pytest.approx(list(results.groupby("agent", sort=False)["score"].mean()))
    assert "_weak (place=6)" in [text.get_text() for text in figure.legends[0].get_texts()]


def test_an_unknown_baseline_is_refused(folder):
    with pytest.raises(InputError, match=r"did you mean '_weak \(place=6\)'"):
        report(folder, baseline="weak (place=6)")


def test_agents_keep_their_colours_and_do_not_share_them():
    many = agent_colours(["ucb", "esn", *"abcdefghijkl"])
    assert len(set(many.values())) == len(many)
    assert agent_colours(["ucb"])["ucb"] == many["ucb"]
