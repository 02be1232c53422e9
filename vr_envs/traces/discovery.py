"""Finding the trace files under a path, and reading each in its format."""

import os
import warnings
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import Table
from vr_envs.traces import datasets
from vr_envs.traces.datasets import Viewing
from vr_envs.traces.plain_csv import COLUMNS_HELP, read_plain
from vr_envs.traces.tracks import HeadTraces, Track

MAX_FILE_BYTES = 250_000_000
MAX_TOTAL_BYTES = 4_000_000_000
MAX_ENTRIES = 50_000

READERS = {
    "Wu": datasets.read_wu,
    "plain": read_plain,
    "aggregated": datasets.read_aggregated,
    "Nasrabadi": datasets.read_nasrabadi,
    "Corbillon": datasets.read_corbillon,
}
_SUFFIXES = (".csv", ".tsv", ".txt")
_NOT_TRACES = ("videometa", "testinfo", "formanswers", "readme", "license", "licence")


class _File(NamedTuple):
    """A file, and the marks that change when it does."""

    path: Path
    size: int
    stamps: tuple[int, ...]


def load_traces(path: str | os.PathLike[str]) -> HeadTraces:
    """The head traces in a file, or anywhere under a folder.

    A damaged file is an error alone. Among sound ones it is left out with a warning, and listed
    in `.skipped`. A process reads a path once, and again only if its files change.
    """
    if not str(path).strip():
        raise InputError("the path of the head traces is empty")
    root = Path(os.path.abspath(os.path.expanduser(path)))
    traces, faults = _load(root, _list_files(root))
    if faults:
        more = f" (and {len(faults) - 1} more: see vr-bench traces)" if len(faults) > 1 else ""
        warnings.warn(f"skipped {faults[0]}{more}", stacklevel=2)
    return traces


def _list_files(root: Path) -> tuple[_File, ...]:
    try:
        files = []
        for path in _walk(root) if root.is_dir() else [root]:
            status = path.stat() if path == root or path.exists() else path.lstat()
            stamps = (status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
            files.append(_File(path, status.st_size, stamps))
    except OSError as error:
        raise InputError(f"{error.filename}: {str(error.strerror).lower()}") from None
    if sum(file.size for file in files if not _reason_to_pass(file.path)) > MAX_TOTAL_BYTES:
        raise InputError(f"{root}: over the limit of {MAX_TOTAL_BYTES / 1e9:g} GB of trace files")
    return tuple(files)


def _walk(root: Path) -> list[Path]:
    paths, folders, seen, entries = [], [root], {root.resolve()}, count(1)
    while folders:
        for entry in sorted(os.scandir(folders.pop()), key=lambda entry: entry.name):
            if next(entries) > MAX_ENTRIES:
                raise InputError(f"{root}: over the limit of {MAX_ENTRIES:,} files and folders")
            if entry.name.startswith((".", "__MACOSX", "~$")):
                continue
            path = Path(entry.path)
            if not entry.is_dir():
                paths.append(path)
            elif path.resolve() not in seen:  # links may run in a circle
                seen.add(path.resolve())
                folders.append(path)
    return sorted(paths)


def _reason_to_pass(path: Path) -> str:
    name = path.stem.strip().lower()
    if path.suffix.lower() not in _SUFFIXES or name in _NOT_TRACES:
        return "not a trace file"
    return "a practice clip" if name == f"{path.parent.name.lower()}_intro" else ""


@lru_cache(maxsize=4)
def _load(root: Path, files: tuple[_File, ...]) -> tuple[HeadTraces, list[str]]:
    found: list[tuple[Path, str, list[Viewing]]] = []
    skipped, faults = {}, []
    for path, _, _ in files:
        if path != root and (reason := _reason_to_pass(path)):
            skipped[path] = reason
            continue
        try:
            found.append((path, *_read_file(path)))
        except InputError as error:
            faults.append(str(error))
            skipped[path] = str(error).removeprefix(str(path)).lstrip(",: ")
    if not found:
        raise InputError(faults[0] if faults else f"{root}: no .csv, .tsv or .txt trace files here")
    tracks = _by_video(found, skipped)
    formats = Counter(format_name for path, format_name, _ in found if path not in skipped)
    return HeadTraces(tracks, formats, skipped), faults


def _read_file(path: Path) -> tuple[str, list[Viewing]]:
    lines = Table.read(path, MAX_FILE_BYTES)
    if not lines:
        raise InputError(f"{path}: the file is empty")
    for format_name, reader in READERS.items():
        viewings = reader(lines)
        if viewings:
            return format_name, viewings
        if viewings is not None:
            raise InputError(f"{path}: no rows below the header")
    raise lines.error(0, f"not a known trace format; a plain trace has the columns {COLUMNS_HELP}")


def _by_video(
    found: list[tuple[Path, str, list[Viewing]]], skipped: dict[Path, str]
) -> dict[str, dict[str, Track]]:
    """Tracks by video and viewer. Names that clash are told apart, and copies go to `skipped`."""
    formats_of = defaultdict(set)
    for _, format_name, viewings in found:
        for viewing in viewings:
            formats_of[viewing.video].add(format_name)
    tracks: dict[str, dict[str, Track]] = defaultdict(dict)
    for path, format_name, viewings in found:
        is_copy = True
        for video, viewer, track in viewings:
            by_viewer = tracks[f"{format_name}/{video}" if len(formats_of[video]) > 1 else video]
            if viewer in by_viewer and all(map(np.array_equal, by_viewer[viewer], track)):
                continue
            names = (f"{viewer} ({number})" if number > 1 else viewer for number in count(1))
            by_viewer[next(name for name in names if name not in by_viewer)] = track
            is_copy = False
        if is_copy:
            skipped[path] = "a copy of another file"
    return tracks
