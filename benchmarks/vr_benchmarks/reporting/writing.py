"""Writes a results folder's report: one HTML page, and its figures and tables as files."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from vr_benchmarks.reporting import tables
from vr_benchmarks.reporting.columns import SCORES, Metric, chosen_metrics, user_measures
from vr_benchmarks.reporting.conditions import common_ground
from vr_benchmarks.reporting.figures import Chart, Charts
from vr_benchmarks.reporting.markup import TextTable
from vr_benchmarks.reporting.paper_tables import paper_tables
from vr_benchmarks.reporting.plotting import images
from vr_benchmarks.reporting.summary import summarise
from vr_benchmarks.reporting.wording import file_name
from vr_benchmarks.storage.outputs import csv_bytes, publish
from vr_benchmarks.storage.results import load_results, load_run
from vr_envs.errors import InputError


class Written(NamedTuple):
    summary: pd.DataFrame
    headlines: list[TextTable]  # the tables worth printing
    page: Path


def report(
    folder: str | Path, baseline: str | None = None, metrics: str | Sequence[str] = ()
) -> pd.DataFrame:
    """Write `report.html`, `summary.csv`, `figures/` and `tables/`, and return the summary.

    Differences are taken against the agent labelled `baseline`: by default, the first. `metrics`
    are further columns to report, each perhaps ending in `:min` or `:max`, as it is better.
    """
    asked = [metrics] if isinstance(metrics, str) else metrics
    return write_report(Path(folder), baseline, asked).summary


def write_report(folder: Path, baseline: str | None, asked: Sequence[str]) -> Written:
    results = load_results(folder)
    if results.empty:
        raise InputError(f"{folder} holds no finished runs")
    baseline = results["agent"].iloc[0] if baseline is None else baseline
    metrics, measures = chosen_metrics(results, asked), user_measures(results)
    score, final_score = (Metric.of(results, name) for name in SCORES)
    summary = summarise(results, baseline, metrics)
    others = {f"metric-{each.column}": each for each in metrics if each.column != "score"}

    scores, differences = tables.score_table(summary, score), tables.difference_table(summary)
    of_metrics = {name: tables.metric_table(summary, metric) for name, metric in others.items()}
    named = {"scores": scores, "differences": differences, **of_metrics}
    named["fairness"] = tables.user_table(summary, measures)
    shown = {name: table for name, table in named.items() if table is not None}
    texts = {f"{file_name(name)}.md": table.markdown() for name, table in shown.items()}

    means = {"scores": [score], "final_scores": [final_score], "fairness": measures}
    for name, group in (means | {name: [metric] for name, metric in others.items()}).items():
        texts[f"{file_name(name)}.tex"] = paper_tables(results, name, group)
    texts["differences.tex"] = paper_tables(results, "differences", [score], baseline)

    files = {f"tables/{name}": text.encode() for name, text in texts.items() if text}
    charts = Charts(results, folder).all(metrics)
    for name, panel in (each for chart in charts for each in chart.panels.items()):
        files |= {f"figures/{name}.{kind}": image for kind, image in images([panel]).items()}
    files["summary.csv"] = csv_bytes(summary)
    files["report.html"] = _page(folder, results, list(shown.values()), charts, files).encode()
    page = publish(folder, files, replacing=("figures", "tables"))["report.html"]
    scores = scores._replace(title=common_ground(results))
    return Written(summary, [scores, *filter(None, [differences]), *of_metrics.values()], page)


def _page(
    folder: Path,
    results: pd.DataFrame,
    shown: list[TextTable],
    charts: list[Chart],
    files: dict[str, bytes],
) -> str:
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        name=folder.resolve().name,
        common_ground=common_ground(results),
        runs=len(results),
        tables=shown,
        charts=charts,
        png=lambda name: base64.b64encode(files[f"figures/{name}.png"]).decode(),
        failed=results.attrs["failed"],
        hidden=results.attrs["hidden"],
        any_privileged=results["privileged"].any(),
        versions=load_run(folder, results["run"].iloc[-1]).summary["versions"],
    )
