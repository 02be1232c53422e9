"""Users' own code, named as `module:name` or `path/to/file.py:name`."""

import hashlib
import importlib
import os
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from time import time_ns
from types import ModuleType
from typing import Any

import numpy as np

from vr_envs.errors import InputError, unknown_name
from vr_envs.inputs.libraries import is_users_package, users_modules

IMPORTED_AT_NS = time_ns()  # any of our files that is newer may differ from the code in memory


def is_reference(value: Any) -> bool:
    """Whether a value reads `module:name` or `file.py:name`, as a path with a colon does not."""
    if not isinstance(value, str):
        return False
    source, _, name = value.rpartition(":")
    is_module = all(part.isidentifier() for part in source.split("."))
    return name.isidentifier() and (is_module or source.endswith(".py"))


def load_object(reference: str) -> Any:
    """The object that `reference` names. Modules are looked for in the working directory too."""
    if not is_reference(reference):
        raise InputError(f"{reference} should read module:name or path/to/file.py:name")
    source, _, name = reference.rpartition(":")
    try:
        module = _load_file(Path(source)) if source.endswith(".py") else _load_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        public = (each for each in vars(module) if not each.startswith("_"))
        raise unknown_name(f"name in {source}", name, public)
    return getattr(module, name)


def as_function(value: Any) -> Any:
    """A setting's function, whether it was given itself or by reference."""
    return load_object(value) if isinstance(value, str) else value


@contextmanager
def seeded_globals(*numbers: int) -> Iterator[None]:
    """Seed the global generators, from which users' code may draw, and put them back after."""
    seed = int(np.random.SeedSequence([int(each) for each in numbers]).generate_state(1)[0])
    with ExitStack() as restoring:
        restoring.callback(random.setstate, random.getstate())
        restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            restoring.callback(torch.set_rng_state, torch.get_rng_state())
        seed_globals(seed)
        yield


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def _load_module(name: str) -> ModuleType:
    folder, package = os.getcwd(), name.partition(".")[0]
    if folder not in sys.path:
        sys.path.append(folder)
    if name not in sys.modules or _is_anothers(package, folder):
        importlib.invalidate_caches()
        if _holds(folder, package):
            _search_first(folder)
    return importlib.import_module(name)


def _load_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve()
    source = path.read_bytes()
    # Named by content, so that an edited file is never served from memory or stale bytecode.
    name = f"_vr_user_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _search_first(str(path.parent))
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _search_first(folder: str) -> None:
    """As for a script, `import helper` finds the folder's own, and not one of the same name."""
    sys.path[:] = [folder, *(each for each in sys.path if each != folder)]
    names = users_modules()
    shadowed = {name for name in names if "." not in name and _is_anothers(name, folder)}
    for name in names:
        if name.partition(".")[0] in shadowed:
            del sys.modules[name]


def _is_anothers(package: str, folder: str) -> bool:
    """Whether the folder has a module of this name, and another of the user's is imported."""
    file = _holds(folder, package) if is_users_package(package) else None
    return file is not None and file != getattr(sys.modules[package], "__file__", None)


def _holds(folder: str, package: str) -> str | None:
    spec = PathFinder.find_spec(package, [folder])
    return spec.origin if spec else None
