"""Tells a user's own files and modules from installed libraries, and from this project's."""

import os
import sys
import sysconfig
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

OUR_PACKAGES = ("vr_envs", "vr_agents", "vr_benchmarks")
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}


@lru_cache(maxsize=16384)
def is_users_own(path: str) -> bool:
    """Whether an absolute path lies outside Python, every installed library and our packages."""
    real = Path(os.path.realpath(path))
    for each in (real, *real.parents):
        if each.name in _INSTALL_FOLDERS or each in _fixed_folders():
            return False
        if each.name.partition(".")[0] in _installed_in(each.parent):
            return False
    return True


def users_modules() -> list[str]:
    """The names of the imported modules that are a user's own, but for the running script."""
    names = list(sys.modules)
    packages = {name for name in names if "." not in name and is_users_package(name)}
    return [name for name in names if name.partition(".")[0] in packages] if packages else []


def is_users_package(name: str) -> bool:
    """Whether a top-level name is imported, and from a user's own file or folder."""
    if name in ("__main__", "__mp_main__"):
        return False
    members = getattr(sys.modules.get(name), "__dict__", {})
    places = [members["__file__"]] if members.get("__file__") else list(members.get("__path__", []))
    return bool(places) and all(map(is_users_own, places))


@cache
def _fixed_folders() -> set[Path]:
    stdlib = Path(sysconfig.get_path("stdlib"))
    specs = filter(None, map(find_spec, OUR_PACKAGES))
    ours = (Path(folder) for spec in specs for folder in spec.submodule_search_locations or [])
    windows_extensions = Path(sys.base_prefix, "DLLs")
    return {folder.resolve() for folder in (stdlib, windows_extensions, *ours)}


@lru_cache(maxsize=4096)
def _installed_in(folder: Path) -> set[str]:
    """What pip put in a folder of any name, as a cluster's modules on PYTHONPATH often are."""
    if str(folder) not in map(os.path.realpath, sys.path):
        return set()
    names = set()
    for info in folder.glob("*.dist-info"):
        record = info / "RECORD"
        lines = record.read_text("utf-8").splitlines() if record.is_file() else []
        names |= {line.partition("/")[0].partition(".")[0] for line in lines}
        names.add(info.name.partition("-")[0])
    return names - {""}
