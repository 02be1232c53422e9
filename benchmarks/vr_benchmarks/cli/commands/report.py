"""`vr-bench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out of `vr-bench run`.")],
    baseline: Annotated[
        str | None, Option(metavar="LABEL", help="The agent to compare with. [default: the first]")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option(
            "--metric",
            metavar="COLUMN[:min|:max]",
            help="Also report this column of results.csv, and plot it against the score. "
            "Repeat it to plot the first against each of the others.",
        ),
    ] = None,
) -> None:
    """Write a results folder's HTML report, figures and tables."""
    from vr_benchmarks.reporting.writing import write_report

    written = write_report(folder, baseline, metrics or ())
    for table in written.headlines:
        table.print()
    print(f"Wrote {written.page}, with figures/, tables/ and summary.csv beside it.")
