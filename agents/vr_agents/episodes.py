"""`record_episode`: an agent plays one episode, and its transitions come back as arrays."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from vr_agents.builtin.base import BuiltinAgent
from vr_agents.loops.playing import play
from vr_agents.loops.seeds import MAX_SEEDS, Split, agent_seed, environment_seed
from vr_agents.loops.transitions import Transitions
from vr_agents.protocol import Agent, Trainer
from vr_agents.registry import (
    AgentReference,
    check_pairing,
    config_for,
    find_agent,
    load_checkpoint,
    make_agent,
)
from vr_envs.errors import InputError, unknown_name
from vr_envs.inputs.user_code import seed_globals, seeded_globals

if TYPE_CHECKING:
    from vr_envs.task import Task


@dataclass(frozen=True, repr=False)
class Episode:
    """Every array has a row for each slot."""

    task: Task
    env_seed: int  # what `reset(seed=)` takes to begin this episode
    score: float  # as `vr-bench run` reports it
    observations: np.ndarray  # (slots, SBSs, observation size)
    actions: np.ndarray  # (slots, SBSs, ...), in the form that task.config.action_form names
    rewards: np.ndarray  # (slots, SBSs)
    next_observations: np.ndarray
    new_period: np.ndarray  # (slots,)
    truncated: np.ndarray  # (slots,)
    user_ids: np.ndarray  # (slots, SBSs, candidates)
    outcome: dict[str, np.ndarray]  # the problem's own (slots, SBSs, candidates, ...) arrays
    infos: dict[str, np.ndarray]  # (slots,)
    inputs: dict[str, np.ndarray]  # those asked for, as they were before each action


def record_episode(
    agent: AgentReference | Agent,
    env: str = "VRCorrelation-v0",
    *,
    seed: int = 0,
    split: Split = "train",
    settings: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    checkpoint: str | Path | None = None,
    learning: bool | None = None,
    inputs: Collection[str] = (),
) -> Episode:
    """Play run number `seed` of a split as `vr-bench run` does, which scores on split "test".

    `agent` is a name, a class, a policy function or an agent already built. Unless `learning` says
    otherwise, a new agent learns as it plays, and a built or loaded one is frozen. `inputs` names
    what else to keep: "cross_gains" or "action_masks".
    """
    from vr_envs.simulator import Simulator

    env_seed, hyperparameters = _environment_seed(split, seed), hyperparameters or {}
    is_built = isinstance(agent, Agent) and not isinstance(agent, type)
    if is_built and (hyperparameters or checkpoint is not None):
        raise InputError("an agent that is already built takes no hyperparameters or checkpoint")
    found: Any = agent if is_built else find_agent(agent, env)  # type: ignore[arg-type]
    simulator = Simulator(config_for(found, env, settings or {}))
    task, config = simulator.task, simulator.config
    slots = config.num_periods * config.slots_per_period
    is_new = not is_built and checkpoint is None
    learning = is_new if learning is None else learning
    if learning and isinstance(found, Trainer):
        raise InputError("it learns only in a loop of its own: give a checkpoint, and no learning")

    with seeded_globals(seed):  # which puts the caller's generators back
        seed_globals(agent_seed(env_seed))
        if is_built:
            _check_built_for(found, task)
            player = found
        else:
            player = _build(found, task, agent_seed(env_seed), hyperparameters, checkpoint)
        observations = simulator.reset([env_seed])
        kept = Transitions(player, simulator, observations[0], slots, learning, inputs)
        play(kept, simulator, observations, slots, seed=agent_seed(env_seed))
    score = kept.infos[task.scoring.name].mean(dtype=float) * task.scoring.network_scale
    return Episode(
        task, env_seed, float(score), **kept.steps,
        outcome=kept.outcome, infos=kept.infos, inputs=kept.inputs,
    )  # fmt: skip


def _environment_seed(split: Split, seed: int) -> int:
    if split not in get_args(Split):
        raise unknown_name("split", split, get_args(Split))
    if not isinstance(seed, Integral) or not 0 <= seed < MAX_SEEDS:
        raise InputError(f"seed={seed!r}: it should be a whole number from 0 to {MAX_SEEDS - 1:,}")
    return environment_seed(split, int(seed))


def _build(
    found: Any,
    task: Task,
    seed: int,
    hyperparameters: Mapping[str, Any],
    checkpoint: str | Path | None,
) -> Any:
    check_pairing(found, task, hyperparameters)
    agent = make_agent(found, task, seed, **hyperparameters)
    if checkpoint is not None:
        load_checkpoint(agent, Path(checkpoint).expanduser())
    return agent


def _check_built_for(agent: Any, task: Task) -> None:
    """A built-in agent reckons with the settings that it was built for, but for their length."""
    if not isinstance(agent, BuiltinAgent):
        return
    own, here = agent.task.config.describe(), task.config.describe()
    for name in [*here, *own]:
        if own.get(name) != here.get(name) and name not in ("slots_per_period", "num_periods"):
            raise InputError(
                f"{agent.name} was built for {name}={own.get(name)}, but here it is "
                f"{here.get(name)}: give its settings, or its name and a checkpoint"
            )
