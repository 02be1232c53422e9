"""The code that a run depends on: modules' files, and live objects."""

import ast
import io
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from pydantic import BaseModel

from vr_benchmarks.storage.fingerprints import bytes_digest, file_stamp, path_digest
from vr_envs.errors import InputError

_VERSIONED_ELSEWHERE = ("vr_envs", "vr_benchmarks")
_first_imports: dict[str, tuple[object, str]] = {}


def object_digest(value: Any) -> tuple[str, set[str]]:
    """Of an object and all that it holds, and the modules in which its classes and functions live.

    Code with no module to be imported from (a notebook's, a script's, a closure) counts by its
    bytecode and the values that it refers to.
    """
    pickler = _DescribingPickler(stream := io.BytesIO())
    try:
        pickler.dump(value)
    except Exception as error:
        raise InputError(f"cannot pickle {value!r}: {error}") from error
    return bytes_digest(stream.getvalue()), pickler.modules


def source_files(modules: Iterable[str]) -> set[Path]:
    """The files of these modules, and of those that they import, but for installed libraries."""
    files: set[Path] = set()
    for root in set(modules) - {"__main__"} - sys.stdlib_module_names:
        package = root.partition(".")[0]
        pending, seen = [root], {root}
        while pending:
            name = pending.pop()
            file = _module_file(name)
            is_ours = name.partition(".")[0] == package
            if file is None or not (is_ours or _is_users_own(name, file)):
                continue
            files.add(file)
            _refuse_if_edited_since_import(name, file)
            parent = name if file.stem == "__init__" else name.rpartition(".")[0]
            imported = set(_imports(file, file_stamp(file), parent)) - seen
            seen |= imported
            pending += imported
    return files


class _DescribingPickler(cloudpickle.Pickler):
    """Writes a stream that is only hashed, free of what differs from one process to the next."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return tuple, ((value.co_code, value.co_consts, value.co_names),)
        if isinstance(value, ModuleType):
            self._note(value.__name__)
            return str, (value.__name__,)
        if not isinstance(value, type | FunctionType):
            return super().reducer_override(value)
        if _is_importable(value):
            if self._note(value.__module__):
                return str, (value.__qualname__,)
        elif isinstance(value, type):
            return dict, (), (value.__name__, value.__bases__, _members(value))
        return super().reducer_override(value)

    def _note(self, module: str) -> bool:
        file = _module_file(module)
        is_users_own = file is not None and _is_users_own(module, file)
        if is_users_own:
            self.modules.add(module)
        return is_users_own


def _is_importable(value: type | FunctionType) -> bool:
    home = sys.modules.get(value.__module__) if value.__module__ != "__main__" else None
    with suppress(AttributeError):
        return attrgetter(value.__qualname__)(home) is value
    return False


def _members(cls: type) -> Any:
    if issubclass(cls, BaseModel):
        return repr(cls.model_fields)
    bookkeeping = ("__dict__", "__weakref__", "__slotnames__", "_abc_impl")
    return {name: member for name, member in vars(cls).items() if name not in bookkeeping}


def _module_file(name: str) -> Path | None:
    file = getattr(sys.modules[name], "__file__", None) if name in sys.modules else _find(name)
    return Path(file) if file and Path(file).is_file() else None


def _find(name: str) -> str | None:
    """Where a module would be imported from, without importing it or its parents."""
    package, *parts = name.split(".")
    if package in sys.stdlib_module_names or package == "__main__":
        return None
    loaded = sys.modules.get(package)
    spec = getattr(loaded, "__spec__", None) if loaded else find_spec(package)
    for part in parts:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or []))
    return spec.origin if spec else None


def _is_users_own(name: str, file: Path) -> bool:
    if name.partition(".")[0] == "vr_agents":
        return True
    return not name.startswith(_VERSIONED_ELSEWHERE) and not str(file).startswith(_libraries())


@cache
def _libraries() -> tuple[str, ...]:
    return (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def _refuse_if_edited_since_import(name: str, file: Path) -> None:
    # Otherwise the old code in memory would run under the new file's digest.
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if spec is None:
        return
    known_spec, known_digest = _first_imports.get(name, (None, ""))
    if known_spec is not spec:  # importlib.reload makes a new one
        _first_imports[name] = spec, path_digest(file)
    elif known_digest != path_digest(file):
        raise InputError(f"{file} was edited after this process imported it: reload or restart")


@lru_cache(maxsize=4096)
def _imports(file: Path, stamp: tuple[int, ...], package: str) -> list[str]:
    return (
        list(_imported_names(ast.parse(file.read_bytes()), package)) if file.suffix == ".py" else []
    )


def _imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):  # a relative import in a file that is in no package
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield module
                yield from (f"{module}.{alias.name}" for alias in node.names)
