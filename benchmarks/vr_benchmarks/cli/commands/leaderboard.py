"""`vr-bench leaderboard`."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from vr_benchmarks.cli import options
from vr_envs.errors import InputError, unknown_name


def leaderboard(
    agents: options.Agents = None,
    params: options.Params = None,
    env: Annotated[
        list[str] | None, Option(metavar="ID", help="Only this environment; repeat it for more.")
    ] = None,
    protocol: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only online, or only holdout.")
    ] = None,
    rebuild: Annotated[
        bool,
        Option("--rebuild", help="Rewrite the shipped scores: of every agent, or of those named."),
    ] = False,
    out: options.Out = Path("leaderboard"),
    workers: options.Workers = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Rank an agent among ours, on a fixed suite."""
    import pandas as pd

    from vr_agents.registry import BUILTIN_AGENTS
    from vr_benchmarks.leaderboard import ranking, shipped, suite
    from vr_benchmarks.storage.outputs import publish
    from vr_benchmarks.sweep import AgentSpec

    envs = _among("environment", env, suite.ENVS)
    protocols = _among("protocol", protocol, suite.STEPS)
    if params and (rebuild or not agents):
        raise InputError("--param needs an --agent, and the shipped scores are of the defaults")
    if rebuild:
        agents = _among("built-in agent", agents or suite.built_in_agents(envs), BUILTIN_AGENTS)
    else:
        known = shipped.read_scores()  # if they are stale, say so before anything runs
    tables = [options.read_agent(text) for text in agents or []]
    options.apply_params(tables, params)
    if not rebuild:
        for table in tables:
            if (label := table.get("label", table["agent"])) in BUILTIN_AGENTS:
                table["label"] = f"{label} (yours)"
    specs = [AgentSpec.checked(table, "agent key") for table in tables]

    played = pd.DataFrame()
    if specs:
        sweeps, left_out = suite.suite_sweeps(specs, envs, protocols)
        for reason in left_out:
            print("Left out of", reason)
        played = suite.score(sweeps, out=out, workers=workers, scheduler=scheduler)
    if rebuild:
        shipped.update_scores(played)
        known, played, specs = shipped.read_scores(), pd.DataFrame(), []
    scores = pd.concat([known, played], ignore_index=True)
    scores = scores[scores["env"].isin(envs) & scores["protocol"].isin(protocols)]

    shown = [table for spec in specs for table in ranking.placing_tables(scores, spec.name)]
    shown = [*(shown or ranking.overview_tables(scores)), ranking.room_table(scores)]
    shown = [each for each in shown if each.rows]
    for each in shown:
        each.print()
    if agents:
        page = "\n".join(each.section() for each in shown)
        (path,) = publish(out, {"leaderboard.md": page.encode()}).values()
        print(f"Wrote {path}.")


def _among(kind: str, chosen: list[str] | None, known: Collection[str]) -> list[Any]:
    for name in chosen or []:
        if name not in known:
            raise unknown_name(kind, name, known)
    return list(dict.fromkeys(chosen or known))
