"""A condition is an environment, a protocol, settings and a budget. Agents meet within one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from vr_benchmarks.reporting.markup import shown_value
from vr_benchmarks.reporting.wording import stated
from vr_benchmarks.storage.results import SIZES

# Each is named only where those before it leave unlike runs together.
_FALLBACKS = ["budget", "split", "train_once", "code", *SIZES, "network"]


def condition_columns(results: pd.DataFrame) -> list[str]:
    """The columns that tell this frame's conditions apart."""
    columns = ["env", "protocol", *results.attrs["settings"]]
    for name in _FALLBACKS:
        if name not in columns and results.groupby(columns, dropna=False)[name].nunique().max() > 1:
            columns.append(name)
    return [name for name in columns if results[name].nunique(dropna=False) > 1]


def swept_settings(results: pd.DataFrame) -> list[str]:
    """The settings that take several values while all else stays the same."""
    conditions = condition_columns(results)

    def varies(name: str) -> bool:
        groups = split_by(results, [each for each in conditions if each != name])
        return any(rows[name].nunique() > 1 for _, rows in groups)

    return [name for name in conditions if name in results.attrs["settings"] and varies(name)]


def split_by(results: pd.DataFrame, columns: Sequence[str]) -> list[tuple[str, pd.DataFrame]]:
    """The rows for each combination of values in `columns`, under a title that states it."""
    if not columns:
        return [("", results)]
    groups = results.groupby(list(columns), sort=False, dropna=False)
    return [(_title(dict(zip(columns, key, strict=True))), rows) for key, rows in groups]


def in_words(rows: pd.DataFrame, columns: Sequence[str]) -> str:
    """The condition that these rows share, for a paper: `number of users: 25, noise: -95 dBm`."""
    values = {name: rows[name].iloc[0] for name in columns}
    return ", ".join(
        value if name in ("env", "protocol") else stated(name.removeprefix("param."), value)
        for name, value in values.items()
        if not pd.isna(value)
    )


def common_ground(results: pd.DataFrame) -> str:
    """What every run in the frame shares, in one line."""
    columns = dict.fromkeys(
        ["env", "protocol", *SIZES, *results.attrs["settings"], "steps", "split"]
    )
    shared = (name for name in columns if results[name].nunique(dropna=False) == 1)
    return _title({name: results[name].iloc[0] for name in shared})


def paired_seeds(ours: pd.DataFrame, theirs: pd.DataFrame) -> list[int]:
    """The seeds on which two agents of one condition really met the same network.

    An agent's own settings may give it another on purpose, and the report names those.
    """
    first, second = (runs.drop_duplicates("seed").set_index("seed") for runs in (ours, theirs))
    seeds = first.index.intersection(second.index)
    own = [runs.get("own_settings", pd.Series([""])).fillna("").iloc[0] for runs in (first, second)]
    if own[0] != own[1]:
        return list(seeds)
    one, other = (runs.loc[seeds, "deployment"].to_numpy(float) for runs in (first, second))
    return list(seeds[np.isclose(one, other, rtol=1e-6, equal_nan=True)])


def _title(values: dict[str, Any]) -> str:
    return ", ".join(
        value if name in ("env", "protocol") else f"{name}={shown_value(value)}"
        for name, value in values.items()
        if not pd.isna(value)
    )
