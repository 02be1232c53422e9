"""How this project's Numba functions are compiled, cached and called.

Compiled code runs without Numba's reference counting, so it cannot allocate: callers pass every
array in, scratch space included.
"""

import hashlib
import os
import pkgutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_NUMBA_CONFIG: Any = numba.config
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"contract"},
    "no_cfunc_wrapper": True,
}


def stage(function: Function) -> Function:
    """Compile a part of a kernel. It is inlined there, and runs as plain Python elsewhere."""
    return cast(Function, numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    users_folder = _NUMBA_CONFIG.CACHE_DIR
    # Numba notices edits only in a function's own file, so the folder is named by all of them.
    version = _source_digest("vr_envs") + _source_digest(function.__module__.partition(".")[0])
    _NUMBA_CONFIG.CACHE_DIR = os.path.join(users_folder or user_cache_dir("vr-envs"), version)
    with suppress(RuntimeError):  # no folder is writable: each process compiles for itself
        compiled.enable_caching()
    _NUMBA_CONFIG.CACHE_DIR = users_folder
    return cast(Function, compiled)


def bind(function: Callable[..., Any], *fixed: Any, then: tuple[Any, ...] = ()) -> Any:
    """Fix a kernel's first arguments, and skip Numba's type dispatch, which costs microseconds.

    Nothing checks later arguments: they must have the dtypes and memory order of those in `then`.
    """
    signature = tuple(numba.typeof(argument) for argument in (*fixed, *then))
    return partial(cast(Any, function).compile(signature), *fixed)


class BoundKernel:
    """`bind`, put off until the first call, whose arguments stand for all. It pickles."""

    def __init__(self, function: Callable[..., Any], *fixed: Any) -> None:
        self._name = f"{function.__module__}:{function.__name__}"
        self._fixed = fixed
        self.call: Callable[..., Any] = self._bind_and_call

    def __reduce__(self) -> tuple[Any, ...]:
        return _bound_kernel, (self._name, self._fixed)

    def _bind_and_call(self, *arguments: Any) -> Any:
        self.call = bind(pkgutil.resolve_name(self._name), *self._fixed, then=arguments)
        return self.call(*arguments)


def _bound_kernel(name: str, fixed: tuple[Any, ...]) -> BoundKernel:
    return BoundKernel(pkgutil.resolve_name(name), *fixed)


@cache
def _source_digest(package: str) -> str:
    folders = getattr(sys.modules[package], "__path__", [])
    sources = (file.read_bytes() for each in folders for file in sorted(Path(each).rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]
