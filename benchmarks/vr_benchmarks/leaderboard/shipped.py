"""The built-in agents' scores on the suite, which ship with the package."""

import json
from pathlib import Path

import pandas as pd

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.leaderboard.suite import definition
from vr_envs.errors import InputError

FILE = Path(__file__).with_name("scores.jsonl")  # a heading, then a line an agent and task
FORMAT_VERSION = 1
_KEY = ["protocol", "env", "agent"]


def read_scores() -> pd.DataFrame:
    """A row an agent and task, with a list of scores by seed."""
    rows = _current_rows()
    if not rows:
        raise InputError(
            "the shipped scores are of another suite or environment version: "
            "run vr-bench leaderboard --rebuild"
        )
    return pd.DataFrame(rows)


def update_scores(scores: pd.DataFrame) -> None:
    """Put these rows in place of their like, and keep the others that are still current."""
    merged = pd.DataFrame(_current_rows() + scores.to_dict("records"))
    rows = merged.drop_duplicates(_KEY, keep="last").sort_values(_KEY).to_dict("records")
    write_atomically(FILE, "".join(json.dumps(row) + "\n" for row in [_heading(), *rows]).encode())


def _heading() -> dict:
    return {"format": FORMAT_VERSION, "suite": definition()}


def _current_rows() -> list[dict]:
    heading, *rows = map(json.loads, FILE.read_text().splitlines())
    return rows if heading == _heading() else []
