"""The suite: each environment at its defaults, under both protocols, with fixed seeds and steps."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd

from vr_agents.registry import (
    BUILTIN_AGENTS,
    agent_classes,
    find_agent,
    learns,
    resolve_hyperparameters,
)
from vr_benchmarks.runner.plan import plan
from vr_benchmarks.runner.running import run_sweeps
from vr_benchmarks.storage.fingerprints import as_json
from vr_benchmarks.sweep import AgentSpec, Protocol, Sweep
from vr_envs.errors import InputError
from vr_envs.registry import config_class

VERSION = 1  # rises whenever anything below changes
ENVS = ("VRCorrelation-v0", "UAVCaching-v0", "VRCorrelationMobile-v0", "UAVCachingDynamic-v0")
STEPS: dict[Protocol, int] = {"online": 2000, "holdout": 300_000}
HOLDOUT_EPISODE_SLOTS = 1000
SEEDS = 10


def terms(env: str, protocol: Protocol) -> dict[str, int]:
    """What scores on a task must share to be compared."""
    return {
        "suite": VERSION,
        "env_version": config_class(env).version,
        "steps": STEPS[protocol],
        "episode_slots": HOLDOUT_EPISODE_SLOTS if protocol == "holdout" else STEPS[protocol],
        "seeds": SEEDS,
    }


def built_in_agents(envs: Sequence[str]) -> list[str]:
    """Those that are made for at least one of these environments."""
    return [
        name
        for name in BUILTIN_AGENTS
        if any(set(envs) & set(own) for own in agent_classes(name).values())
    ]


def task_sweep(env: str, protocol: Protocol, agents: Sequence[AgentSpec]) -> Sweep:
    return Sweep(
        env=[env],
        agents=list(agents),
        protocol=protocol,
        settings={"slots_per_period": HOLDOUT_EPISODE_SLOTS} if protocol == "holdout" else {},
        steps=STEPS[protocol],
        seeds=SEEDS,
        train_once=protocol == "holdout",
    )


def suite_sweeps(
    agents: Sequence[AgentSpec], envs: Sequence[str], protocols: Sequence[Protocol]
) -> tuple[list[Sweep], list[str]]:
    """A sweep for each task that an agent fits, and the reason for each that it does not."""
    Sweep.checked({"agents": list(agents)})
    sweeps, left_out = [], []
    for spec in agents:
        if spec.grid:
            raise InputError("the suite takes one value a hyperparameter: tune with --split tune")
        own, reasons = [], []
        for protocol, env in product(protocols, envs):
            sweep = task_sweep(env, protocol, [spec])
            try:
                if plan(sweep)[0].is_misplaced:
                    raise InputError(f"agent {spec.name} ignores its observations")
                own.append(sweep)
            except InputError as error:
                reasons.append(f"{env}, {protocol}: {error}")
        if not own:
            raise InputError(reasons[0])
        sweeps += own
        left_out += reasons
    return sweeps, left_out


def score(sweeps: Sequence[Sweep], **where: Any) -> pd.DataFrame:
    """Run the sweeps of `suite_sweeps`: a row an agent and task, with a list of scores by seed."""
    rows = []
    for sweep, runs in zip(sweeps, run_sweeps(sweeps, **where), strict=True):
        (spec,) = sweep.agents
        found = find_agent(spec.agent, sweep.env[0])
        rows.append(
            {
                "env": sweep.env[0],
                "protocol": sweep.protocol,
                "agent": spec.name,
                "privileged": bool(runs["privileged"].iloc[0]),
                "learns": learns(found),
                "score": runs["score"].tolist(),
                "final_score": runs["final_score"].tolist(),
                "hyperparameters": as_json(resolve_hyperparameters(found, spec.hyperparameters)),
            }
        )
    return pd.DataFrame(rows)
