"""`vr-bench tune`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from vr_benchmarks.cli.options import Out, Workers


def tune(
    agents: Annotated[
        list[str] | None,
        Option("--agent", metavar="NAME", help="A learner to tune. [default: all six]"),
    ] = None,
    out: Out = Path("tuning"),
    workers: Workers = 1,
) -> None:
    """Find the defaults of the papers' learners, with an equal budget on tuning deployments."""
    from vr_benchmarks import tuning
    from vr_benchmarks.reporting.markup import TextTable
    from vr_benchmarks.storage.outputs import publish

    results = tuning.tune(agents or list(tuning.SEARCH_SPACES), out=out, workers=workers)
    rows = [
        [agent, " ".join(f"{name}={value}" for name, value in values.items()), objective.text()]
        for agent, (values, objective) in results.items()
    ]
    note = "The mean of score and final score, on the tuning deployments that chose these values."
    TextTable(
        "Best hyperparameters", note, ["agent", "hyperparameters", "objective"], rows, 2
    ).print()
    best = {agent: tuned.hyperparameters for agent, tuned in results.items()}
    text = json.dumps({"format": 1, "agents": best}, indent=2) + "\n"
    (path,) = publish(out, {"best.json": text.encode()}).values()
    print(f"Wrote {path}, with every run in results.csv beside it.")
