"""`vr-bench reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vr_benchmarks.cli.options import Out, Scheduler, Workers, read_assignments


def reproduce(
    figures: Annotated[
        list[str] | None,
        Option(
            "--figure",
            metavar="NAME",
            help="A5 to A13, B4a, B4b, B5 to B8, or a study: ablation-A, ablation-B, "
            "sensitivity-A, sensitivity-B. Repeat it for more. [default: all]",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="Change a setting in every run, or give the swept one other values: NAME=V1,V2.",
        ),
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="A rough look: few, short runs, and no study unless named.")
    ] = False,
    out: Out = Path("reproduction"),
    workers: Workers = 2,
    scheduler: Scheduler = None,
) -> None:
    """Run the papers' figures again, and score their claims."""
    from vr_benchmarks.reproduction import reproducing

    changes = read_assignments(settings, "--set")
    tables = reproducing.reproduce(
        figures or (), out=out, quick=quick, changes=changes, workers=workers, scheduler=scheduler
    )
    for table in tables.values():
        table.print()
    print(f"Wrote the figures and tables in {out}, with every run in results.csv.")
