"""The files that runs were made from, and whether they are still as they were."""

import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from vr_benchmarks.storage.fingerprints import ABSENT, path_digest


class Reads(NamedTuple):
    files: dict[str, str]  # each one's digest, by its absolute path
    folder: str  # the working directory
    host: str

    @classmethod
    def here(cls, files: Mapping[str, str]) -> Self:
        return cls(dict(files), os.getcwd(), platform.node())

    def by_place(self) -> dict[str, str]:
        """The digests, under names that outlast a move of the working directory."""
        return {place_of(path, self.folder): content for path, content in self.files.items()}

    def moved_here(self) -> dict[str, str]:
        """The digests by the paths that the files have if the working directory became this one."""
        return {os.path.abspath(place): content for place, content in self.by_place().items()}

    def hold_here(self) -> bool:
        """Whether a run in this working directory would read the same."""
        # In a copy of a project, a path that was written out in full still leads to the original.
        return all(_now(path) == known for path, known in self.moved_here().items()) and all(
            _now(path) in (known, ABSENT) for path, known in self.files.items()
        )

    def seen_now(self) -> dict[str, str]:
        """The present digest of each file that can be found, where it was or where it went."""
        was_renamed = self.host == platform.node() and not os.path.isdir(self.folder)
        now = {
            path: _now(place_of(path, self.folder) if was_renamed else path) for path in self.files
        }
        return {path: content for path, content in now.items() if content != ABSENT}


def place_of(path: str, folder: str) -> str:
    """Relative to the folder, for a path inside it, and otherwise as it is."""
    inside = folder.rstrip("/\\") + ("/" if folder.startswith("/") else "\\")
    return Path(path[len(inside) :]).as_posix() if path.startswith(inside) else path


def differing(known: Mapping[str, str], files: Mapping[str, str]) -> list[str]:
    """The names that have one digest in `known` and another in `files`."""
    return [name for name, content in files.items() if known.get(name, content) != content]


def _now(path: str) -> str:
    with suppress(OSError):
        return path_digest(path)
    return ABSENT
