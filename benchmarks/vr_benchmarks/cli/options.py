"""The command-line options that several verbs share, and how their text is read."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from vr_envs.errors import InputError, unknown_name

Agents = Annotated[
    list[str] | None,
    Option(
        "--agent",
        metavar="[LABEL=]AGENT",
        help="A name from `vr-bench list`, module:Class or file.py:Class. Repeat it for more.",
    ),
]
Params = Annotated[
    list[str] | None,
    Option(
        "--param",
        metavar="[LABEL.]NAME=V1,V2",
        help="Set or sweep a hyperparameter of one agent, or with no label, of all.",
    ),
]
Out = Annotated[Path, Option(metavar="DIR", help="The results folder; it is resumed and added to.")]
Workers = Annotated[int, Option(help="Processes on this machine; 0 keeps to this one, to debug.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to run on.")]

_WORDS = {"true": True, "false": False, "none": None}


def count(text: str) -> int:
    """An option's whole number, which may be written as 1e5."""
    try:
        if (number := float(text)).is_integer():
            return int(number)
    except ValueError:
        pass
    raise BadParameter(f"{text} is not a whole number")


def read_assignments(texts: list[str] | None, flag: str) -> dict[str, list[Any]]:
    """`["num_sbs=3,5"]` as `{"num_sbs": [3, 5]}`."""
    assignments = {}
    for text in texts or []:
        name, _, values = text.partition("=")
        if not name or not values:
            raise InputError(f"{flag} {text} should read NAME=VALUE or NAME=V1,V2")
        if name in assignments:
            raise InputError(f"{flag} {name} is given twice; to sweep it, write {name}=V1,V2")
        assignments[name] = _read_values(values)
    return assignments


def assign(table: dict[str, Any], fixed_key: str, name: str, values: list[Any]) -> None:
    """Fix `name` in a sweep's or an agent's table, or sweep it, in place of what was there."""
    for key in (fixed_key, "grid"):
        table[key] = {each: value for each, value in table.get(key, {}).items() if each != name}
    if len(values) == 1:
        table[fixed_key][name] = values[0]
    else:
        table["grid"][name] = values


def read_agent(text: str) -> dict[str, Any]:
    """`[LABEL=]AGENT` as a sweep file's table. A label may hold `=` itself."""
    label, equals, agent = text.rpartition("=")
    return {"agent": agent, "label": label} if equals else {"agent": agent}


def apply_params(agents: list[dict[str, Any]], params: list[str] | None) -> None:
    """Put each `[LABEL.]NAME=V1,V2` in the tables of the agents that it addresses."""
    by_label = _by_label(agents)
    assignments: dict[str, list[str]] = {label: [] for label in by_label}
    for text in params or []:
        if owners := [label for label in by_label if text.startswith(f"{label}.")]:
            owner = max(owners, key=len)
            assignments[owner].append(text.removeprefix(f"{owner}."))
        elif "." in (name := text.partition("=")[0]):
            raise unknown_name("agent in --param", name.rpartition(".")[0], by_label)
        else:
            for texts in assignments.values():
                texts.append(text)
    for label, texts in assignments.items():
        for name, values in read_assignments(texts, "--param").items():
            assign(by_label[label], "hyperparameters", name, values)


def apply_checkpoints(agents: list[dict[str, Any]], checkpoints: list[str] | None) -> None:
    """Put each `[LABEL=]FILE` in the table of its agent, in place of what was there."""
    by_label = _by_label(agents)
    given: dict[str, list[str]] = {}
    for text in checkpoints or []:
        if owners := [label for label in by_label if text.startswith(f"{label}=")]:
            owner = max(owners, key=len)
        elif len(agents) == 1:
            (owner,) = by_label
        else:
            raise InputError(f"--checkpoint {text} should start with an agent's label and =")
        given.setdefault(owner, []).append(text.removeprefix(f"{owner}="))
        by_label[owner]["checkpoint"] = given[owner]


def _by_label(agents: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {agent.get("label") or agent["agent"]: agent for agent in agents}


def _read_values(text: str) -> list[Any]:
    try:
        return json.loads(f"[{text}]")
    except ValueError:
        return [_read_value(part.strip()) for part in text.split(",")]


def _read_value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return _WORDS.get(text.lower(), text)
