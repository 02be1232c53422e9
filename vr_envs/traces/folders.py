"""The files under a path, each with the marks that change when it does."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from vr_envs.errors import InputError

MAX_FILE_BYTES = 250_000_000
MAX_TOTAL_BYTES = 4_000_000_000
MAX_ENTRIES = 50_000

_NOTES = ("readme", "license", "licence")
_NOT_DATA = (".md", ".pdf", ".png", ".jpg", ".svg", ".py", ".sh", ".ini", ".zip", ".gz")


class File(NamedTuple):
    """A file as it was when listed. While it compares equal, what was read from it still holds."""

    path: Path
    size: int
    modified_ns: int
    changed_ns: int
    inode: int
    is_readable: bool


def list_files(path: str | os.PathLike[str]) -> tuple[Path, tuple[File, ...]]:
    """The absolute path, and the file that it names or the visible files anywhere under it."""
    if not str(path).strip():
        raise InputError("the path is empty")
    root = Path(os.path.abspath(os.path.expanduser(path)))
    try:
        return root, tuple(_file(each, root) for each in (_walk(root) if root.is_dir() else [root]))
    except OSError as error:
        raise InputError(f"{error.filename}: {str(error.strerror).lower()}") from None


def data_files(path: str | os.PathLike[str]) -> tuple[Path, tuple[File, ...]]:
    """As `list_files`, less a folder's notes, pictures and scripts, and ready to be read."""
    root, files = list_files(path)
    files = tuple(file for file in files if file.path == root or not is_beside_data(file.path))
    if not files:
        raise InputError(f"{root}: no data files here")
    prepare_to_read(root, files)
    return root, files


def is_beside_data(path: Path) -> bool:
    """Whether a file is of a kind that data sets hold beside their data."""
    return path.stem.strip().lower() in _NOTES or path.suffix.lower() in _NOT_DATA


def prepare_to_read(root: Path, files: Iterable[File]) -> None:
    """Check the files' total size, and make it safe to remember what they hold."""
    files = list(files)
    if sum(file.size for file in files) > MAX_TOTAL_BYTES:
        raise InputError(f"{root}: over the limit of {MAX_TOTAL_BYTES / 1e9:g} GB of trace files")
    for file in files:
        # A run's identity follows the files that it opens, even when memory spares it the reading.
        with suppress(OSError):
            if file.path.is_file():
                file.path.open("rb").close()
    _outwait_the_clock([ns for file in files for ns in (file.modified_ns, file.changed_ns)])


def _outwait_the_clock(stamps_ns: list[int]) -> None:
    """An edit within one tick of the file system's clock after the last would leave no mark."""
    tick_s = 0.02 if any(stamp_ns % 10**9 for stamp_ns in stamps_ns) else 2.0
    now_ns = time.time_ns()
    age_s = min((abs(now_ns - stamp_ns) / 1e9 for stamp_ns in stamps_ns), default=tick_s)
    time.sleep(max(0, tick_s - age_s))


def _file(path: Path, root: Path) -> File:
    status = path.stat() if path == root or path.exists() else path.lstat()
    marks = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    return File(path, *marks, os.access(path, os.R_OK))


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
