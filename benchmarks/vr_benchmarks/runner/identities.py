"""What makes two networks the same, and two agents: their values, and their files' contents."""

import os
import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from vr_agents.registry import BUILTIN_AGENTS, find_agent, resolve_hyperparameters
from vr_benchmarks.runner.fresh_imports import FreshImports, ImportPath
from vr_benchmarks.runner.own_code import package_digest
from vr_benchmarks.runner.pickling import dumps, is_plain, object_digest
from vr_benchmarks.runner.setup import episode_config, episode_slots
from vr_benchmarks.runner.tracing import Result
from vr_benchmarks.storage.fingerprints import ABSENT, as_json, digest, path_digest
from vr_benchmarks.storage.reads import place_of
from vr_benchmarks.sweep import AgentSpec
from vr_envs.errors import InputError
from vr_envs.inputs.libraries import OUR_PACKAGES, is_users_package
from vr_envs.inputs.user_code import as_function, is_reference, seeded_globals
from vr_envs.registry import ENVIRONMENTS, read_scenario
from vr_envs.simulator import Simulator


class Network:
    """An environment under some settings, with its native actions unless they say otherwise."""

    def __init__(self, env: str, settings: dict[str, Any], slots: int | None) -> None:
        self.env, self.settings = env, settings
        self._scenario = settings.get("scenario")
        from_file = read_scenario(self._scenario) if self._scenario else {}
        values = list((from_file | settings).values())
        is_ours = ENVIRONMENTS.get(env, "vr_envs.").startswith("vr_envs.")
        self.has_users_code = not (is_ours and is_plain(values)) or any(map(is_reference, values))
        self.has_set_length = "slots_per_period" in from_file | settings
        self.imports = FreshImports(ImportPath.here()) if self.has_users_code else None
        named = call_with_copy(self.imports, lambda copy: self._look(copy, slots), settings)

        self.traced = self.imports.trace.files() if self.imports else {}
        self.data = digests(self._data_paths.values())  # what a run reads through its config
        self.files = self.traced | self.data | digests(named)
        self.code = digest([env, self._functions, contents(self.traced)])
        data = {name: f"sha256:{self.data[path]}" for name, path in self._data_paths.items()}
        self.config_values = self._described | data
        self.digest = digest(self.identity_of(self.config_values["action_form"]))

    def identity_of(self, action_form: str) -> dict[str, Any]:
        config = self.config_values | {"action_form": action_form}
        return {"env_version": self._version, "config": config, "network_code": self.code}

    def shown(self) -> dict[str, Any]:
        """The given settings as the config holds them, but a file or a function by its name."""
        shown = {}
        for name, given in self.settings.items():
            held = self.config_values.get(name)
            is_named = callable(given) or isinstance(given, str | Path)
            shown[name] = as_json(given) if is_named and not isinstance(held, int | float) else held
        return shown

    def _look(self, settings: dict[str, Any], slots: int | None) -> list[Any]:
        """Resolve the settings, and return the files that they were read from."""
        config = episode_config(self.env, settings, slots)
        self.episode_slots, self._version = episode_slots(config), config.version
        functions = functions_of(config)
        self._functions = {name: code_identity(getattr(config, name)) for name in functions}
        self._described = as_json(config.describe() | functions)
        file_settings = config.file_settings()
        self._data_paths = _paths({name: getattr(config, name) for name in file_settings})
        if self.has_users_code:  # to see what its functions read
            with suppress(Exception):  # which fails the runs, and they keep the traceback
                Simulator(config).reset([0])
        given = (read_scenario(self._scenario, file_settings) if self._scenario else {}) | settings
        named = {name: given.get(name) for name in ("scenario", *file_settings)}
        return list(_paths(named).values())


class Loaded(NamedTuple):
    """An agent with one set of hyperparameters. Call its code only among its `imports`."""

    imports: FreshImports | None
    agent: Any
    found: Any
    hyperparameters: dict[str, Any]  # those given
    identity: dict[str, Any]
    traced: dict[str, str]  # the files that loading it read
    data: dict[str, str]  # its checkpoint and its inputs
    packages: tuple[str, ...]


