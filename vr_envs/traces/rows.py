"""Sorting a file's rows into series: by the names in them, and in time."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.inputs.headers import Column

MAX_CLOCK_S = 1e11  # a Unix time in milliseconds is above it


def in_order(names: Iterable[str]) -> list[str]:
    """Sorted with 2 before 10."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name))


def rows_by_name(
    text: DelimitedText, columns: Mapping[str, Column]
) -> dict[tuple[str, ...], np.ndarray]:
    """The rows of each combination of names in `columns`, whose keys say what is named."""
    names = text.names([column.position for column in columns.values()])
    combinations = list(zip(*names.T.tolist(), strict=True))
    numbers = {each: number for number, each in enumerate(dict.fromkeys(combinations))}
    series = np.fromiter(map(numbers.__getitem__, combinations), int)
    groups = np.split(np.argsort(series, kind="stable"), np.cumsum(np.bincount(series))[:-1])
    rows_of = dict(zip(numbers, groups, strict=True))
    # With "Ann" beside "ann", one series would pass for two.
    spellings: dict[tuple[str, str], str] = {}
    for combination, rows in rows_of.items():
        for kind, name in zip(columns, combination, strict=True):
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            first = spellings.setdefault((kind, key), name)
            if first != name:
                raise text.error(rows[0], f"the {kind} {name!a} is also spelt {first!a}; use one")
    return rows_of


def refuse_steps_back(
    text: DelimitedText, times_s: np.ndarray, rows: np.ndarray, series: str
) -> None:
    """Refuse the `rows` of one series if their time ever runs backwards."""
    for at in np.flatnonzero(np.diff(times_s[rows]) < 0)[:1]:
        raise text.error(rows[at + 1], f"time runs backwards in {series}; sort its rows by time")


def refuse_milliseconds(
    text: DelimitedText,
    times: np.ndarray,
    series: Collection[np.ndarray],
    max_step_s: float = 60.0,
    min_steps: int = 10,
) -> None:
    """Refuse times without a unit that are too large, or too far apart, to be seconds.

    Series of `min_steps` or fewer are waypoints, which may well be far apart.
    """
    steps = np.concatenate([np.diff(times[rows]) for rows in series])
    if len(steps) > min_steps * len(series) and np.median(steps) > max_step_s:
        seen = f"rows are {np.median(steps):g} apart in time"
    elif times.max() > MAX_CLOCK_S:
        seen = f"a time is {times.max():g}"
    else:
        return
    fix = "in a header, name the column time_ms, or time_s if seconds"
    raise InputError(f"{text.path}: {seen}, which looks like milliseconds; {fix}")
