"""The built-in agents' scores on the suite, which ship with the package."""

import json
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.leaderboard.suite import ENVS, terms
from vr_envs.errors import InputError

FILE = Path(__file__).with_name("scores.jsonl")  # a heading, then a line an agent and task
FORMAT_VERSION = 2
_KEY = ["protocol", "env", "agent"]


def read_scores() -> pd.DataFrame:
    """A row an agent and task, with a list of scores by seed. Stale ones are left out."""
    rows = _rows()
    if stale := [row for row in rows if not _is_current(row)]:
        envs = ", ".join(sorted({row["env"] for row in stale}))
        message = (
            f"{len(stale)} shipped scores on {envs} are of another suite or environment version: "
            "run vr-bench leaderboard --rebuild"
        )
        if len(stale) == len(rows):
            raise InputError(message)
        warnings.warn(message, stacklevel=2)
    return pd.DataFrame(list(filter(_is_current, rows)))


def update_scores(scores: pd.DataFrame) -> None:
    """Put these rows in place of their like, and keep every other as it is."""
    new = [row | {"terms": terms(row["env"], row["protocol"])} for row in scores.to_dict("records")]
    merged = {tuple(row[name] for name in _KEY): row for row in _rows() + new}
    lines = [{"format": FORMAT_VERSION}, *(merged[key] for key in sorted(merged))]
    write_atomically(FILE, "".join(json.dumps(line) + "\n" for line in lines).encode())


def _is_current(row: dict[str, Any]) -> bool:
    return row["env"] in ENVS and row["terms"] == terms(row["env"], row["protocol"])


def _rows() -> list[Any]:
    return list(map(json.loads, FILE.read_text().splitlines()[1:]))