def load_agent(
    spec: AgentSpec, swept: dict[str, Any], saved: Path | None, env: str, has_users_code: bool
) -> Loaded:
    """`has_users_code` says whether a network that it will meet has any."""
    given = spec.hyperparameters | swept
    is_ours = isinstance(spec.agent, str) and spec.agent in BUILTIN_AGENTS and is_plain(given)
    imports = None if is_ours and not has_users_code else FreshImports(ImportPath.here())
    checkpoint, inputs = digests(filter(None, [saved])), digests(spec.inputs)

    def load(copy: tuple[Any, dict[str, Any]]) -> Loaded:
        agent, hyperparameters = copy
        found = find_agent(agent, env)
        resolved = resolve_hyperparameters(found, hyperparameters)
        package = _installed_package(found) if isinstance(agent, str) else None
        identity = {
            "agent": code_identity(agent),
            "package": package and package_digest(package),
            "hyperparameters": as_json({name: _placed(each) for name, each in resolved.items()}),
            "objects": [object_digest(each) for each in resolved.values() if not is_plain(each)],
            # A checkpoint's own hyperparameters give way only to those that are given.
            "checkpoint": [*checkpoint.values(), *sorted(given)] if checkpoint else None,
            "inputs": list(inputs.values()),
        }
        packages = (package,) if package else ()
        return Loaded(imports, agent, found, hyperparameters, identity, {}, {}, packages)

    loaded = call_with_copy(imports, load, (spec.agent, given))
    traced = imports.trace.files() if imports else {}
    identity = loaded.identity | {"agent_code": contents(traced)}
    return loaded._replace(identity=identity, traced=traced, data=checkpoint | inputs)


def call_with_copy(
    imports: FreshImports | None, function: Callable[[Any], Result], value: Any
) -> Result:
    """Call the function among the fresh imports, on a copy of the value that is built from them."""
    if imports is None:
        return function(value)
    pickled = dumps(value)
    with seeded_globals(0):  # for a module that draws as it is imported
        return imports.call(lambda: function(pickle.loads(pickled)))


def functions_of(config: Any) -> dict[str, Any]:
    return {
        name: as_function(each) for name, each in config if callable(each) or is_reference(each)
    }


def code_identity(code: Any) -> str:
    """A reference counts by its name, since the trace has its file."""
    if isinstance(code, str):
        source, _, name = code.rpartition(":")
        return name if source.endswith(".py") else code
    return f"{as_json(code)} {object_digest(code)}"


def digests(paths: Iterable[str | Path]) -> dict[str, str]:
    """By absolute path, or an InputError for one that cannot be read."""
    found = {}
    for path in paths:
        absolute = os.path.abspath(os.path.expanduser(path))
        try:
            found[absolute] = path_digest(absolute)
        except OSError as error:
            raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
        if found[absolute] == ABSENT:
            raise InputError(f"cannot read {path}: no such file or folder")
    return found


def contents(files: Mapping[str, str]) -> list[tuple[str, str]]:
    """Files by their names and contents, wherever they lie."""
    return sorted((os.path.basename(path), content) for path, content in files.items())


def _paths(values: Mapping[str, Any]) -> dict[str, str]:
    named = {name: each for name, each in values.items() if isinstance(each, str | Path)}
    paths = {name: os.path.abspath(os.path.expanduser(each)) for name, each in named.items()}
    return {name: path for name, path in paths.items() if os.path.exists(path)}


def _placed(value: Any) -> Any:
    """With any path inside the working directory made relative to it."""
    if isinstance(value, list | tuple):
        return list(map(_placed, value))
    return place_of(str(value), os.getcwd()) if isinstance(value, str | Path) else value


def _installed_package(found: Any) -> str | None:
    package = str(getattr(found, "__module__", "")).partition(".")[0]
    is_library = package in sys.modules and not is_users_package(package)
    others = {"__main__", *OUR_PACKAGES, *sys.stdlib_module_names}
    return package if is_library and package not in others else None
