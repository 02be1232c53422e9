"""Tunes the papers' learners by successive halving, each with the same number of runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vr_benchmarks.intervals import Interval, mean_interval
from vr_benchmarks.runner.running import run_sweeps
from vr_benchmarks.sweep import Sweep
from vr_envs.errors import unknown_name

# Each paper's network, played for as long as in its figures.
EPISODES = {
    "VRCorrelation-v0": {"num_periods": 5, "slots_per_period": 1000},
    "UAVCaching-v0": {"slots_per_period": 5000},
}


class Round(NamedTuple):
    candidates: int  # the best of the round before
    seeds: int  # tuning deployments of each environment, the earlier rounds' included


ROUNDS = (Round(48, 2), Round(16, 6), Round(4, 24))

_STEPS = {"learning_rate": [0.003, 0.01, 0.03, 0.1, 0.3], "first_step": [0.3, 0.5, 0.7, 1.0]}
_EXPLORATION = {"exploration_slots": [10, 20, 40, 80, 160]}
_GREEDY = _EXPLORATION | {"epsilon": [0.0, 0.01, 0.03]}
_BOLTZMANN = _EXPLORATION | {"temperature": [0.01, 0.03, 0.1]}
_READOUT = _STEPS | {"bias": [1, 3, 10, 30]}
_RESERVOIR = _READOUT | {"input_scale": [0.03, 0.1, 0.3, 1.0]}

SEARCH_SPACES: dict[str, dict[str, list[Any]]] = {
    "q-learning": _STEPS | _GREEDY,
    "ucb": {
        "learning_rate": [0.0, 0.003, 0.01, 0.03, 0.1, 0.3],
        "confidence": [0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0, 1.4],
    },
    "esn": _RESERVOIR | _GREEDY,
    "esn-transfer": _RESERVOIR | _GREEDY | {"transfer_rate": [0.001, 0.003, 0.01, 0.03]},
    "elsm": _RESERVOIR | _BOLTZMANN,
    "lsm": _READOUT | _BOLTZMANN | {"hidden_learning_rate": [0.01, 0.1, 1.0, 10.0]},
}


class Tuned(NamedTuple):
    hyperparameters: dict[str, Any]
    objective: Interval  # on the deployments that chose it, and so flattering


def draw_candidates(space: dict[str, list[Any]], count: int) -> list[dict[str, Any]]:
    """Different points of the space's grid, the same ones every time."""
    sizes = [len(values) for values in space.values()]
    points = np.random.default_rng(0).permutation(np.prod(sizes))[:count]
    return [
        {name: space[name][index] for name, index in zip(space, indices, strict=True)}
        for indices in zip(*np.unravel_index(points, sizes), strict=True)
    ]


def tune(
    agents: Sequence[str] = tuple(SEARCH_SPACES),
    *,
    out: str | Path = "tuning",
    workers: int = 1,
    rounds: Sequence[Round] = ROUNDS,
) -> dict[str, Tuned]:
    """Each agent's best hyperparameters, by `score` and `final_score` in both episodes."""
    for agent in agents:
        if agent not in SEARCH_SPACES:
            raise unknown_name("agent to tune", agent, SEARCH_SPACES)
    standing = {
        agent: {
            f"{agent} {number}": values
            for number, values in enumerate(
                draw_candidates(SEARCH_SPACES[agent], rounds[0].candidates)
            )
        }
        for agent in agents
    }
    for current, survivors in zip(rounds, [*(r.candidates for r in rounds[1:]), 1], strict=True):
        objectives = _play_round(standing, current.seeds, out, workers)
        for agent, candidates in standing.items():
            best = objectives[list(candidates)].mean().nlargest(survivors).index
            standing[agent] = {label: candidates[label] for label in best}
    return {
        agent: Tuned(values, mean_interval(objectives[label]))
        for agent, winner in standing.items()
        for label, values in winner.items()
    }


def _play_round(
    standing: dict[str, dict[str, dict[str, Any]]], seeds: int, out: str | Path, workers: int
) -> pd.DataFrame:
    """The objective, with a row a seed and a column a candidate."""
    specs = [
        {"agent": agent, "label": label, "hyperparameters": values}
        for agent, candidates in standing.items()
        for label, values in candidates.items()
    ]
    shared = {"agents": specs, "seeds": seeds, "split": "tune"}
    sweeps = [
        Sweep.checked(shared | {"env": env, "settings": settings})
        for env, settings in EPISODES.items()
    ]
    runs = pd.concat(run_sweeps(sweeps, out=out, workers=workers))
    runs["objective"] = (runs["score"] + runs["final_score"]) / 2
    return runs.pivot_table("objective", index="seed", columns="agent")
