"""`vr-bench tune`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from vr_benchmarks.cli import options
from vr_envs.errors import InputError


def tune(
    env: Annotated[
        list[str] | None,
        Option(metavar="ID", help="An environment; repeat it for more. [default: both papers']"),
    ] = None,
    agents: options.Agents = None,
    params: Annotated[
        list[str] | None,
        Option("--param", metavar="[LABEL.]NAME=V1,V2", help="Values to search, or one to fix."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="A setting of the environment."),
    ] = None,
    protocol: Annotated[str, Option(help="online or holdout.")] = "online",
    steps: Annotated[
        int | None,
        Option(
            parser=options.count, metavar="SLOTS", help="Of the episode online, or of training."
        ),
    ] = None,
    out: options.Out = Path("tuning"),
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Choose agents' hyperparameters on tuning deployments, with the budget that ours had."""
    from vr_benchmarks.reporting.markup import TextTable
    from vr_benchmarks.storage.outputs import publish
    from vr_benchmarks.sweep import Sweep
    from vr_benchmarks.tuning import halving, spaces
    from vr_envs.registry import config_class

    envs = env or list(spaces.PAPERS)
    for each in envs:
        config_class(each)
    tables = [options.read_agent(text) for text in agents or halving.campaign_for(envs).spaces]
    if not tables:
        raise InputError("name an agent with --agent, and its search space with --param")
    options.apply_params(tables, params)
    keys = {"env": envs, "agents": tables, "protocol": protocol, "steps": steps}
    for name, values in options.read_assignments(settings, "--set").items():
        options.assign(keys, "settings", name, values)
    sweep, out = Sweep.checked(keys, "option"), out.expanduser()
    results = halving.tune(sweep, out=out, workers=workers, scheduler=scheduler)
    rows = [
        [agent, " ".join(f"{name}={value}" for name, value in values.items()), objective.text()]
        for agent, (values, objective) in results.items()
    ]
    note = "Objectives are from the tuning deployments that chose these values, and so flatter."
    TextTable(
        "Best hyperparameters", note, ["agent", "hyperparameters", "objective"], rows, 2
    ).print()
    best = {agent: tuned.hyperparameters for agent, tuned in results.items()}
    text = json.dumps({"format": 1, "agents": best}, indent=2) + "\n"
    (path,) = publish(out, {"best.json": text.encode()}).values()
    print(f"Wrote {path}, with every run in results.csv beside it.")
