"""Writes tables and figures into a folder, and never over a file that is somebody's own."""

import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import pandas as pd

from vr_agents.checkpoints.files import write_atomically
from vr_benchmarks.storage import format1
from vr_benchmarks.storage.fingerprints import ABSENT, bytes_digest, digest, path_digest

_RECEIPTS = "commands/written"  # an empty file for each name and content that we wrote
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def publish(
    folder: str | Path,
    files: Mapping[str, bytes],
    *,
    replacing: Collection[str] = (),
    set_aside: bool = False,
) -> dict[str, Path]:
    """Write the files, by their names within the folder, and return where each went.

    A file in the way that we did not write, or that has been edited, stays, and ours gets another
    name. With `set_aside` it moves to kept/, as it does where release 0.1.0 wrote with no receipts.
    Our earlier files in the subfolders `replacing` are removed.
    """
    folder = Path(folder)
    (folder / _RECEIPTS).mkdir(parents=True, exist_ok=True)
    if set_aside or format1.has_index(folder):
        _set_aside(folder, [name for name in files if _is_foreign(folder, folder / name)])
    paths = {name: _free_path(folder, folder / name) for name in files}
    for name, path in paths.items():
        _receipt(folder, path, bytes_digest(files[name])).touch()
        write_atomically(path, files[name])
        if path != folder / name:
            warnings.warn(f"{folder / name} is yours, so ours is {path.name}", stacklevel=2)
    for path in {path for name in replacing for path in (folder / name).glob("[!.]*")}:
        if path not in paths.values() and not _is_foreign(folder, path):
            path.unlink(missing_ok=True)
    return paths


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text_columns = frame.select_dtypes(exclude=["number", "bool"])
    safe = frame.assign(**{name: frame[name].map(_as_text) for name in text_columns})
    return safe.to_csv(index=False).encode()


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _is_foreign(folder: Path, path: Path) -> bool:
    found = path_digest(path)
    return found != ABSENT and not _receipt(folder, path, found).exists()


def _receipt(folder: Path, path: Path, content_digest: str) -> Path:
    return folder / _RECEIPTS / digest([path.name, content_digest])


def _free_path(folder: Path, path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], others) if not _is_foreign(folder, each))


def _set_aside(folder: Path, names: list[str]) -> None:
    for name in names:
        (folder / "kept").mkdir(exist_ok=True)
        with suppress(FileNotFoundError):  # another command has just moved it
            kept = f"{path_digest(folder / name)[:6]}-{Path(name).name}"
            (folder / name).replace(folder / "kept" / kept)
    if names:
        warnings.warn(f"moved the earlier {', '.join(names)} to {folder / 'kept'}", stacklevel=3)
