"""Users' own code, named as `module:name` or `path/to/file.py:name`."""

import hashlib
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from vr_envs.errors import InputError, unknown_name


def load_object(reference: str) -> Any:
    """The object that `reference` names. Modules are looked for in the working directory too."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise InputError(f"{reference!r} should read module:name or path/to/file.py:name")
    try:
        module = _load_file(Path(source)) if source.endswith(".py") else _load_module(source)
    except Exception as error:
        raise InputError(f"cannot load {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        public = (each for each in vars(module) if not each.startswith("_"))
        raise unknown_name(f"name in {source}", name, public)
    return getattr(module, name)


def as_function(value: Any) -> Any:
    """A setting's function, whether it was given itself or by reference."""
    return load_object(value) if isinstance(value, str) else value


def _load_module(name: str) -> ModuleType:
    _search_also(os.getcwd())
    importlib.invalidate_caches()
    return importlib.import_module(name)


def _load_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve()
    source = path.read_bytes()
    # Named by content, so that an edited file is never served from memory or stale bytecode.
    name = f"_vr_user_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _search_also(str(path.parent))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _search_also(folder: str) -> None:
    if folder not in sys.path:
        sys.path.append(folder)
