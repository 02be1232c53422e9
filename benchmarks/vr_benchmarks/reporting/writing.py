"""Writes a results folder's report: one HTML page, and its figures and tables as files."""

import base64
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from vr_benchmarks.reporting.conditions import common_ground
from vr_benchmarks.reporting.figures import Charts
from vr_benchmarks.reporting.plotting import image
from vr_benchmarks.reporting.summary import summarise
from vr_benchmarks.reporting.tables import difference_table, score_table, service_table
from vr_benchmarks.storage.outputs import csv_bytes, publish
from vr_benchmarks.storage.results import load_results, load_run
from vr_envs.errors import InputError


def report(folder: str | Path, baseline: str | None = None) -> pd.DataFrame:
    """Write `report.html`, `summary.csv`, `figures/` and `tables/`, and return the summary.

    Differences are taken against the agent labelled `baseline`: by default, the first.
    """
    folder, results = Path(folder), load_results(folder)
    if results.empty:
        raise InputError(f"{folder} holds no finished runs")
    summary = summarise(results, results["agent"].iloc[0] if baseline is None else baseline)

    tables = {
        "scores": score_table(summary),
        "differences": difference_table(summary),
        "fairness": service_table(summary),
    }
    files = {"summary.csv": csv_bytes(summary)}
    for name, table in tables.items():
        if table is not None:
            files[f"tables/{name}.md"] = table.markdown().encode()
            files[f"tables/{name}.tex"] = table.latex().encode()
    charts = []
    for chart in Charts(results, folder).all():
        for file_format in ("png", "pdf"):
            files[f"figures/{chart.name}.{file_format}"] = image(chart.figure, file_format)
        charts.append((chart, base64.b64encode(files[f"figures/{chart.name}.png"]).decode()))

    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html").render(
        name=folder.resolve().name,
        common_ground=common_ground(results),
        runs=len(results),
        tables=[table for table in tables.values() if table is not None],
        charts=charts,
        failed=results.attrs["failed"],
        any_privileged=results["privileged"].any(),
        versions=load_run(folder, results["run"].iloc[-1]).summary["versions"],
    )
    publish(folder, files | {"report.html": page.encode()}, replacing=("figures", "tables"))
    return summary
