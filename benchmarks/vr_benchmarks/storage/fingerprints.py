"""Digests of values and files, from which a run's identity is made."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np


def digest(value: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return bytes_digest(json.dumps(value, sort_keys=True).encode())


def path_digest(path: str | Path) -> str:
    """Of a file's contents, or of the names and contents of a folder's visible files."""
    path = Path(path)
    if not path.is_dir():
        return _file_digest(path, file_stamp(path))
    names = (each.relative_to(path) for each in path.rglob("*") if each.is_file())
    visible = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return digest({name.as_posix(): path_digest(path / name) for name in visible})


def as_json(value: Any) -> Any:
    """A value as JSON can hold it: arrays as lists, and other objects by name."""
    return json.loads(json.dumps(value, default=_simplify))


def _simplify(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    return getattr(value, "__name__", type(value).__name__)


def file_stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=65536)
def _file_digest(file: Path, stamp: tuple[int, ...]) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:20]


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
