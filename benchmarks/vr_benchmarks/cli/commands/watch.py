"""`vr-bench watch`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vr_benchmarks.cli import options
from vr_envs.errors import InputError


def watch(
    env: Annotated[str, Option(help="An environment.")] = "VRCorrelation-v0",
    agent: Annotated[
        str, Option(help="A name from `vr-bench list`, module:Class or file.py:Class.")
    ] = "greedy",
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Set a setting of the environment."),
    ] = None,
    params: Annotated[
        list[str] | None, Option("--param", metavar="NAME=VALUE", help="Set a hyperparameter.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FILE", help="A saved agent, which then plays frozen.")
    ] = None,
    seed: Annotated[int, Option(help="The deployment of this seed of `vr-bench run`.")] = 0,
    steps: Annotated[
        int, Option(parser=options.count, metavar="SLOTS", help="Slots to play.")
    ] = 200,
    every: Annotated[int, Option(help="Draw one slot in so many, to see slow changes.")] = 1,
    fps: Annotated[float, Option(help="Frames a second.")] = 10.0,
    out: Annotated[
        Path | None, Option(metavar="FILE.gif", help="Write a GIF, and open no window.")
    ] = None,
) -> None:
    """Show an agent playing, live or as a GIF."""
    from vr_benchmarks.reporting.watching import Showing, show

    showing = Showing.checked({"seed": seed, "steps": steps, "every": every, "fps": fps}, "option")
    hyperparameters = _one_each(
        [text.removeprefix(f"{agent}.") for text in params or []], "--param"
    )
    score, scoring = show(
        env, _one_each(settings, "--set"), agent, hyperparameters, checkpoint, showing, out
    )
    print(f"{scoring.wording}, for {agent}: {score:.2f}." + (f" Wrote {out}." if out else ""))


def _one_each(texts: list[str] | None, flag: str) -> dict[str, Any]:
    assignments = options.read_assignments(texts, flag)
    for name, values in assignments.items():
        if len(values) != 1:
            raise InputError(f"{flag} {name}: watch takes one value, not {len(values)}")
    return {name: values[0] for name, values in assignments.items()}
