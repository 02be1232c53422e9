"""`vr-bench list`."""

import ast
import inspect
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from vr_benchmarks.cli.listings import FEATURE_HEADER, SETTING_HEADER, feature_rows, setting_rows
from vr_envs.errors import InputError, unknown_name
from vr_envs.registry import ENVIRONMENTS, config_class


def list(
    name: Annotated[
        str | None,
        Argument(help="An environment or an agent; or envs, settings or agents for that part."),
    ] = None,
) -> None:
    """Show environments, settings, observations, agents and hyperparameters."""
    from vr_agents import agent_names

    parts = {"envs": _environments, "settings": _all_settings, "agents": _agents}
    if name is None:
        for show in parts.values():
            show()
    elif name in parts:
        parts[name]()
    elif name in ENVIRONMENTS:
        _environment(name)
    elif name in agent_names() or ":" in name:
        _hyperparameters(name)
    else:
        raise unknown_name("environment or agent", name, [*parts, *ENVIRONMENTS, *agent_names()])


def _environments() -> None:
    rows = [(env, _summary(config_class(env))) for env in ENVIRONMENTS]
    _print("Environments", ("environment", "what it is"), rows, "`vr-bench list ENV` shows one.")


def _all_settings() -> None:
    """Each setting once, under the environments in which it is alike."""
    holders: dict[Any, Any] = {}
    for env in ENVIRONMENTS:
        for row in setting_rows(config_class(env).table()):
            holders.setdefault(row, []).append(env)
    groups: dict[str, Any] = {}
    for row, envs in sorted(holders.items(), key=lambda item: -len(item[1])):
        groups.setdefault(_named(envs), []).append(row)
    for owners, rows in groups.items():
        _print(f"Settings of {owners}", SETTING_HEADER, rows, "")


def _environment(env: str) -> None:
    settings = setting_rows(config_class(env).table())
    _print(f"Settings of {env}", SETTING_HEADER, settings, "Change one with --set NAME=VALUE.")
    note = "At the default settings. `task.feature(observations, NAME)` picks one out."
    _print("Features of an SBS's observation", FEATURE_HEADER, feature_rows(env), note)


def _agents() -> None:
    from vr_agents import agent_names

    rows = [(name, _agent_summary(name)) for name in agent_names()]
    note = "`vr-bench list AGENT` shows its hyperparameters."
    _print("Agents", ("agent", "what it is"), rows, note)


def _agent_summary(name: str) -> str:
    from vr_agents.builtin.parts import parts_of
    from vr_agents.registry import BUILTIN_AGENTS, agent_classes

    reference = BUILTIN_AGENTS.get(name, "")
    if reference.startswith("vr_agents.sb3.") and find_spec("stable_baselines3"):
        usual = _summary_in_source(reference)
        own = {env: parts_of(config_class(env)).get(name) for env in ENVIRONMENTS}
        lines = {env: _summary_in_source(each) for env, each in own.items() if each}
        return usual + "".join(f" On {env}: {line}" for env, line in lines.items() if line != usual)
    try:
        first, *others = agent_classes(name).items()
    except InputError as error:
        return f"Unavailable: {error}"
    elsewhere = "".join(f" On {_named(envs)}: {_summary(found)}" for found, envs in others)
    privileged = " (privileged)" if getattr(first[0], "privileged", False) else ""
    return _summary(first[0]) + elsewhere + privileged


def _summary_in_source(reference: str) -> str:
    """Importing the class would import torch, which takes longer than all the rest of the list."""
    module, _, name = reference.partition(":")
    spec: Any = find_spec(module)
    nodes = ast.parse(Path(spec.origin).read_bytes()).body
    (found,) = (node for node in nodes if isinstance(node, ast.ClassDef) and node.name == name)
    return (ast.get_docstring(found) or "").partition("\n")[0]


def _hyperparameters(name: str) -> None:
    from vr_agents.registry import agent_classes, hyperparameter_table

    for found, envs in agent_classes(name).items():
        rows = setting_rows(hyperparameter_table(found))
        note = f"Change one with --param {name}.NAME=VALUE." if rows else "It has none."
        title = f"{name}: {_summary(found)}\nIts hyperparameters on {_named(envs)}"
        _print(title, SETTING_HEADER, rows, note)


def _named(envs: Sequence[str]) -> str:
    return "every environment" if len(envs) == len(ENVIRONMENTS) else ", ".join(envs)


def _summary(documented: Any) -> str:
    return (inspect.getdoc(documented) or "").partition("\n")[0]


def _print(title: str, header: tuple[str, ...], rows: Any, note: str) -> None:
    from vr_benchmarks.reporting.markup import TextTable

    TextTable(title, note, [*header], rows, label_columns=len(header)).print()
