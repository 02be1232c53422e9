import re

import numpy as np
import pytest

from tests.vr_benchmarks.reporting.support import DEPLOYMENTS, frame, runs
from vr_benchmarks.intervals import mean_interval
from vr_benchmarks.reporting.columns import Metric, chosen_metrics
from vr_benchmarks.reporting.latex import Cell, PaperTable
from vr_benchmarks.reporting.paper_tables import paper_tables
from vr_benchmarks.reporting.summary import summarise
from vr_benchmarks.reporting.tables import metric_table, score_table

NOISE = np.array([0.5, -0.5, 0.4, -0.4, 0.1, -0.1])
LEVEL = np.zeros(6)


def bold_cells(latex):
    rows = re.findall(r"^(\w[^&\n]*) & (.*pm.*) \\\\$", latex, re.MULTILINE)
    return {name: ["bfseries" in cell for cell in cells.split("&")] for name, cells in rows}


def test_the_best_is_bold_with_its_ties_in_each_column():
    results = frame(
        runs("a", LEVEL + 1, num_users=40), runs("a", LEVEL + 1, num_users=10),
        runs("tie", NOISE + 0.9, num_users=40), runs("tie", LEVEL + 2, num_users=10),
        # Its interval overlaps the best's, but it loses on every deployment.
        runs("close", LEVEL + 0.9, num_users=40),
        runs("oracle", LEVEL + 9, num_users=40, privileged=True),
        settings=["num_users"],
    )  # fmt: skip
    latex = paper_tables(results, "scores", [Metric.of(results, "score")])
    assert bold_cells(latex) == {
        "a": [False, True],
        "tie": [True, True],
        "close": [False, False],
        "oracle (privileged)": [False, False],
    }
    assert re.search(r"Number of users.*Method & .*\{10\} & .*\{40\}", latex, re.DOTALL)
    assert "\\caption{Gain (coins)}\n\\label{tab:scores}" in latex


@pytest.mark.parametrize(
    ("asked", "bold", "verdict"),
    [("heat:min", "cool", "worse"), ("heat:max", "hot", "better"), ("heat", None, "higher")],
)
def test_a_metric_is_better_only_in_the_direction_that_is_known(asked, bold, verdict):
    results = frame(runs("cool", LEVEL, mean_heat=1.0), runs("hot", LEVEL, mean_heat=2.0))
    metrics = chosen_metrics(results, [asked])
    found = bold_cells(paper_tables(results, "heat", metrics))
    assert found == {name: [name == bold] for name in ("cool", "hot")}
    assert summarise(results, "cool", metrics)["mean_heat_verdict"][1] == verdict


def test_a_metric_is_shown_in_the_multiple_of_its_unit_that_its_label_names():
    results = frame(runs("a", LEVEL, mean_energy_j=0.0123), runs("b", LEVEL, mean_energy_j=0.02))
    (metric,) = chosen_metrics(results, ["energy_j"])
    summary = summarise(results, "a", [metric])
    table = metric_table(summary, metric)
    assert table.title == "Energy, mean per slot (mJ)"
    assert table.rows == [["a", "12.3 ± 0.0", "", ""], ["b", "20.0 ± 0.0", "+7.7 ± 0.0", "worse"]]
    assert r"12.3 $\pm$" in paper_tables(results, "energy", [metric])
    assert summary["mean_energy_j"][0] == pytest.approx(0.0123)


def test_a_lucky_training_makes_no_significant_lead():
    leads = [3.0, 0.2, 0.1]
    trainings = (runs("new", LEVEL + lead, training=index) for index, lead in enumerate(leads))
    results = frame(runs("rule", LEVEL), *trainings)
    summary = summarise(results, "rule")
    row = summary.iloc[1]
    assert (row.seeds, row.trainings, row.score_verdict) == (6, 3, "not significant")
    assert (row.score_difference, row.score_difference_ci) == pytest.approx(
        mean_interval(leads)[:2]
    )
    assert row.score_ci == pytest.approx(mean_interval(np.add.outer(DEPLOYMENTS, leads))[1])

    score = Metric.of(results, "score")
    assert "3 trainings cover the luck of training" in score_table(summary, score).note
    assert bold_cells(paper_tables(results, "scores", [score])) == {"rule": [True], "new": [True]}


def test_signs_are_minus_signs_and_hyphens_stay_hyphens():
    rows = {"a2c-1, κ = -2": [Cell("-0.50 ± 0.10")]}
    latex = PaperTable("t", "", "", "Noise (dBm)", ["-95"], rows).latex()
    assert r"a2c-1, $\kappa$ = $-$2 & $-$0.50 $\pm$ 0.10" in latex
    assert "{$-$95}" in latex


@pytest.mark.parametrize(
    ("columns", "kind", "blocks"), [(4, "table", 1), (8, "table*", 1), (25, "table*", 3)]
)
def test_a_table_widens_and_then_folds_to_fit_the_page(columns, kind, blocks):
    rows = {"q-learning": [Cell("7.31 ± 0.25")] * columns}
    latex = PaperTable("t", "", "", "", list(map(str, range(columns))), rows).latex()
    assert latex.startswith(f"\\begin{{{kind}}}")
    assert (latex.count(r"\toprule"), latex.count("7.31")) == (blocks, columns)


def test_agents_that_met_other_networks_are_neither_paired_nor_tied():
    results = frame(runs("a", LEVEL + 0.1), runs("b", NOISE, deployment=-1))
    row = summarise(results, "a").iloc[1]
    assert (row.pairs, row.score_verdict) == (0, "no network in common")
    latex = paper_tables(results, "scores", [Metric.of(results, "score")])
    assert bold_cells(latex) == {"a": [True], "b": [False]}
