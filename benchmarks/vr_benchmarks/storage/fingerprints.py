"""Digests of values and files, from which a run's identity is made."""

import hashlib
import json
import os
from functools import lru_cache
from pathlib import Path
from time import time_ns
from typing import Any

import numpy as np

ABSENT = ""  # the digest of a file that is not there
_SETTLED_NS = 2 * 10**9  # until then, a second edit may leave a file's times as they are


def digest(value: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return bytes_digest(json.dumps(value, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def path_digest(path: str | Path) -> str:
    """Of a file's contents, of a folder's visible files, or of the names in `DIR/*.EXT`."""
    path = os.fspath(path)
    if os.path.isfile(path):
        stamp = file_stamp(path)
        is_settled = time_ns() - max(stamp[2:]) > _SETTLED_NS
        return _known_file_digest(path, stamp) if is_settled else _file_digest(path)
    if os.path.isdir(path):
        return digest({name: path_digest(os.path.join(path, name)) for name in _visible(path)})
    folder, pattern = os.path.split(path)
    if pattern.startswith("*") and os.path.isdir(folder):
        return digest([name for name in _visible(folder) if name.endswith(pattern[1:])])
    return ABSENT


def file_stamp(file: str | Path) -> tuple[int, ...]:
    status = os.stat(file)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def as_json(value: Any) -> Any:
    """A value as JSON can hold it: arrays as lists, and other objects by name."""
    return json.loads(json.dumps(value, default=_simplify))


def _simplify(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    return getattr(value, "__name__", type(value).__name__)


def _visible(folder: str) -> list[str]:
    return sorted(name for name in os.listdir(folder) if not name.startswith((".", "__pycache__")))


def _file_digest(file: str) -> str:
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:20]


@lru_cache(maxsize=65536)
def _known_file_digest(file: str, stamp: tuple[int, ...]) -> str:
    return _file_digest(file)
