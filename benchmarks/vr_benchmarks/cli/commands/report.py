"""`vr-bench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out of `vr-bench run`.")],
    baseline: Annotated[
        str | None, Option(metavar="LABEL", help="The agent to compare with. [default: the first]")
    ] = None,
) -> None:
    """Write a results folder's HTML report, figures and tables."""
    from vr_benchmarks.reporting import tables, writing

    summary = writing.report(folder, baseline)
    (tables.difference_table(summary) or tables.score_table(summary)).print()
    print(f"Wrote {folder / 'report.html'}, with figures/, tables/ and summary.csv beside it.")
