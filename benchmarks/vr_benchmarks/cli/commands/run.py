"""`vr-bench run`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from vr_benchmarks.cli import options
from vr_benchmarks.runner.failures import RunsFailed
from vr_envs.errors import InputError

if TYPE_CHECKING:
    from vr_benchmarks.sweep import Sweep


def run(
    file: Annotated[
        Path | None,
        Argument(metavar="SWEEP.toml", help="A sweep file; flags replace its values."),
    ] = None,
    env: Annotated[
        list[str] | None,
        Option(
            metavar="ID", help="An environment; repeat it for more. [default: VRCorrelation-v0]"
        ),
    ] = None,
    agents: options.Agents = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=V1,V2", help="Set or sweep a setting of the environment."),
    ] = None,
    params: options.Params = None,
    checkpoints: Annotated[
        list[str] | None,
        Option(
            "--checkpoint",
            metavar="[LABEL=]FILE",
            help="Start an agent from a saved one. Repeat it for each of a method's trainings.",
        ),
    ] = None,
    protocol: Annotated[str | None, Option(help="online or holdout. [default: online]")] = None,
    seeds: Annotated[int | None, Option(help="Deployments at each point. [default: 10]")] = None,
    steps: Annotated[
        int | None,
        Option(
            parser=options.count,
            metavar="SLOTS",
            help="Slots of the episode online, or of training. [default: 5000]",
        ),
    ] = None,
    split: Annotated[
        str | None, Option(help="The seed range to score: test, tune or train. [default: test]")
    ] = None,
    train_seeds: Annotated[
        int | None,
        Option(metavar="N", help="Under holdout, train N policies, and score each on every seed."),
    ] = None,
    train_once: Annotated[
        bool, Option("--train-once", help="The same as --train-seeds 1.")
    ] = False,
    train_at: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="A setting that differs while those policies train."),
    ] = None,
    train_further: Annotated[
        bool, Option("--train-further", help="Under holdout, train checkpoints for --steps more.")
    ] = False,
    keep_best: Annotated[
        int | None,
        Option(metavar="N", help="Keep each training's best policy on N tuning deployments."),
    ] = None,
    checkpoint_every: Annotated[
        float, Option(metavar="SECONDS", help="The time between a training's checkpoints.")
    ] = 60,
    save_agents: Annotated[
        bool, Option("--save-agents", help="Keep each trained agent's checkpoint.")
    ] = False,
    bound: Annotated[
        bool, Option("--bound", help="Add an upper bound on any policy's expected score.")
    ] = False,
    out: options.Out = Path("results"),
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Fail a run that takes longer than this.")
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Make only the Ith of N shares of the runs.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the runs, and make none.")] = False,
) -> None:
    """Score agents over seeds and a grid of settings."""
    from vr_benchmarks.sweep import Sweep
    from vr_envs.inputs.files import read_toml

    flags = {
        "env": env or None,
        "agents": [options.read_agent(text) for text in agents] if agents else None,
        "protocol": protocol,
        "seeds": seeds,
        "steps": steps,
        "split": split,
        "train_seeds": 1 if train_once and train_seeds is None else train_seeds,
        "train_once": train_once if train_once or train_seeds else None,
        "keep_best": keep_best,
        "save_agents": save_agents or None,
        "bound": bound or None,
    }
    keys = read_toml(file) if file else {}
    keys |= {name: value for name, value in flags.items() if value is not None}
    if "agents" not in keys:
        raise InputError("name an agent with --agent; `vr-bench list` shows them")
    further = keys.pop("train_further", False)  # which is checked once the checkpoints are in
    keys = Sweep.checked(keys, "sweep key").model_dump()
    for name, values in options.read_assignments(settings, "--set").items():
        options.assign(keys, "settings", name, values)
    for name, values in options.read_assignments(train_at, "--train-at").items():
        if len(values) > 1:
            raise InputError(f"--train-at takes one value of {name}, not several")
        keys["train_at"][name] = values[0]
    keys["train_further"] = train_further or further
    options.apply_params(keys["agents"], params)
    options.apply_checkpoints(keys["agents"], checkpoints)
    sweep = Sweep.checked(keys, "sweep key")
    where = {"workers": workers, "scheduler": scheduler, "time_limit_s": time_limit, "shard": shard}
    (_list_runs if dry_run else _run)(sweep, out, checkpoint_every_s=checkpoint_every, **where)


def _run(sweep: Sweep, out: Path, **where: Any) -> None:
    from vr_benchmarks.reporting.overview import show_results
    from vr_benchmarks.runner.running import run_sweeps

    try:
        (results,) = run_sweeps([sweep], out=out, **where)
    except RunsFailed as failed:
        show_results(failed.results[0], out)
        raise
    show_results(results, out)


def _list_runs(sweep: Sweep, out: Path, **where: Any) -> None:
    from vr_benchmarks.reporting.markup import TextTable, shown_name, shown_value
    from vr_benchmarks.runner.ledger import Ledger
    from vr_benchmarks.runner.plan import plan
    from vr_benchmarks.runner.running import shard_of
    from vr_benchmarks.runner.workers import Where
    from vr_benchmarks.storage.results import cell
    from vr_benchmarks.storage.store import Store

    shard, planned = Where.checked(where, "option").shard, plan(sweep)
    ledger, names = Ledger(Store(out), planned), [*sweep.settings, *sweep.grid]
    numbered = any(each.entry.training for each in planned)
    rows = [
        [
            each.entry.env,
            *(shown_value(cell(each.entry.settings[name])) for name in names),
            shown_name(each.entry.label, each.entry.privileged),
            *([shown_value(each.entry.training)] if numbered else []),
            str(seed),
            "to run" if ledger.lacks(each, seed) else "stored",
        ]
        for each, seed in shard_of(planned, shard)
        if each.entry.label
    ]
    note = f"{len(rows)} runs, of which {sum(row[-1] == 'stored' for row in rows)} are stored."
    header = ["env", *names, "agent", *["training"] * numbered, "seed", "state"]
    TextTable(
        f"Runs under the {sweep.protocol} protocol", note, header, rows, len(names) + 2
    ).print()
