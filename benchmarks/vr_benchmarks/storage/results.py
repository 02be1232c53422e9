"""Stored runs as a data frame with a row a run, and as results.csv."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.storage.store import Entry, Record, Store

_LEADING = ["env", "agent", "protocol", "seed"]
_SCORES = ["score", "final_score"]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def load_results(folder: str | Path) -> pd.DataFrame:
    """A row for each current run in a results folder."""
    store = Store(folder)
    return results_frame(store, store.entries())


def load_run(folder: str | Path, run: str) -> Record:
    """The whole summary and the arrays of the run that a row's `run` column names."""
    series, _, seed = run.partition("/")
    return Store(folder).read(series, int(seed))


def results_frame(store: Store, entries: Sequence[Entry], seeds: int | None = None) -> pd.DataFrame:
    """The entries' runs, or their first `seeds`. `attrs["settings"]` lists the settings."""
    settings = list(dict.fromkeys(name for entry in entries for name in entry.settings))
    rows = [row for entry in entries for row in _rows(store, entry, settings, seeds)]
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=_LEADING + settings + _SCORES)
    frame.attrs["settings"] = settings
    return frame


def write_results_csv(store: Store) -> None:
    write_csv(load_results(store.folder), store.folder / "results.csv")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text_columns = frame.select_dtypes(exclude=["number", "bool"])
    safe = frame.assign(**{name: frame[name].map(_as_text) for name in text_columns})
    write_atomically(path, safe.to_csv(index=False).encode())


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _rows(
    store: Store, entry: Entry, settings: list[str], seeds: int | None
) -> Iterator[dict[str, Any]]:
    values = entry.defaults | entry.settings
    bounded = set(store.seeds(entry.bound)) if entry.bound else set()
    for seed in store.seeds(entry.series):
        if seeds is not None and seed >= seeds:
            break
        summary = store.read(entry.series, seed, with_arrays=False).summary
        row = {"env": entry.env, "agent": entry.label, "protocol": entry.protocol, "seed": seed}
        row |= {name: cell(values[name]) for name in settings if name in values}
        row |= {name: summary[name] for name in _SCORES}
        if entry.bound and seed in bounded:
            bounds = store.read(entry.bound, seed).summary
            row |= {name: bounds[name] for name in ("bound", "final_bound")}
        row |= {name: summary[name] for name in ("jain_fairness", "satisfied_share", "decision_s")}
        row |= {
            "wall_s": summary["wall_s"],
            "privileged": entry.privileged,
            "steps": entry.budget["steps"] if entry.protocol == "holdout" else summary["slots"],
            "split": summary["split"],
            "env_seed": summary["env_seed"],
            "run": f"{entry.series}/{seed}",
        }
        if (checkpoint := store.checkpoint_path(entry.series, seed)).exists():
            row["checkpoint"] = str(checkpoint)
        if entry.family != entry.label:
            row["family"] = entry.family
        row |= {f"param.{name}": cell(value) for name, value in entry.hyperparameters.items()}
        yield row | {f"mean_{name}": mean for name, mean in summary["infos"].items()}


def cell(value: Any) -> Any:
    """A setting in one cell: a number or text as it is, and anything else as JSON."""
    return value if isinstance(value, str | int | float) else json.dumps(value)
