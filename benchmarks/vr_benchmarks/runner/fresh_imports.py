"""Gives a piece of work its own copies of the user's modules, imported from disk as they are now.

So nothing depends on what a notebook imported earlier, or on another agent's helper of one name.
"""

import importlib
import os
import sys
import threading
from collections.abc import Callable, Collection
from itertools import takewhile
from types import ModuleType
from typing import NamedTuple, Self

from vr_benchmarks.runner.tracing import Result, Trace
from vr_envs.inputs.libraries import is_users_own, users_modules

# The import path, the working directory and the global generators belong to the whole process.
ONE_AT_A_TIME = threading.RLock()


class ImportPath(NamedTuple):
    """The user's folders on the import path, which travel to workers. Libraries' do not."""

    before_libraries: list[str]
    after_libraries: list[str]

    @classmethod
    def here(cls) -> Self:
        folders = list(map(os.path.abspath, sys.path))
        before = list(takewhile(is_users_own, folders))
        return cls(before, list(filter(is_users_own, folders[len(before) :])))

    def with_libraries(self) -> list[str]:
        own = list(map(os.path.abspath, sys.path))
        libraries = (each for each in own if not is_users_own(each))
        folders = [*self.before_libraries, *libraries, *self.after_libraries, *own, os.getcwd()]
        return list(dict.fromkeys(folders))


class FreshImports:
    """Calls share its modules and its trace, and leave the process's own modules as they were."""

    def __init__(self, import_path: ImportPath, packages: Collection[str] = ()) -> None:
        self.trace = Trace(packages)
        self._path = import_path.with_libraries()
        self._modules: dict[str, ModuleType] = {}
        importlib.invalidate_caches()

    def call(self, function: Callable[[], Result]) -> Result:
        with ONE_AT_A_TIME:
            self._swap()
            try:
                return self.trace.call(function)
            finally:
                self._swap()

    def _swap(self) -> None:
        modules = {name: sys.modules.pop(name) for name in users_modules()}
        sys.modules.update(self._modules)
        self._modules = modules
        self._path, sys.path[:] = list(sys.path), self._path
