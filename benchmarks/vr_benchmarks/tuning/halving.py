"""Successive halving: many candidates on few tuning deployments, then the best on more."""

from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vr_agents.registry import find_agent, learns
from vr_benchmarks.intervals import Interval, mean_interval
from vr_benchmarks.runner.running import run_sweeps
from vr_benchmarks.sweep import AgentSpec, Sweep
from vr_benchmarks.tuning.spaces import CAMPAIGNS, ELSEWHERE, Campaign, Round, Space
from vr_envs.errors import InputError

MAX_POINTS = 10_000_000

Candidates = dict[str, AgentSpec]  # by label


class Tuned(NamedTuple):
    hyperparameters: dict[str, Any]
    objective: Interval  # on the deployments that chose it, and so flattering


def campaign_for(envs: Sequence[str]) -> Campaign:
    """The budget and the built-in search spaces, which the environments must share."""
    first, *others = (CAMPAIGNS.get(env, ELSEWHERE) for env in envs)
    if any(each.rounds != first.rounds for each in others):
        raise InputError(f"{' and '.join(envs)} have different budgets: tune on each by itself")
    return first


def draw_candidates(space: Space, count: int) -> list[dict[str, Any]]:
    """Different points of the space's grid, the same ones every time."""
    sizes = [len(values) for values in space.values()]
    if prod(sizes) > MAX_POINTS:
        raise InputError(f"a search space has {prod(sizes):,} points; the limit is {MAX_POINTS:,}")
    points = np.random.default_rng(0).permutation(prod(sizes))[:count]
    return [
        {name: space[name][index] for name, index in zip(space, indices, strict=True)}
        for indices in zip(*np.unravel_index(points, sizes), strict=True)
    ]


def tune(
    sweep: Sweep, *, out: str | Path = "tuning", rounds: Sequence[Round] = (), **where: Any
) -> dict[str, Tuned]:
    """The best point of each agent's `grid`, or else of its built-in search space."""
    campaign = campaign_for(sweep.env)
    rounds = rounds or campaign.rounds
    if sweep.grid:
        raise InputError(f"tuning takes one value of {next(iter(sweep.grid))}, not several")
    standing = {
        spec.name: _candidates(spec, campaign, rounds[0].candidates) for spec in sweep.agents
    }
    for current, survivors in zip(rounds, [*(r.candidates for r in rounds[1:]), 1], strict=True):
        objectives = _play_round(sweep, standing, current.seeds, out=out, **where)
        for agent, candidates in standing.items():
            best = objectives[list(candidates)].mean().nlargest(survivors).index
            standing[agent] = {label: candidates[label] for label in best}
    return {
        agent: Tuned(spec.hyperparameters, mean_interval(objectives[label]))
        for agent, winner in standing.items()
        for label, spec in winner.items()
    }


def _candidates(spec: AgentSpec, campaign: Campaign, count: int) -> Candidates:
    built_in = campaign.spaces.get(spec.agent, {}) if isinstance(spec.agent, str) else {}
    space = spec.grid or {n: each for n, each in built_in.items() if n not in spec.hyperparameters}
    if not space:
        raise InputError(f"give {spec.name} a search space, as in --param {spec.name}.NAME=V1,V2")
    return {
        (label := f"{spec.name} {number}"): spec.model_copy(
            update={"label": label, "grid": {}, "hyperparameters": spec.hyperparameters | values}
        )
        for number, values in enumerate(draw_candidates(space, count))
    }


def _play_round(
    sweep: Sweep, standing: Mapping[str, Candidates], seeds: int, **where: Any
) -> pd.DataFrame:
    """The objective, with a row a seed and a column a candidate."""
    specs = {label: spec for each in standing.values() for label, spec in each.items()}
    online = sweep.protocol == "online"
    shared = dict(sweep) | {
        "agents": [*specs.values()],
        "seeds": seeds,
        "split": "tune",
        "train_once": not online,
    }
    sweeps = []
    for env in sweep.env:
        has_own_length = not online or sweep.steps is not None or "scenario" in sweep.settings
        episode = {} if has_own_length else CAMPAIGNS.get(env, ELSEWHERE).episode
        sweeps.append(Sweep.checked(shared | {"env": env, "settings": episode | sweep.settings}))
    runs = pd.concat(run_sweeps(sweeps, **where), ignore_index=True)
    # An agent that learns as it is scored should both learn soon and end well.
    learners = {
        spec.name
        for spec in sweep.agents
        if online and learns(find_agent(spec.agent, sweep.env[0]))
    }
    learning = runs["agent"].str.rpartition(" ")[0].isin(learners)
    runs["objective"] = runs["score"].mask(learning, (runs["score"] + runs["final_score"]) / 2)
    return runs.pivot_table("objective", index="seed", columns="agent")
