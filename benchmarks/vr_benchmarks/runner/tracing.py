"""Records which of a user's files the user's code really imports, opens and lists."""

import os
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from types import FrameType
from typing import Any, TypeVar

from platformdirs import user_cache_dir

from vr_benchmarks.storage.fingerprints import ABSENT, path_digest
from vr_envs.inputs.libraries import is_users_own

Result = TypeVar("Result")

_WRITING = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_EVENTS = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.remove"}
_SYSTEM = ("/proc/", "/sys/", "/etc/", "/usr/share/", "/usr/lib", user_cache_dir("vr-envs"))
# These read source and caches for their own ends, and only the first time in a process.
_INTROSPECTING = ("numba", "vr_envs.jit", "linecache", "importlib.metadata")
_active: "Trace | None" = None


class Trace:
    """It adds up over calls, because code may keep what it read in an earlier one."""

    def __init__(self, packages: Collection[str] = ()) -> None:
        self._packages = packages  # installed ones whose code counts as the user's
        self._read: dict[str, str] = {}  # each file's digest when it was first opened
        self._changed: set[str] = set()  # opened again, with other contents
        self._listed: set[str] = set()
        self._written: set[str] = set()
        self._bystanders: set[int | None] = set()

    def call(self, function: Callable[[], Result]) -> Result:
        global _active
        _listen()
        self._bystanders = {each.ident for each in threading.enumerate()} - {threading.get_ident()}
        _active = self
        try:
            return function()
        finally:
            _active = None

    def files(self) -> dict[str, str]:
        """The digest of each input, by its absolute path. What the code wrote is no input."""
        files = {path: known for path, known in self._read.items() if not self.has_written(path)}
        for folder in self._listed - set(map(os.path.dirname, self._written)):
            # Only names like those that it read count, so that a log beside them does not.
            read = (path for path in list(files) if os.path.dirname(path) == folder)
            suffixes = {os.path.splitext(path)[1] for path in read} - {".py"}
            if os.path.isdir(folder) and not os.listdir(folder) and not self.has_written(folder):
                suffixes.add("")
            for pattern in (os.path.join(folder, f"*{suffix}") for suffix in suffixes):
                files[pattern] = path_digest(pattern)
        return files

    def changed(self) -> list[str]:
        """The inputs that were read with two different contents."""
        return sorted(path for path in self._changed if not self.has_written(path))

    def has_written(self, path: str) -> bool:
        """Whether the code wrote or made this, or a folder above it."""
        parent = os.path.dirname(path)
        return path in self._written or (parent != path and self.has_written(parent))

    def note(self, event: str, arguments: tuple[Any, ...], frame: FrameType | None) -> None:
        target = arguments[1 if event == "os.rename" else 0]
        if isinstance(target, int) or threading.get_ident() in self._bystanders:
            return
        path = os.path.abspath(os.fsdecode(target or "."))
        if path.startswith(_SYSTEM) or not is_users_own(path):
            return
        if "__pycache__" in path:
            if event == "open" and path.endswith(".pyc") and not arguments[2] & _WRITING:
                # Bytecode outlives an edit within the same second. Python then reads the source.
                raise FileNotFoundError(path)
        elif event == "open" and not arguments[2] & _WRITING:
            if not os.path.isdir(path) and self._is_for_user(frame, path.endswith(".py")):
                self.note_read(path)
        elif event in ("os.listdir", "os.scandir"):
            if frame and "importlib" not in _module_name(frame) and self._is_for_user(frame, False):
                self._listed.add(path)
        elif event != "os.mkdir" or not os.path.exists(path):
            self._written.add(path)

    def note_written(self, path: str) -> None:
        self._written.add(path)

    def note_read(self, path: str) -> None:
        content = ABSENT
        with suppress(OSError):
            content = path_digest(path)
        if self._read.setdefault(path, content) != content:
            self._changed.add(path)

    def _is_for_user(self, frame: FrameType | None, is_source: bool) -> bool:
        """Whether the user's code is behind an access, or the access is to load that code."""
        while frame is not None and frame.f_code is not Trace.call.__code__:
            name, file = _module_name(frame), frame.f_globals.get("__file__")
            is_users = is_users_own(os.path.abspath(file)) if file else name == "__main__"
            if is_users or name.partition(".")[0] in self._packages:
                return True
            if name.startswith(_INTROSPECTING) or (file and frame.f_code.co_name == "<module>"):
                return False
            frame = frame.f_back
        return is_source or frame is None  # which is in a thread that the code started


def _module_name(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so there is one, which does nothing between traces."""
    busy = threading.local()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and (trace := _active) and not getattr(busy, "noting", False):
            busy.noting = True
            try:
                trace.note(event, arguments, sys._getframe().f_back)
            finally:
                busy.noting = False

    sys.addaudithook(hook)
