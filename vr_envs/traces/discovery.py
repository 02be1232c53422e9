"""Telling the head traces under a path from its other files, and reading each in its format."""

import os
import re
import warnings
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import count
from pathlib import Path

import numpy as np

from vr_envs.errors import InputError
from vr_envs.inputs.delimited import DelimitedText
from vr_envs.traces import datasets, disk_cache, folders
from vr_envs.traces.datasets import Viewing
from vr_envs.traces.disk_cache import Loaded
from vr_envs.traces.folders import File
from vr_envs.traces.plain_csv import COLUMNS_HELP, read_plain
from vr_envs.traces.tracks import HeadTraces, Track

READERS = {
    "Wu": datasets.read_wu,
    "plain": read_plain,
    "Nasrabadi": datasets.read_nasrabadi,
    "Corbillon": datasets.read_corbillon,
    "aggregated": datasets.read_aggregated,
}
_SUFFIXES = (".csv", ".tsv", ".txt")
_NOT_TRACES = ("videometa", "testinfo", "formanswers")
_UNKNOWN = "not in a known trace format"

Found = tuple[Path, str, list[Viewing]]  # a file, its format and what it holds


def load_traces(path: str | os.PathLike[str]) -> HeadTraces:
    """The head traces in a file, or anywhere under a folder.

    A damaged trace file is an error alone. Among sound ones it is left out with a warning, and
    listed in `.skipped`, as unrelated files are. Files are read again only if they change.
    """
    root, files = folders.list_files(path)
    folders.prepare_to_read(root, (file for file in files if not _reason_to_pass(file.path, root)))
    traces, doubts = _load(root, files)
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return traces


def read_file(text: DelimitedText) -> tuple[str, list[Viewing]] | None:
    """A file's format and its viewings, or None if it is in no known format."""
    for format_name, reader in READERS.items():
        if viewings := reader(text):
            return format_name, viewings
    return None


@lru_cache(maxsize=4)
def _load(root: Path, files: tuple[File, ...]) -> Loaded:
    loaded = disk_cache.recall(root, files)
    if loaded is None:
        loaded = _read_all(root, [file.path for file in files])
        disk_cache.keep(root, files, loaded)
    return loaded


def _reason_to_pass(path: Path, root: Path) -> str:
    name = path.stem.strip().lower()
    if path == root:
        return ""
    if path.suffix.lower() not in _SUFFIXES or name in _NOT_TRACES or folders.is_beside_data(path):
        return "not a trace file"
    return "a practice clip" if name == f"{path.parent.name.lower()}_intro" else ""


def _read_all(root: Path, paths: list[Path]) -> Loaded:
    skipped = {path: reason for path in paths if (reason := _reason_to_pass(path, root))}
    found: list[Found] = []
    damaged, unreadable, unknown = {}, {}, {}
    for path in [path for path in paths if path not in skipped]:
        try:
            text = DelimitedText.read(path, folders.MAX_FILE_BYTES)
        except InputError as error:
            unreadable[path] = str(error)
            continue
        try:
            if contents := read_file(text):
                found.append((path, *contents))
            else:
                unknown[path] = f"{path}: {_UNKNOWN}"
        except InputError as error:
            damaged[path] = str(error)
    if not found:
        if damaged or (unreadable and not unknown):
            raise InputError(next(iter((damaged or unreadable).values())))
        raise _nothing_found(root, unknown)
    for path, message in sorted((damaged | unreadable | unknown).items()):
        skipped[path] = message.removeprefix(str(path)).lstrip(",: ")
    faults = [*damaged.values(), *_among_traces(found, unreadable, unknown)]
    doubts = sorted({viewing.doubt for _, _, viewings in found for viewing in viewings} - {""})
    if faults:
        more = f" (and {len(faults) - 1} more: see vr-bench traces)" if len(faults) > 1 else ""
        doubts.append(f"skipped {faults[0]}{more}")
    tracks = _by_video(found, skipped)
    formats = Counter(format_name for path, format_name, _ in found if path not in skipped)
    return HeadTraces(tracks, formats, skipped), doubts


def _nothing_found(root: Path, unknown: dict[Path, str]) -> InputError:
    if not unknown:
        return InputError(f"{root}: no .csv, .tsv or .txt trace files here")
    cause = _UNKNOWN if root in unknown else f"its files are {_UNKNOWN}"
    return InputError(f"{root}: {cause}; a plain trace has a header with {COLUMNS_HELP}")


def _among_traces(
    found: list[Found], unreadable: dict[Path, str], unknown: dict[Path, str]
) -> list[str]:
    """The faults of files that, by their folder and name, may be traces damaged past knowing."""

    def pattern(path: Path) -> str:
        return re.sub(r"\d+", "0", path.name)

    places = {(path.parent, pattern(path)) for path, _, _ in found}
    parents, patterns = map(set, zip(*places, strict=True))
    return [
        *(unreadable[p] for p in unreadable if p.parent in parents or pattern(p) in patterns),
        *(unknown[p] for p in unknown if (p.parent, pattern(p)) in places),
    ]


def _by_video(found: list[Found], skipped: dict[Path, str]) -> dict[str, dict[str, Track]]:
    """Tracks by video and viewer. Names that clash are told apart, and copies go to `skipped`."""
    formats_of = defaultdict(set)
    for _, format_name, viewings in found:
        for viewing in viewings:
            formats_of[viewing.video].add(format_name)
    tracks: dict[str, dict[str, Track]] = defaultdict(dict)
    for path, format_name, viewings in found:
        is_copy = True
        for video, viewer, track, _ in viewings:
            by_viewer = tracks[f"{format_name}/{video}" if len(formats_of[video]) > 1 else video]
            if viewer in by_viewer and all(map(np.array_equal, by_viewer[viewer], track)):
                continue
            names = (f"{viewer} ({number})" if number > 1 else viewer for number in count(1))
            by_viewer[next(name for name in names if name not in by_viewer)] = track
            is_copy = False
        if is_copy:
            skipped[path] = "a copy of another file"
    return tracks
