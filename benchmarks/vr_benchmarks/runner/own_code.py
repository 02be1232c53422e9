"""The digest of the parts of this project that decide a score, since users edit those too."""

import os
import sys
from functools import cache, lru_cache
from pathlib import Path
from time import time_ns

import vr_agents
import vr_envs
from vr_benchmarks.storage.fingerprints import digest, path_digest
from vr_envs.errors import InputError
from vr_envs.inputs.user_code import IMPORTED_AT_NS

_BENCHMARKS = Path(__file__).parents[1]
_FOLDERS = [*vr_envs.__path__, *vr_agents.__path__, str(_BENCHMARKS / "metrics")]
_DECIDING = ("making.py", "protocols.py", "setup.py", "supervising.py")
_FILES = [_BENCHMARKS / "runner" / name for name in _DECIDING]
_checked: set[str] = set()


def code_digest() -> str:
    """Of the files on disk, or an InputError if the code in memory may be older."""
    _refuse([path for path, content in _on_disk().items() if _at_first().get(path) != content])
    return loaded_code_digest()


def loaded_code_digest() -> str:
    """Of the files as this process first found them, or an InputError if it imported others."""
    return _digest_after_imports(len(sys.modules))


def package_digest(package: str) -> str:
    """Of an imported package's source."""
    module = sys.modules[package]
    files = [file for folder in getattr(module, "__path__", []) for file in _sources(folder)]
    return digest([path_digest(file) for file in files or [Path(str(module.__file__))]])


@lru_cache(maxsize=1)
def _digest_after_imports(count: int) -> str:
    loaded = _loaded() & _at_first().keys() - _checked
    _refuse([path for path in loaded if path_digest(path) != _at_first()[path]])
    _checked.update(loaded)
    return digest(list(_at_first().values()))


@cache
def _at_first() -> dict[str, str]:
    digests = _on_disk()
    loaded = _loaded() & digests.keys()
    _refuse([path for path in loaded if IMPORTED_AT_NS < os.stat(path).st_mtime_ns <= time_ns()])
    return digests


def _on_disk() -> dict[str, str]:
    files = [*(file for folder in _FOLDERS for file in _sources(folder)), *_FILES]
    return {str(file): path_digest(file) for file in files if file.parent.name != "rendering"}


def _sources(folder: str | Path) -> list[Path]:
    return sorted(Path(folder).rglob("*.py"), key=Path.as_posix)


def _loaded() -> set[str]:
    ours = (module for name, module in list(sys.modules.items()) if name.startswith("vr_"))
    return {getattr(module, "__file__", "") for module in ours}


def _refuse(edited: list[str]) -> None:
    if edited:
        raise InputError(f"{edited[0]} was edited after this process imported it: restart Python")
