"""Setting up a run: the network's config for an agent, and the agent for the network."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from vr_agents.loops.seeds import Split, agent_seed
from vr_agents.registry import (
    AgentReference,
    check_pairing,
    check_saveable,
    config_for,
    find_agent,
    load_checkpoint,
    make_agent,
    resolve_hyperparameters,
)
from vr_benchmarks.sweep import MAX_EPISODE_SLOTS
from vr_envs.errors import InputError
from vr_envs.inputs.user_code import seed_globals
from vr_envs.registry import make_config
from vr_envs.simulator import Simulator
from vr_envs.task import Task


@dataclass(frozen=True)
class Setup:
    """An agent and a network that fit each other. With no agent, runs compute the bound."""

    config: Any
    agent: AgentReference | None
    hyperparameters: dict[str, Any]
    checkpoint: Path | None = None
    split: Split = "test"

    @property
    def episode_slots(self) -> int:
        return episode_slots(self.config)

    def new_agent(self, task: Task, env_seed: int) -> Any:
        """The agent of the run on this seed, as it starts."""
        assert self.agent is not None
        seed = agent_seed(env_seed)
        found = find_agent(self.agent, self.config)  # first, since it may import torch
        seed_globals(seed)  # or its draws would depend on which run came before
        agent = make_agent(found, task, seed, **self.hyperparameters)
        if self.checkpoint is not None:
            try:
                load_checkpoint(agent, self.checkpoint)
            except InputError:
                raise
            except Exception as error:
                raise InputError(f"cannot load {self.checkpoint}: {error!r}") from error
        return agent

    @contextmanager
    def starting_from(self, saved: bytes | None) -> Iterator[Self]:
        """The setup whose new agents load this checkpoint, if it is one."""
        if saved is None:
            yield self
            return
        with TemporaryDirectory() as folder:
            (path := Path(folder, "agent.checkpoint")).write_bytes(saved)
            yield replace(self, checkpoint=path)


def saved_agent(agent: Any, trained_slots: int | None) -> bytes:
    """Its checkpoint, which says how long it was trained if the agent keeps that count."""
    counts = hasattr(agent, "trained_slots")
    if counts:
        own_count, agent.trained_slots = agent.trained_slots, trained_slots
    with TemporaryDirectory() as folder:
        agent.save(path := Path(folder, "agent.checkpoint"))
        if counts:  # or a checkpoint midway would change the rest of the training
            agent.trained_slots = own_count
        if not path.is_file():
            raise InputError("save(path) should write one file at exactly that path")
        return path.read_bytes()


def set_up(
    env: str,
    settings: dict[str, Any],
    agent: AgentReference,
    hyperparameters: dict[str, Any] | None = None,
    checkpoint: Path | None = None,
    *,
    slots: int | None = None,
) -> Setup:
    """Or raise an InputError if the agent cannot play there. `slots` is as in `episode_config`."""
    found, hyperparameters = find_agent(agent, env), hyperparameters or {}
    resolve_hyperparameters(found, hyperparameters)
    if checkpoint is not None:
        check_saveable(found)
    config = episode_config(env, settings, slots, found)
    check_pairing(found, Simulator(config).task, hyperparameters)
    return Setup(config, agent, hyperparameters, checkpoint and checkpoint.expanduser())


def episode_config(env: str, settings: dict[str, Any], slots: int | None, found: Any = None) -> Any:
    """Where the settings do not say, an episode lasts `slots` and has the agent's action form."""
    config = config_for(found, env, settings)
    if slots is not None and "slots_per_period" not in config.model_fields_set:
        _check_length(slots)
        length = {"slots_per_period": -(-slots // config.num_periods)}
        config = make_config(env, **settings | length | {"action_form": config.action_form})
    _check_length(episode_slots(config))
    return config


def episode_slots(config: Any) -> int:
    return config.num_periods * config.slots_per_period


def _check_length(slots: int) -> None:
    if slots > MAX_EPISODE_SLOTS:
        raise InputError(
            f"an episode of {slots:,} slots is past the limit of {MAX_EPISODE_SLOTS:,}"
        )
