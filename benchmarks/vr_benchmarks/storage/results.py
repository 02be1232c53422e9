"""Stored runs as a data frame with a row a run, and as results.csv."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vr_benchmarks.metrics.record import Record
from vr_benchmarks.storage.claims import BOUND, Entry
from vr_benchmarks.storage.outputs import csv_bytes, publish
from vr_benchmarks.storage.run_files import StoredRun, read_record
from vr_benchmarks.storage.showing import Shown, current, hidden_labels
from vr_benchmarks.storage.store import Store
from vr_envs.errors import InputError

SIZES = ["num_sbs", "num_users"]
_LEADING = ["env", "agent", "protocol", "seed"]
_SCORES = ["score", "final_score"]


def load_results(folder: str | Path) -> pd.DataFrame:
    """A row for each current run in a results folder."""
    return current_results(Store(folder))


def load_run(folder: str | Path, run: str) -> Record:
    """The whole summary and the arrays of the run that a row's `run` column names."""
    path = Path(folder, "runs", f"{run}.npz")
    if not path.is_file():
        raise InputError(f"{folder} holds no run {run}")
    return read_record(path)


def current_results(store: Store) -> pd.DataFrame:
    runs = store.runs()
    commands = store.commands(runs)
    if not any(command.claims for command in commands):
        raise InputError(f"{store.folder} holds no results of `vr-bench run`")
    shown = current(commands, runs)
    frame = results_frame(store, shown)
    frame.attrs["hidden"] = hidden_labels(commands, runs, shown)
    return frame


def write_results_csv(store: Store) -> pd.DataFrame:
    """Written again if another command ended meanwhile, whose rows this one may have missed."""
    while True:
        commands = store.command_names()
        frame = current_results(store)
        publish(store.folder, {"results.csv": csv_bytes(frame)}, set_aside=True)
        if store.command_names() == commands:
            return frame


def results_frame(store: Store, shown: Sequence[Shown]) -> pd.DataFrame:
    """Its `attrs` hold the `settings` that were given, each environment's `scoring`, the
    `measures`, all the `labels`, those with `failed` runs, and those with `hidden` ones."""
    bounds = {each.entry.experiment: each.runs for each in shown if each.entry.label == BOUND}
    shown = [each for each in shown if each.entry.label != BOUND]
    given = (name for entry, runs in shown if runs for name in entry.settings)
    settings = list(dict.fromkeys(given))
    rows = [
        _row(store, entry, run, settings, bounds.get(entry.bound or "", {}).get(seed))
        for entry, runs in shown
        for seed, run in runs.items()
    ]
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=_LEADING + settings + _SCORES)
    summaries = {entry.env: run.summary for entry, runs in shown for run in runs.values()}
    failures = store.failures()
    frame.attrs = {
        "settings": settings,
        "scoring": {env: summary["scoring"] for env, summary in summaries.items()},
        "measures": {k: v for each in summaries.values() for k, v in each["measures"].items()},
        "labels": sorted({name for entry, _ in shown for name in (entry.label, entry.family)}),
        "failed": sorted({each.entry.label for each in shown if _has_failed(each, failures)}),
        "hidden": [],
    }
    return frame


def cell(value: Any) -> Any:
    """A setting in one cell: a number or text as it is, and anything else as JSON."""
    return value if isinstance(value, str | int | float) else json.dumps(value)


def assignments(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={cell(value)}" for name, value in values.items())


def _has_failed(shown: Shown, failures: set[tuple[str, str]]) -> bool:
    seeds = {seed for experiment, seed in failures if experiment == shown.entry.experiment}
    return bool(seeds and seeds - set(map(str, shown.runs)))


def _row(
    store: Store, entry: Entry, run: StoredRun, settings: list[str], bound: StoredRun | None
) -> dict[str, Any]:
    summary = run.summary
    values = summary["config"] | entry.replaced | entry.settings
    row = {"env": entry.env, "agent": entry.label, "protocol": entry.protocol, "seed": run.seed}
    if entry.training is not None:
        row["training"] = entry.training
    row |= {name: cell(values[name]) for name in settings if name in values}
    row |= {name: summary[name] for name in _SCORES}
    if bound is not None:
        row |= {name: bound.summary[name] for name in ("bound", "final_bound")}
    row |= {name: summary[name] for name in (*summary["measures"], "decision_s", "wall_s")}
    steps = summary["trained_slots" if entry.protocol == "holdout" else "slots"]
    row |= {name: values[name] for name in SIZES} | {
        "privileged": entry.privileged,
        "steps": float("nan") if steps is None else steps,
        "budget": entry.budget,
        "train_once": entry.train_once,
        "split": summary["split"],
        "env_seed": summary["env_seed"],
        "network": entry.network[:8],
        "deployment": summary.get("deployment", float("nan")),
        "code": entry.code[:8],
        "run": run.name,
    }
    row |= {name: summary[name] for name in ("training_s", "resumed") if name in summary}
    extras = {"trained_at": entry.trained_at, "keep_best": summary.get("keep_best")}
    row |= {name: value for name, value in extras.items() if value}
    if (checkpoint := store.checkpoint_path(run)).exists():
        row["checkpoint"] = str(checkpoint)
    if entry.family != entry.label:
        row["family"] = entry.family
    if entry.own_settings:
        row["own_settings"] = assignments(entry.own_settings)
    row |= {f"param.{name}": cell(value) for name, value in entry.hyperparameters.items()}
    return row | {f"mean_{name}": mean for name, mean in summary["infos"].items()}
