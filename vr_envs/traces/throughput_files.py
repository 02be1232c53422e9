"""Throughput traces from files: Pensieve's two columns, Sabre's JSON, and plain CSV."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.inputs.files import is_json_number, read_json
from vr_envs.inputs.headers import (
    SECONDS,
    TIME_NAMES,
    Column,
    find_columns,
    from_first_numbers,
    names_in,
    scale_of,
    under_header,
)
from vr_envs.traces.folders import MAX_FILE_BYTES, File, data_files
from vr_envs.traces.rows import in_order, refuse_milliseconds, refuse_steps_back, rows_by_name
from vr_envs.traces.throughput import MAX_RATE_BPS, ThroughputTraces

_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_BPS = {f"{p}{unit}": factor for p, factor in _PREFIXES.items() for unit in ("bps", "bits")}
_UNITS = [*SECONDS, *_BPS]
_SPELLINGS = {
    "time": TIME_NAMES,
    "throughput": ("throughput", "bandwidth", "rate"),
    "trace": ("trace", "traceid", "user"),
}
_FORMATS = "a header with time and throughput_mbps, or no header and seconds and Mbit/s"

Series = tuple[np.ndarray, np.ndarray]  # times in seconds, rates in bit/s


def load_throughput_traces(path: str | os.PathLike[str]) -> ThroughputTraces:
    """The throughput traces in a file, or anywhere under a folder, in the order of their names."""
    return _read(*data_files(path))


@lru_cache(maxsize=4)
def _read(root: Path, files: tuple[File, ...]) -> ThroughputTraces:
    traces = {}
    for path, *_ in files:
        file_name = path.name if path == root else path.relative_to(root).as_posix()
        in_file = {"": _read_sabre(path)} if path.suffix.lower() == ".json" else _read_columns(path)
        for name, series in in_file.items():
            traces[f"{file_name}/{name}" if name else file_name] = series
    return ThroughputTraces.of({name: traces[name] for name in in_order(traces)})


def _read_sabre(path: Path) -> Series:
    periods = read_json(path, MAX_FILE_BYTES)
    if not isinstance(periods, list) or not periods:
        raise InputError(f"{path}: expected a list of duration_ms and bandwidth_kbps")
    keys, rows = ("duration_ms", "bandwidth_kbps"), [[0.0, 0.0]]
    for number, period in enumerate(periods, 1):
        for key in keys:
            if not isinstance(period, dict) or not is_json_number(period.get(key)):
                raise InputError(f"{path}, entry {number}: {key} should be a number")
        rows.append([period[key] for key in keys])
    durations_ms, rates_kbps = np.array(rows, float).T
    return np.cumsum(durations_ms) / 1e3, rates_kbps * 1e3


def _read_columns(path: Path) -> dict[str, Series]:
    text, found = _columns(DelimitedText.read(path, MAX_FILE_BYTES))
    time, rate = found["time"], found["throughput"]
    times, rates = text.numbers([time.position, rate.position]).T
    rate_scale = scale_of(text, rate, _BPS)
    is_rate = (rates >= 0) & (rates <= MAX_RATE_BPS / rate_scale)
    text.require(is_rate, "a rate should be from 0 to 100 Gbit/s; is its unit right?")
    times_s = times * scale_of(text, time, SECONDS)
    rows_of = {"": np.arange(len(text))}
    if "trace" in found:
        by_name = rows_by_name(text, {"trace": found["trace"]})
        rows_of = {name: rows for (name,), rows in by_name.items()}
    for name, rows in rows_of.items():
        refuse_steps_back(text, times_s, rows, f"the trace {name or path.name!r}")
    if not time.unit:
        refuse_milliseconds(text, times_s, rows_of.values())
    return {name: (times_s[rows], rates[rows] * rate_scale) for name, rows in rows_of.items()}


def _columns(whole: DelimitedText) -> tuple[DelimitedText, dict[str, Column]]:
    needed = {"time", "throughput"}
    text = under_header(whole, lambda header: names_in(header, _SPELLINGS, _UNITS) >= needed)
    if text is None:
        text = from_first_numbers(whole)
        if not text or text.header or text.width != 2:
            raise whole.error(0, f"not a throughput trace, which has {_FORMATS}")
        return text, {"time": Column(0, ""), "throughput": Column(1, "mbps")}
    found = find_columns(text, _SPELLINGS, _UNITS)
    name = text.header[found["throughput"].position]
    if not found["throughput"].unit or "Bps" in name:
        cause = "needs a unit of bits a second: name it throughput_mbps, _kbps or _bps"
        raise InputError(f"{text.path}: column {name!r} {cause}")
    return text, found
