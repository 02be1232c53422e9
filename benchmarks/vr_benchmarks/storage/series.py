"""A series: the runs of one agent on one network under one budget, which differ only in seed."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vr_agents.registry import AgentReference, find_agent, resolve_hyperparameters
from vr_benchmarks.runner.seeds import Split
from vr_benchmarks.storage.fingerprints import as_json, digest, path_digest
from vr_benchmarks.storage.sources import object_digest, source_files
from vr_benchmarks.storage.store import FORMAT_VERSION
from vr_benchmarks.sweep import Protocol
from vr_envs.errors import InputError
from vr_envs.inputs.user_code import load_object
from vr_envs.inputs.validators import as_function, is_function, source_file
from vr_envs.registry import make_config

BOUND_MODULE = "vr_agents.planning.bound"


@dataclass(frozen=True)
class Recipe:
    """All that a worker needs to make a series' runs. With no agent, they compute the bound."""

    env: str
    settings: dict[str, Any]
    split: Split
    agent: AgentReference | None = None
    hyperparameters: dict[str, Any] = field(default_factory=dict)
    checkpoint: Path | None = None
    inputs: tuple[Path, ...] = ()
    protocol: Protocol = "online"
    training_slots: int = 0  # under holdout
    train_once: bool = False
    objects_digest: str = ""  # of the Python objects above, which pickling may alter
    modules: frozenset[str] = frozenset()  # where those objects' code lives

    def with_objects_digested(self) -> "Recipe":
        """This recipe, with its classes, functions and other live objects accounted for."""
        values = [self.agent, *self.settings.values(), *self.hyperparameters.values()]
        live = [value for value in values if not _is_plain(value)]
        if not live:
            return self
        objects_digest, modules = object_digest(live)
        return replace(self, objects_digest=objects_digest, modules=frozenset(modules))


@dataclass(frozen=True)
class Series:
    """A recipe, as this process finds it now."""

    recipe: Recipe
    config: Any
    description: dict[str, Any]  # everything that the scores depend on
    files: dict[str, str]  # the digest of each code and data file, by its absolute path
    id: str

    @classmethod
    def of(cls, recipe: Recipe) -> "Series":
        config = make_config(recipe.env, **recipe.settings)
        functions = {name: as_function(value) for name, value in config if is_function(value)}
        # A script's function travels without its file, and counts by its bytecode instead.
        scripts = {source_file(value) for value in recipe.settings.values() if callable(value)}
        named_files = set(config.input_files()) - scripts
        data_files = _digests(named_files | source_files(map(_home, functions.values())))
        description = {
            "format": FORMAT_VERSION,
            "env": recipe.env,
            "env_version": config.version,
            "config": config.describe() | functions,
            "data": sorted(data_files.values()),
            "objects": recipe.objects_digest,
            "split": recipe.split,
        }
        if recipe.agent is None:
            agent_files = _digests(source_files([BOUND_MODULE, *recipe.modules]))
        else:
            found = find_agent(recipe.agent)
            hyperparameters = resolve_hyperparameters(found, recipe.hyperparameters)
            agent_files = _digests(_agent_files(recipe, found, hyperparameters))
            description |= {
                "agent": as_json(recipe.agent).rpartition(":")[2],
                "hyperparameters": as_json(hyperparameters),
                "checkpoint": recipe.checkpoint and path_digest(recipe.checkpoint),
                "protocol": recipe.protocol,
                "training_slots": recipe.training_slots,
                "train_once": recipe.train_once,
            }
        description = as_json(description | {"code": sorted(agent_files.values())})
        return cls(recipe, config, description, data_files | agent_files, digest(description))

    def confirm(self, description: Mapping[str, Any], files: Mapping[str, str]) -> None:
        """Raise an InputError unless this is the series that another process, or time, saw."""
        for path, content in files.items():
            if content not in self.files.values():
                raise InputError(f"{path} is not as it was when the sweep began")
        # More files may be found by now, where a run added to the import path.
        for part in description.keys() - {"code", "data"}:
            if description[part] != self.description[part]:
                raise InputError(f"the {part} here differs from that with which the sweep began")

    @property
    def episode_slots(self) -> int:
        return self.config.num_periods * self.config.slots_per_period


def _agent_files(recipe: Recipe, found: Any, hyperparameters: Mapping[str, Any]) -> set[Path]:
    modules = {_home(found), *recipe.modules}
    if isinstance(recipe.agent, str) and ":" in recipe.agent:
        # The name may be bound in one module to an object that another defines.
        modules.add(load_object(recipe.agent.rpartition(":")[0] + ":__name__"))
    named = (value for value in hyperparameters.values() if isinstance(value, str | Path))
    return {
        *source_files(modules),
        *(Path(value) for value in named if os.path.isfile(value)),
        *recipe.inputs,
        *([recipe.checkpoint] if recipe.checkpoint else []),
    }


def _home(code: Any) -> str:
    return getattr(code, "__module__", None) or type(code).__module__


def _digests(paths: Iterable[str | Path]) -> dict[str, str]:
    try:
        return {os.path.abspath(path): path_digest(path) for path in paths}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def _is_plain(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, dict):
        return all(map(_is_plain, value.values()))
    return value is None or isinstance(value, str | int | float | Path)
