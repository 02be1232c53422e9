"""`vr-bench list`."""

import inspect
from typing import Annotated, Any

from typer import Argument

from vr_envs.errors import InputError, unknown_name


def list(
    name: Annotated[
        str | None,
        Argument(help="An environment or an agent; or envs, settings or agents for that part."),
    ] = None,
) -> None:
    """Show environments, settings, agents and hyperparameters."""
    from vr_agents import agent_names
    from vr_envs.registry import ENVIRONMENTS

    parts = {"envs": _environments, "settings": _all_settings, "agents": _agents}
    if name is None:
        for show in parts.values():
            show()
    elif name in parts:
        parts[name]()
    elif name in ENVIRONMENTS:
        _settings(name)
    elif name in agent_names() or ":" in name:
        _hyperparameters(name)
    else:
        raise unknown_name("environment or agent", name, [*parts, *ENVIRONMENTS, *agent_names()])


def _environments() -> None:
    from vr_envs.registry import ENVIRONMENTS, config_class

    rows = [(env, _summary(config_class(env))) for env in ENVIRONMENTS]
    _print("Environments", ("environment", "what it is"), rows, "`vr-bench list ENV` shows one.")


def _all_settings() -> None:
    """Those that are alike everywhere once, then each environment's own."""
    from vr_envs.registry import ENVIRONMENTS, config_class

    tables = {env: config_class(env).table() for env in ENVIRONMENTS}
    holders: dict[Any, Any] = {}
    for env, table in tables.items():
        for row in table:
            holders.setdefault(row, []).append(env)
    groups: dict[str, Any] = {}
    for row, envs in holders.items():
        owners = "every environment" if len(envs) == len(tables) else " and ".join(envs)
        groups.setdefault(owners, []).append(row)
    for owners, rows in groups.items():
        _print_values(f"Settings of {owners}", rows, "")


def _settings(env: str) -> None:
    from vr_envs.registry import config_class

    _print_values(
        f"Settings of {env}", config_class(env).table(), "Change one with --set NAME=VALUE."
    )


def _agents() -> None:
    from vr_agents import agent_names, find_agent

    rows = []
    for name in agent_names():
        try:
            found = find_agent(name)
        except InputError as error:
            rows.append((name, f"Unavailable: {error}"))
        else:
            privileged = " (privileged)" if getattr(found, "privileged", False) else ""
            rows.append((name, _summary(found) + privileged))
    note = "`vr-bench list AGENT` shows its hyperparameters."
    _print("Agents", ("agent", "what it is"), rows, note)


def _hyperparameters(name: str) -> None:
    from vr_agents.registry import find_agent, hyperparameter_table

    found = find_agent(name)
    rows = hyperparameter_table(found)
    note = f"Change one with --param {name}.NAME=VALUE." if rows else "It has no hyperparameters."
    _print_values(f"{name}: {_summary(found)}", rows, note)


def _summary(documented: Any) -> str:
    return (inspect.getdoc(documented) or "").partition("\n")[0]


def _print_values(title: str, rows: Any, note: str) -> None:
    from vr_benchmarks.reporting.markup import shown_value

    shown = [(name, shown_value(default), unit, text) for name, default, unit, text in rows]
    _print(title, ("name", "default", "unit", "meaning"), shown, note)


def _print(title: str, header: tuple[str, ...], rows: Any, note: str) -> None:
    from vr_benchmarks.reporting.markup import Table

    Table(title, note, [*header], rows, label_columns=len(header)).print()
